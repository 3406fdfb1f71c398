"""An assertion for the test suites of users' own set functions."""

from collections.abc import Callable

from optsum.commands.check.findings import Check
from optsum.commands.check.function import SAMPLES, TOLERANCE, check


def assert_submodular(
    function: Callable[[frozenset[int]], float],
    n: int | None = None,
    *,
    monotone: bool = True,
    normalized: bool = True,
    exhaustive: bool | None = None,
    samples: int = SAMPLES,
    seed: int = 0,
    tolerance: float = TOLERANCE,
) -> Check:
    """Fail with a minimal counterexample unless returns diminish and the other two properties hold.

    `monotone=False` and `normalized=False` waive those. The other parameters are those of `optsum.check`.

    >>> assert_submodular(lambda items: len(items) ** 0.5, 4).submodular
    True
    """
    __tracebackhide__ = True  # pytest then points at the caller
    found = check(function, n, exhaustive=exhaustive, samples=samples, seed=seed, tolerance=tolerance)
    wanted = {"normalized": normalized, "monotone": monotone, "submodular": True}
    failed = [name for name in found.counterexamples if wanted[name]]
    if found.undefined:
        failed.append("finite")
    if failed:
        raise AssertionError(f"the function is not {' and not '.join(failed)}\n{found}")
    return found
