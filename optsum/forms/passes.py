"""Long passes over blocks of data, on all cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

from optsum.forms.model import check_deadline
from optsum.jit import clock

Block = TypeVar("Block")
Outcome = TypeVar("Outcome")
_WORTH_THREADS = 0.02  # seconds of work


def thread_count() -> int:
    """All usable cores, unless the environment asks for fewer, as it does inside workers."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = (os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"))
    return min([cores, *(max(int(count), 1) for count in asked if count.isdecimal())])


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    with clock.paused():
        return ThreadpoolController().select(user_api="blas")


def map_blocks(work: Callable[[Block], Outcome], blocks: Sequence[Block], deadline: float) -> list[Outcome]:
    """`work` on each block, in order. Raises TimeoutError once the deadline has passed."""
    outcomes: list[Outcome] = []
    # With one thread to a matrix product, its rounding does not depend on the number of cores.
    with _blas().limit(limits=1):
        started = clock.now()
        # The first blocks run here: only this thread's clock stands still while their loops compile.
        for block in blocks:
            check_deadline(deadline)
            outcomes.append(work(block))
            if clock.now() - started > _WORTH_THREADS and len(blocks) - len(outcomes) > 1:
                if (threads := thread_count()) > 1:
                    return outcomes + _in_threads(work, blocks[len(outcomes) :], deadline, threads)
                started = float("inf")
    return outcomes


def _in_threads(
    work: Callable[[Block], Outcome], blocks: Sequence[Block], deadline: float, threads: int
) -> list[Outcome]:
    outcomes, pool = [], ThreadPoolExecutor(threads)
    try:
        for outcome in pool.map(work, blocks):
            outcomes.append(outcome)
            check_deadline(deadline)
    finally:
        pool.shutdown(cancel_futures=True)
    return outcomes
