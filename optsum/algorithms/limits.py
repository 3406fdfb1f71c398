"""The limits of a solve. Light to import, so that the command line can state them."""

from numbers import Integral, Real

from optsum.errors import InputError

# Seconds for solvers that could go on and on, if the user sets no limit. It never stops greedy.
DEFAULT_TIME_LIMIT = 10.0
_NUMBER, _WHOLE = (float, int, Real), (int, Integral)  # the plain types first, as they are quick to test


def check_limits(time_limit: float | None = None, gap: float = 0.0, seed: int = 0) -> None:
    if time_limit is not None and not (isinstance(time_limit, _NUMBER) and time_limit > 0):
        raise InputError(f"the time limit must be above 0 seconds, not {time_limit!r}")
    if not (isinstance(gap, _NUMBER) and 0 <= gap < 1e6):
        raise InputError(f"the gap must be a share of the value, such as 0.01, not {gap!r}")
    if not isinstance(seed, _WHOLE) or seed < 0:
        raise InputError(f"the seed must be a whole number and must not be negative, not {seed!r}")
