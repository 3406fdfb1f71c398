"""A deadline that is cheap enough to ask about at every step of a loop, compiled or plain.

Compiled code reads the clock about once a millisecond, however long its steps take. Each reading
lets Ctrl-C through, so a loop needs a timer even when it has no deadline.
"""

import numpy as np
from numba.extending import overload

from optsum.jit.clock import now
from optsum.jit.kernel import Floats, jitable, leaf

Timer = Floats
_DEADLINE, _LAST_READING, _STRIDE, _STEPS_LEFT = range(4)  # a stride of 0 means that time is up
_INTERVAL = 1e-3
_UNWATCHED_STEPS = 128  # with only Ctrl-C to wait for, a short loop never reads the clock


def _stride_growth() -> int:
    """Plain Python reads the clock at every step: the next call of a user's function may be a slow one."""
    return 1


overload(_stride_growth, strict=False)(lambda: lambda: 16)


@jitable
def new_timer(deadline: float) -> Timer:
    """For one loop, or for several whose steps take about as long."""
    timer = np.zeros(4)
    timer[_DEADLINE], timer[_LAST_READING], timer[_STRIDE] = deadline, -np.inf, 1
    if deadline == np.inf:
        timer[_STEPS_LEFT] = _UNWATCHED_STEPS
    return timer


@leaf
def _read_clock(timer: Timer) -> None:
    reading = now()
    if reading > timer[_DEADLINE]:
        timer[_STRIDE] = 0
    else:
        growth = min(_INTERVAL / max(reading - timer[_LAST_READING], 1e-9), _stride_growth())
        timer[_STRIDE] = max(int(timer[_STRIDE] * growth), 1)
    timer[_LAST_READING], timer[_STEPS_LEFT] = reading, timer[_STRIDE]


@leaf
def allowance(timer: Timer, steps: int) -> int:
    """How many of `steps` may be taken before asking again; 0 once time is up."""
    if timer[_STEPS_LEFT] < 1:
        _read_clock(timer)
    granted = min(steps, int(timer[_STEPS_LEFT]))
    timer[_STEPS_LEFT] -= granted
    return granted


@leaf
def expired(timer: Timer) -> bool:
    """Whether time is up; if not, one step is counted."""
    if timer[_STEPS_LEFT] < 1:
        _read_clock(timer)
    timer[_STEPS_LEFT] -= 1
    return timer[_STEPS_LEFT] < 0


@leaf
def interrupted(timer: Timer) -> bool:
    """Whether this timer has refused a step. It does not read the clock."""
    return timer[_STRIDE] == 0
