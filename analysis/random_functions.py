"""Small awkward set functions of every form, each with its definition written out apart from optsum.

To add a family, write a function of (rng, n) that returns a `Function`, and name it in `FAMILIES`.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.special import entr, rel_entr

from optsum import objectives as forms
from optsum.forms.base import Form
from optsum.forms.overlap import Overlap
from optsum.forms.separable import Separable
from optsum.forms.shapes import CAP, TABLE


class Function(NamedTuple):
    form: Form
    values: Callable[[np.ndarray], np.ndarray]  # of sets, given as rows of 0 and 1
    size: float = 1.0  # of the terms, whose rounding stays where they cancel
    whole: bool = False  # then nothing is rounded

    def plus(self, other: "Function") -> "Function":
        total = self.form + other.form
        return Function(total, lambda sets: self.values(sets) + other.values(sets), self.size + other.size)

    def times(self, weight: float) -> "Function":
        if weight == 1:
            return self
        return Function(weight * self.form, lambda sets: weight * self.values(sets), abs(weight) * self.size)


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def numbers(rng, *shape):
    """Few distinct values, so that ties abound, or all distinct."""
    return rng.integers(1, 4, shape) / pick(rng, 1, 10) if rng.random() < 0.6 else rng.random(shape)


def near_ties(rng, *shape):
    offsets = rng.integers(0, 4, shape) * pick(rng, 1e-5, 1e-6, 1e-7, 1e-8)
    return rng.integers(1, pick(rng, 2, 2, 4), shape) * (1 - offsets)


def far_apart(rng, *shape):
    """The scale differs by column, or by entry."""
    return rng.random(shape) * 10.0 ** rng.integers(-7, 7, pick(rng, shape, shape[-1]))


def counts(rng, *shape):
    return rng.integers(1, 4, shape)


def matrix(rng, n, draw=numbers):
    """With zeros, and now and then equal rows and columns."""
    width, density = rng.integers(1, 14), pick(rng, 0.2, 0.4, 0.9)
    if n >= 15:  # no few items cover it all, so a search must branch
        width, density = rng.integers(25, 45), pick(rng, 0.2, 0.3)
    entries = draw(rng, n, width) * (rng.random((n, width)) < density)
    if rng.random() < 0.4:
        entries[rng.integers(n)] = entries[rng.integers(n)]
        entries[:, rng.integers(width)] = entries[:, rng.integers(width)]
    return entries.astype(float)


def weights(rng, entries, draw=numbers):
    drawn = draw(rng, entries.shape[1]) * (rng.random(entries.shape[1]) < 0.9)
    drawn[0] *= pick(rng, 1, 1, 1, 1e6)
    return drawn


def boxed(rng, entries):
    """The matrix in one of the containers that users pass."""
    boxes = [
        np.array,
        np.asfortranarray,
        np.ndarray.tolist,
        pd.DataFrame,
        lambda rows: tuple(map(tuple, rows)),
    ]
    boxes += [sparse.csr_array, sparse.csr_matrix, sparse.csc_array, sparse.coo_array]
    return pick(rng, *boxes)(entries)


def _folded(combine, sets, entries):
    """For each set and column, the entries of the set's items combined one by one, starting from 0."""
    totals = np.zeros((len(sets), entries.shape[1]))
    for holds, row in zip(sets.T > 0, entries):
        totals[holds] = combine(totals[holds], row)
    return totals


def best_entries(sets, entries):
    return _folded(np.maximum, sets, entries)


def coverage(rng, n, draw=numbers):
    entries = np.sign(matrix(rng, n))
    worth = weights(rng, entries, draw)
    return Function(forms.Coverage(boxed(rng, entries), worth), lambda sets: (sets @ entries > 0) @ worth)


def large_whole_numbers(rng, n):
    entries = np.sign(matrix(rng, n))
    worth = pick(rng, 1e9, 1e12, 1e14) * rng.integers(0, 3, entries.shape[1]) + counts(rng, entries.shape[1])
    members = [set(np.flatnonzero(row).tolist()) for row in entries]
    return Function(
        forms.Coverage.from_sets(members, worth), lambda sets: (sets @ entries > 0) @ worth, whole=True
    )


def clipped_counts(rng, n):
    entries = matrix(rng, n, counts)
    worth, caps = weights(rng, entries), rng.integers(0, 5, entries.shape[1])
    return Function(
        Separable(entries, CAP, worth, caps), lambda sets: np.minimum(sets @ entries, caps) @ worth
    )


def saturation(rng, n, draw=numbers, signed=False):
    entries, alpha = matrix(rng, n, draw), pick(rng, 0.01, 0.1, 0.3, 0.6, 1)
    if signed:
        entries *= rng.choice([-1, 1, 1], entries.shape)
    return Function(
        forms.SaturatedCoverage(boxed(rng, entries), alpha),
        lambda sets: np.minimum(sets @ entries, alpha * entries.sum(axis=0)).sum(axis=1),
        size=np.abs(entries).max(),
    )


def facility_location(rng, n, draw=numbers):
    entries = matrix(rng, n, draw) * rng.choice([-1, 1, 1, 1, 1], (n, 1))
    worth = weights(rng, entries)
    form = forms.FacilityLocation(boxed(rng, entries), worth)
    return Function(form, lambda sets: best_entries(sets, entries) @ worth)


def embedding_facility_location(rng, n):
    points = rng.normal(size=(n, 3))
    units = points / np.linalg.norm(points, axis=1, keepdims=True)
    form = forms.EmbeddingFacilityLocation(points)
    return Function(form, lambda sets: best_entries(sets, units @ units.T).sum(axis=1))


def medoids(rng, n):
    """Points on a grid tie and coincide; past eight axes, distances come from inner products."""
    shape = (n, pick(rng, 1, 2, 3, 10))
    points = rng.integers(1, 5, shape).astype(float) if rng.random() < 0.5 else rng.normal(size=shape)
    metric, worth = pick(rng, "euclidean", "sqeuclidean", "cityblock", "cosine"), numbers(rng, n)
    distances = cdist(points, points, metric)
    if rng.random() < 0.7:
        form = forms.Medoids(points, metric, worth)
    else:
        distances = distances.clip(0) + pick(rng, 0, 1) * rng.integers(0, 3, (n, n))
        form = forms.Medoids(distances=distances, weights=worth)

    def values(sets):
        return -np.where(sets[:, :, None] > 0, distances, form.far).min(axis=1) @ worth

    return Function(form, values, form.far * worth.sum())


CONCAVE = {"sqrt": np.sqrt, "log": np.log1p, "exp": lambda totals: -np.expm1(-totals)}


def features(rng, n, concave="sqrt", draw=numbers):
    entries = matrix(rng, n, draw)
    worth = weights(rng, entries)
    form = forms.FeatureBased(boxed(rng, entries), concave, worth)
    return Function(form, lambda sets: CONCAVE[concave](sets @ entries) @ worth)


def chance_covered(sets, entries):
    return _folded(lambda first, second: first + second - first * second, sets, entries).sum(axis=1)


def probabilistic_coverage(rng, n):
    entries = np.minimum(matrix(rng, n), 1)
    return Function(
        forms.ProbabilisticCoverage(boxed(rng, entries)), partial(chance_covered, entries=entries)
    )


def tables(rng, n, falling=False):
    entries = matrix(rng, n, counts)
    slopes = -np.sort(-numbers(rng, 3, rng.integers(1, 6))) - (rng.random() if falling else 0)
    worth, table = weights(rng, entries), rng.integers(0, 3, entries.shape[1])
    heights = np.pad(np.pad(slopes, ((0, 0), (0, 3 * n)), "edge"), ((0, 0), (1, 0))).cumsum(axis=1)
    form = Separable(entries, TABLE, worth, table, tables=heights[:, : slopes.shape[1] + 1])
    return Function(form, lambda sets: heights[table, (sets @ entries).astype(int)] @ worth, worth.max())


def additive(profits):
    return Function(forms.Additive(profits), lambda sets: sets @ profits)


def mixture(rng, n):
    first, second = (pick(rng, *MONOTONE.values())(rng, n) for _ in range(2))
    return first.plus(second.times(pick(rng, 0.5, 2.0)))


def large_penalties(rng, n):
    base = pick(rng, *MONOTONE.values(), SEPARABLE["signed saturation"], pairs, knapsack)(rng, n)
    return base.plus(additive(-pick(rng, 1e6, 1e9, 1e12, 1e15) * (rng.random(n) < 0.5)))


def knapsack(rng, n):
    return additive(pick(rng, numbers, near_ties, far_apart)(rng, n) * rng.choice([-1, 1, 1], n))


def given(rng, n):
    """A weighted sum of one or two forms, given some rows and then more."""
    entries = np.minimum(matrix(rng, n + 3), 1)
    kinds = [
        (forms.Coverage, lambda sets: np.minimum(sets @ entries, 1).sum(axis=1)),
        (forms.FacilityLocation, lambda sets: best_entries(sets, entries).sum(axis=1)),
        (forms.FeatureBased, lambda sets: np.sqrt(sets @ entries).sum(axis=1)),
        (partial(forms.FeatureBased, concave="log"), lambda sets: np.log1p(sets @ entries).sum(axis=1)),
        (forms.ProbabilisticCoverage, partial(chance_covered, entries=entries)),
    ]
    terms = [(pick(rng, 1.0, 2.5), *pick(rng, *kinds)) for _ in range(pick(rng, 1, 2))]
    form = sum(weight * make(entries[:n]) for weight, make, _ in terms)

    def with_seen(sets):
        padded = np.pad(sets, ((0, 0), (0, 3)), constant_values=1)
        return sum(weight * values(padded) for weight, _, values in terms)

    form = form.given(boxed(rng, entries[n : n + 1])).given(boxed(rng, entries[n + 1 :]))
    return Function(form, lambda sets: with_seen(sets) - with_seen(np.zeros((1, n))), size=30)


def pairs(rng, n, draw=numbers):
    relevance = 2 * draw(rng, n)
    upper = np.triu(draw(rng, n, n) * rng.choice(pick(rng, [0, 1], [-1, 0, 1, 1]), (n, n)), 1)
    upper[upper > 0] *= rng.choice(pick(rng, [1], [1], [1, 1e12]), (upper > 0).sum())
    form = forms.Pairwise(relevance, boxed(rng, upper + upper.T))
    return Function(form, lambda sets: sets @ relevance - ((sets @ upper) * sets).sum(axis=1), size=10)


def graph_cut(rng, n):
    upper, redundancy = np.triu(numbers(rng, n, n), 1), pick(rng, 0, 0.5, 4)
    both = upper + upper.T
    form = forms.GraphCut(both, redundancy)
    return Function(form, lambda sets: ((sets @ both) * (1 - sets - redundancy * sets)).sum(axis=1), size=10)


def _spread(rng, n, kind):
    """Points on a grid tie and coincide; a matrix need not be a metric."""
    shape = (n, pick(rng, 1, 2, 3, 10))
    points = rng.integers(1, 5, shape).astype(float) if rng.random() < 0.4 else rng.normal(size=shape)
    metric = pick(rng, "euclidean", "euclidean", "sqeuclidean", "cityblock", "cosine")
    if rng.random() < 0.6:
        return kind(points, metric), cdist(points, points, metric)
    upper = np.triu(pick(rng, numbers, counts, near_ties, far_apart)(rng, n, n), 1)
    distances = upper + upper.T if rng.random() < 0.7 else cdist(points, points)
    return kind(distances=distances), distances


def max_sum(rng, n):
    form, distances = _spread(rng, n, forms.MaxSumDiversity)
    upper = np.triu(distances, 1)
    function = Function(form, lambda sets: ((sets @ upper) * sets).sum(axis=1), 1 + upper.max())
    if rng.random() < 0.7:
        return function
    return additive(numbers(rng, n) - numbers(rng, n)).plus(function.times(pick(rng, 0.1, 3)))


def max_min(rng, n):
    form, distances = _spread(rng, n, forms.MaxMinDiversity)

    def values(sets):
        least = np.full(len(sets), np.inf)
        for item in range(1, n):
            nearest = np.where(sets[:, :item] > 0, distances[item, :item], np.inf).min(axis=1)
            least = np.where(sets[:, item] > 0, np.minimum(least, nearest), least)
        return np.where(least < np.inf, least, 0.0)

    return Function(form, values, 1 + distances.max())


def columns_and_pairs(rng, n):
    columns = pick(rng, facility_location, features, saturation)(rng, n)
    form, distances = _spread(rng, n, forms.MaxSumDiversity)
    spread = Function(
        form, lambda sets: ((sets @ np.triu(distances, 1)) * sets).sum(axis=1), 1 + distances.max()
    )
    return columns.plus(pick(rng, spread, pairs(rng, n)).times(pick(rng, 0.1, 1)))


def log_det(rng, n):
    vectors = matrix(rng, n) * rng.choice([-1, 1], (n, 1))
    gram = vectors @ vectors.T
    form = forms.LogDet(gram) if rng.random() < 0.5 else forms.LogDet(vectors=vectors)
    return Function(
        form, lambda sets: np.linalg.slogdet(np.eye(n) + sets[:, None] * gram * sets[..., None])[1], 100
    )


def _whole_log_dets(matrices):
    """A determinant of whole numbers that is below 1 is 0."""
    logs = np.linalg.slogdet(matrices)[1]
    return np.where(logs > -0.5, logs, -np.inf)


def entropy(rng, n):
    """Often singular, and with variances of very different sizes."""
    vectors, units = (
        rng.integers(-2, 3, (n, pick(rng, 5, n + 2))),
        10.0 ** rng.integers(-3, 3, pick(rng, 1, n)),
    )
    vectors[rng.integers(n)] = vectors[rng.integers(n)]
    scaled, gram = vectors * units[:, None], vectors @ vectors.T
    form = forms.Entropy(scaled @ scaled.T) if rng.random() < 0.5 else forms.Entropy(vectors=scaled)

    def values(sets):
        minors = np.where(sets[:, None] * sets[..., None] > 0, gram, np.eye(n))
        logs = np.where(sets.sum(axis=1) > vectors.shape[1], -np.inf, _whole_log_dets(minors))
        return logs + 2 * (sets * np.log(units)).sum(axis=1)

    return Function(form, values, 1e4)


def design(rng, n):
    width = min(n, pick(rng, 1, 2, 3))
    vectors, units = rng.integers(-2, 3, (n, width)), 10.0 ** rng.integers(-5, 5, width)
    vectors[:width] = np.eye(width)

    def values(sets):
        return _whole_log_dets(np.einsum("si,ij,ik->sjk", sets, vectors, vectors)) + 2 * np.log(units).sum()

    return Function(forms.DOptimal(vectors * units), values, 1e3)


def columns_and_determinant(rng, n):
    columns = features(rng, n) if rng.random() < 0.5 else additive(numbers(rng, n) - numbers(rng, n))
    return pick(rng, log_det, entropy)(rng, n).times(pick(rng, 0.3, 1)).plus(columns)


def cosine(rng, n):
    vectors, target = rng.integers(-2, 3, (n, 3)), rng.normal(size=3)

    def values(sets):
        sums = sets @ vectors
        return sums @ target / np.maximum(np.linalg.norm(sums, axis=1), 1) / np.linalg.norm(target)

    return Function(forms.Cosine(vectors, target), values)


def nearest_distance(rng, n):
    holds = np.sign(matrix(rng, n, counts))
    points, name = rng.integers(0, 4, (holds.shape[1], 2)) / 2, pick(rng, "ln", "x", "exp")
    apart = np.linalg.norm(points[:, None] - points, axis=2)
    nearest = np.where(holds[:, :, None] * apart > 0, apart, np.inf).min(axis=1)
    losses = {"ln": np.log, "x": np.abs, "exp": np.exp}[name](nearest)
    caps = losses.max(axis=0, where=np.isfinite(losses), initial=-10)
    form = forms.NearestDistance(holds, points, name)
    return Function(
        form, lambda sets: best_entries(sets, np.maximum(caps - losses, 0)) @ holds.sum(axis=0), 100
    )


def divergence(rng, n):
    words = matrix(rng, n, counts)
    words[0, 0] += 1
    source, scores, smoothing = (
        words.sum(axis=0) / words.sum(),
        -numbers(rng, words.shape[1]),
        pick(rng, 0.01, 1),
    )

    def shares(totals):
        return totals / np.maximum(totals.sum(axis=1, keepdims=True), 1e-9)

    def importance(sets):
        summary = shares(sets @ words)
        return np.where(summary.any(axis=1), entr(summary).sum(axis=1) + summary @ scores, scores.min() - 1)

    def kullback_leibler(sets):
        return -rel_entr(source, shares(sets @ words + smoothing)).sum(axis=1)

    def jensen_shannon(sets):
        summary = shares(sets @ words)
        middle = (summary + source) / 2
        divergences = (rel_entr(summary, middle) + rel_entr(source, middle)).sum(axis=1) / 2
        return -np.where(summary.any(axis=1), divergences, np.log(2))

    make, values = pick(
        rng,
        (partial(forms.Importance, scores=scores), importance),
        (partial(forms.KullbackLeibler, smoothing=smoothing), kullback_leibler),
        (forms.JensenShannon, jensen_shannon),
    )
    return Function(make(boxed(rng, words)), values, size=20).times(pick(rng, 1, 1, 2.5))


def overlap(rng, n):
    """ROUGE on few distinct words, so that clipping, junctions, copies and empty sentences all occur."""
    vocabulary = rng.integers(3, 7)
    texts = [rng.integers(1, vocabulary + 1, rng.integers(0, 6)).tolist() for _ in range(n)]
    texts[rng.integers(n)] = texts[rng.integers(n)]
    references = [
        rng.integers(1, vocabulary + 1, rng.integers(1, 10)).tolist() for _ in range(rng.integers(1, 4))
    ]
    orders = pick(rng, range(1, 2), range(2, 3), range(1, 3), range(1, 3))
    harmonic, best, crossing = rng.random() < 0.7, rng.random() < 0.3, 2 in orders and rng.random() < 0.5

    def grams(sentences, order):
        if crossing:
            sentences = [sum(sentences, [])]
        return Counter(gram for words in sentences for gram in (words if order == 1 else pairwise(words)))

    wanted = {order: [grams([reference], order) for reference in references] for order in orders}

    def score(sentences, order):
        offered = grams(sentences, order)
        parts = [((offered & reference).total(), reference.total()) for reference in wanted[order]]
        if best:
            parts = [max(parts, key=lambda part: part[0] / max(part[1], 1))]
        hits, size = map(sum, zip(*parts))
        if not hits:
            return 0.0
        return 2 * hits / (size + len(parts) * offered.total()) if harmonic else hits / size

    def values(sets):
        summaries = [[text for text, chosen in zip(texts, row) if chosen] for row in sets.tolist()]
        return np.array(
            [sum(score(summary, order) for order in orders) / len(orders) for summary in summaries]
        )

    tokens, bounds = np.array(sum(texts + references, [])), np.cumsum([0, *map(len, texts + references)])
    return Function(
        Overlap(tokens, bounds, n, orders, harmonic=harmonic, best=best, crossing=crossing), values
    )


def oracle(rng, n):
    """A table of all values: of a submodular function that says so, or of nothing in particular."""
    powers, submodular = 2 ** np.arange(n), rng.random() < 0.8
    table = rng.normal(size=2**n)
    if submodular:
        penalties = -numbers(rng, n) * rng.choice([0, 0, 1, pick(rng, 1, 1e9)], n)
        every = (np.arange(2**n)[:, None] & powers > 0).astype(float)
        table = np.sqrt(every @ matrix(rng, n)).sum(axis=1) + every @ penalties
    listed = table.tolist()
    form = forms.Oracle(lambda members: listed[sum(1 << item for item in members)], n, submodular=submodular)
    return Function(form, lambda sets: table[(sets @ powers).astype(int)], size=10)


def any_near_tie(rng, n):
    return pick(rng, coverage, saturation, facility_location, features, pairs)(rng, n, draw=near_ties)


def any_far_apart(rng, n):
    return pick(rng, coverage, saturation, facility_location, features)(rng, n, draw=far_apart)


MONOTONE = {
    "coverage": coverage,
    "clipped counts": clipped_counts,
    "saturated coverage": saturation,
    "facility location": facility_location,
    "square roots": features,
    "logarithms": partial(features, concave="log"),
    "probabilistic coverage": probabilistic_coverage,
    "composed given": given,
    "rising tables": tables,
}
SEPARABLE = MONOTONE | {
    "falling tables": partial(tables, falling=True),
    "mixture": mixture,
    "mixture with penalties": lambda rng, n: mixture(rng, n).plus(
        additive(numbers(rng, n) - numbers(rng, n))
    ),
    "signed saturation": partial(saturation, signed=True),
}
FAMILIES = SEPARABLE | {
    "knapsack": knapsack,
    "large penalties": large_penalties,
    "large whole numbers": large_whole_numbers,
    "near ties": any_near_tie,
    "scales far apart": any_far_apart,
    "signed, near ties": partial(saturation, draw=near_ties, signed=True),
    "signed, scales far apart": partial(saturation, draw=far_apart, signed=True),
    "embeddings": embedding_facility_location,
    "medoids": medoids,
    "nearest distance": nearest_distance,
    "pairwise": pairs,
    "graph cut": graph_cut,
    "max-sum": max_sum,
    "max-min": max_min,
    "columns and pairs": columns_and_pairs,
    "log-det": log_det,
    "entropy": entropy,
    "design": design,
    "columns and determinant": columns_and_determinant,
    "cosine": cosine,
    "divergences": divergence,
    "overlap": overlap,
    "oracle": oracle,
}
