"""Properties of a set function from its value on every subset, indexed by bit mask."""

import numpy as np

from optsum.commands.check.findings import Check, Counterexample, SetFunction, normalization

# Cancellation leaves noise in a small value that is in proportion to the large ones.
GLOBAL_SHARE = 1e-4


def _members(mask: int) -> list[int]:
    return [item for item in range(mask.bit_length()) if mask >> item & 1]


def _smallest(excess: np.ndarray, noise: np.ndarray) -> tuple[int, float, int] | None:
    """The size, minus the excess, and the mask of the smallest set in excess; of several, the clearest."""
    masks = np.flatnonzero(excess > noise)
    return min(((mask.bit_count(), -excess[mask], mask) for mask in masks.tolist()), default=None)


def _over_subsets(values: np.ndarray, best: np.ufunc, n: int) -> np.ndarray:
    """For each mask, the best value among its subsets."""
    result = values.copy()
    for item in range(n):
        halves = result.reshape(-1, 2, 1 << item)
        best(halves[:, 1], halves[:, 0], out=halves[:, 1])
    return result


def _gain_ratios(gains: np.ndarray, noise: np.ndarray, n: int) -> tuple[float, float]:
    """The least f(j|B) / f(j|A), and the least f(j|A) / f(j|B), over all A inside B."""
    masks, later, earlier = np.arange(1 << n), 1.0, 1.0
    for item, gain in enumerate(np.where(gains > noise, gains, 0)):
        outside = masks >> item & 1 == 0
        most, least = (_over_subsets(gain, best, n)[outside] for best in (np.maximum, np.minimum))
        own = gain[outside]
        later = (own[most > 0] / most[most > 0]).min(initial=later)
        earlier = (least[own > 0] / own[own > 0]).min(initial=earlier)
    return float(later), float(earlier)


def _submodularity_ratio(table: np.ndarray, gains: np.ndarray, noise: np.ndarray, n: int) -> float:
    ratio = 1.0
    for base in range(1 << n):
        unions, apart = np.array([base]), np.zeros(1)
        for item in _members(~base & (1 << n) - 1):
            unions, apart = np.append(unions, unions | 1 << item), np.append(apart, apart + gains[item, base])
        together = table[unions] - table[base]
        real = together > noise[unions]
        ratio = (apart[real] / together[real]).min(initial=ratio)
    return max(float(ratio), 0.0)


def check_exhaustively(f: SetFunction, n: int, tolerance: float) -> Check:
    masks = np.arange(1 << n)
    table = np.array([f(_members(mask)) for mask in range(1 << n)])
    table[~np.isfinite(table)] = np.nan  # which fails every comparison below
    sizes = np.nan_to_num(np.abs(table))
    noise = tolerance * np.maximum(sizes, GLOBAL_SHARE * sizes.max())
    grown = masks | 1 << np.arange(n)[:, None]
    gains, gain_noise = table[grown] - table, np.maximum(noise[grown], noise)
    found = normalization(f, noise[0])

    losses = [(*hit, j) for j in range(n) if (hit := _smallest(-gains[j], gain_noise[j]))]
    if losses:
        *_, mask, item = min(losses)
        found["monotone"] = Counterexample.of(f, _members(mask), item)
    # Returns diminish everywhere if they do for each pair of items.
    rises = []
    for item in range(n):
        for other in range(item):
            excess = gains[item, grown[other]] - gains[item]
            if hit := _smallest(excess, np.maximum(gain_noise[item], gain_noise[item, grown[other]])):
                rises.append((*hit, item, other))
    if rises:
        *_, mask, item, other = min(rises)
        found["submodular"] = Counterexample.of(f, _members(mask), item, [other])

    undefined = int(np.isnan(table).sum())
    if losses or undefined:
        return Check(n, True, len(table), undefined, found, None, None, None)
    later, earlier = _gain_ratios(gains, gain_noise, n)
    ratios = (_submodularity_ratio(table, gains, noise, n), earlier) if rises else (1.0, 1.0)
    return Check(n, True, len(table), 0, found, 1 - later, *ratios)
