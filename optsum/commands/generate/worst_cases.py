"""Instances on which a greedy algorithm does as badly as it can, all as weighted coverage."""

import math
from collections.abc import Sequence
from typing import Any

from optsum.errors import InputError

Record = dict[str, Any]
MAX_ENTRIES = 10_000_000
# Settles a tie in a decoy's favour: far above rounding noise, far below any printed digit.
_EDGE = 1e-6


def check_size(size: int, least: int, entries_each: float = 1) -> None:
    if size < least:
        raise InputError(f"the size must be at least {least}, not {size}")
    if size > MAX_ENTRIES or size * entries_each > MAX_ENTRIES:
        raise InputError(f"size {size} is too large: an instance holds at most {MAX_ENTRIES:,} numbers")


def _rounded(numbers: Sequence[float]) -> list[float]:
    """The last digits of a power differ between platforms."""
    return [number if isinstance(number, int) else float(f"{number:.12g}") for number in numbers]


def coverage(
    sets: list[list[int]], weights: Sequence[float], costs: Sequence[float], budget: float
) -> Record:
    numbers = {"costs": _rounded(costs), "weights": _rounded(weights)}
    return {"objective": "coverage", "budget": budget, **numbers, "sets": sets}


def _knapsack(values: Sequence[float], costs: Sequence[float], budget: float) -> Record:
    return coverage([[item] for item in range(len(values))], values, costs, budget)


def _sliced(
    wholes: list[float], decoys: list[tuple[dict[int, float], float]]
) -> tuple[list[list[int]], list]:
    """Sets (decoys first) and weights. A decoy has shares of what is left of the wholes, and a bonus."""
    left, weights = list(wholes), list[float]()
    decoy_sets, whole_sets = [], [list[int]() for _ in wholes]
    for shares, bonus in decoys:
        first = len(weights)
        for whole, share in shares.items():
            whole_sets[whole].append(len(weights))
            weights.append(share * left[whole])
            left[whole] -= weights[-1]
        weights.append(bonus)
        decoy_sets.append(list(range(first, len(weights))))
    for members, rest in zip(whole_sets, left):
        members.append(len(weights))
        weights.append(rest)
    return decoy_sets + whole_sets, weights


def tight(*, size: int = 243, early: int | None = None) -> Record:
    """Modified greedy falls towards 0.4294 as the size grows, and reaches 0.430 at 243 items."""
    check_size(size, 5, 8)
    early = math.ceil((size - 3) / 6) if early is None else early
    late = size - 3 - early
    if min(early, late) < 1:
        raise InputError(f"tight:early must lie between 1 and {size - 4}, not {early}")
    # The optimum is two big sets and a small one. Early decoys thin the small set to the big ones'
    # density; late decoys thin all three until the small set is the last thing that fits.
    big_cost, big_value = 0.4584, 0.42943
    small_cost, small_value = 1 - 2 * big_cost, 1 - 2 * big_value
    early_share = 1 - (big_value / big_cost / (small_value / small_cost)) ** (1 / early)
    early_cost = small_cost * early_share
    late_cost = (big_cost + _EDGE - early * early_cost) / late
    sets, weights = _sliced(
        [big_value, big_value, small_value],
        [({2: early_share}, _EDGE * early_cost)] * early
        + [(dict.fromkeys(range(3), late_cost), _EDGE * late_cost)] * late,
    )
    weights[-1] += _EDGE * small_cost / 2
    return coverage(
        sets, weights, [early_cost] * early + [late_cost] * late + [big_cost] * 2 + [small_cost], 1
    )


def exponent(*, size: int = 101, r: float = 0.3) -> Record:
    """Greedy with an exponent r other than 1 falls towards 0, and so below (1-1/e)/2."""
    check_size(size, 4, 3)
    if not 0 <= r <= 10 or r == 1:
        raise InputError(f"exponent:r must lie between 0 and 10 and differ from 1, not {r:g}")
    if r < 1:  # one item as dear as the whole budget just outranks the many cheap ones
        budget = size - 1
        return _knapsack([1] * budget + [1.005 * budget**r], [1] * budget + [budget], budget)
    # The cheap items just outrank the dear ones, and fill the budget.
    cost = max(2, int(size ** (1 / r)))
    dear = max(1, size // (cost + 1))
    cheap = size - dear
    return _knapsack([1] * cheap + [0.99 * cost**r] * dear, [1] * cheap + [cost] * dear, cheap)


def no_singleton(*, size: int = 100) -> Record:
    """Two items under a budget of `size`. Without its single-item step, greedy would get 2 / size."""
    check_size(size, 2)
    return _knapsack([2, size], [1, size], size)


def greedy_max(*, size: int = 200) -> Record:
    """Three items under a budget of `size`, on which Greedy+Max falls towards 1/2."""
    check_size(size, 4)
    half = size / 2 if size % 2 else size // 2
    return _knapsack([half, half, half + 2], [half, half, half + 1], size)


def cardinality(*, size: int = 8) -> Record:
    """Equal costs, and k = size / 2 items to choose: greedy gets 1 - (1-1/k)^k, which falls towards 1-1/e."""
    check_size(size, 4, size)
    if size % 2:
        raise InputError(f"the size of the cardinality family must be even, not {size}")
    k = size // 2
    sets, weights = _sliced([1.0] * k, [(dict.fromkeys(range(k), 1 / k), _EDGE)] * k)
    return coverage(sets, weights, [1] * size, k)
