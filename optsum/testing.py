"""An assertion for the test suites of users' own set functions."""

from collections.abc import Callable
from typing import Any

from optsum.commands.check.findings import Check
from optsum.commands.check.function import check


def assert_submodular(
    function: Callable[[frozenset[int]], float],
    n: int | None = None,
    *,
    monotone: bool = True,
    normalized: bool = True,
    **options: Any,
) -> Check:
    """Fail with a minimal counterexample unless returns diminish and the other two properties hold.

    `monotone=False` and `normalized=False` waive those. `options` are those of `optsum.check`.
    """
    __tracebackhide__ = True  # pytest then points at the caller
    found = check(function, n, **options)
    wanted = {"normalized": normalized, "monotone": monotone, "submodular": True}
    failed = [name for name in found.counterexamples if wanted[name]] + ["finite"] * bool(found.undefined)
    if failed:
        raise AssertionError(f"the function is not {' and not '.join(failed)}\n{found}")
    return found
