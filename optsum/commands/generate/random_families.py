"""Seeded random instances of any size."""

import math
from typing import Literal

import numpy as np
from numpy.random import Generator

from optsum.commands.generate import worst_cases
from optsum.commands.generate.worst_cases import Record, check_size
from optsum.errors import InputError

Costs = Literal["random", "equal"]
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
_FUNCTION_WORDS = ["the", "of", "and", "to", "by", "in", "is", "that", "for", "it", "was", "on", "with", "as"]
_TOPICS = 8


def _priced(
    random: Generator, size: int, costs: Costs, mean: np.ndarray | float = 10
) -> tuple[list[float], int]:
    """Costs around `mean`, and a budget for about eight items, or for a quarter of fewer than 32."""
    drawn = np.ceil(mean * random.uniform(0.4, 1.6, size)) if costs == "random" else np.ones(size)
    return drawn.astype(int).tolist(), math.ceil(drawn.mean() * min(8, size / 4))


def _with_matrix(random: Generator, objective: str, key: str, matrix: np.ndarray, costs: Costs) -> Record:
    prices, budget = _priced(random, len(matrix), costs)
    return {"objective": objective, "budget": budget, "costs": prices, key: matrix.round(4).tolist()}


def coverage(random: Generator, *, size: int = 100, elements: int = 200, costs: Costs = "random") -> Record:
    """Random sets, each with up to a tenth of the weighted elements. Larger sets cost more."""
    check_size(elements, 1)
    most = max(elements // 10, min(elements, 3))
    check_size(size, 1, most / 2 + 1)
    counts = random.integers(1, most + 1, size)
    sets = [sorted(random.choice(elements, count, replace=False).tolist()) for count in counts]
    weights = random.integers(1, 10, elements).tolist()
    return worst_cases.coverage(sets, weights, *_priced(random, size, costs, 3 + counts))


def _nearness(random: Generator, size: int, points: int) -> np.ndarray:
    check_size(points, 1)
    check_size(size, 1, points)
    sites, places = random.random((2, size, 1)), random.random((2, 1, points))
    return np.exp(-10 * ((sites - places) ** 2).sum(axis=0))


def facility_location(
    random: Generator, *, size: int = 60, points: int = 100, costs: Costs = "random"
) -> Record:
    """Sites and points in the unit square, with similarity exp(-10 d^2)."""
    return _with_matrix(random, "facility-location", "similarity", _nearness(random, size, points), costs)


def feature_based(
    random: Generator, *, size: int = 60, features: int = 100, costs: Costs = "random"
) -> Record:
    """Sparse random counts under a square root."""
    check_size(features, 1)
    check_size(size, 1, features)
    counts = random.poisson(1 / np.arange(2, features + 2) ** 0.7, (size, features))
    return _with_matrix(random, "feature-based", "features", counts, costs)


def _word(number: int) -> str:
    """Three syllables. The factor is coprime to their count, so different numbers give different words."""
    base = len(_SYLLABLES)
    return "".join(_SYLLABLES[number * 86_243 // base**place % base] for place in range(3))


def text(random: Generator, *, size: int = 100, references: int = 3, raw: bool = False) -> Record:
    """Sentences of made-up words, Zipf-distributed by topic, with references. raw=true gives unsplit text."""
    if references < 0:
        raise InputError(f"text:references must not be negative, not {references}")
    check_size(references, 0, 60)
    check_size(size, 1, 20)
    # The vocabulary grows as the root of the length, as in real text. Half its phrases have two words.
    count = int(50 * math.sqrt(size))
    pairs = random.integers(count, size=(count, 2)).tolist()
    phrases = np.array(
        [" ".join(map(_word, pair[: 1 + rank % 2])) for rank, pair in enumerate(pairs)], object
    )
    frequency = 1 / np.arange(3, count + 3)
    lengths = np.clip(random.gamma(5, 3, size + 3 * references), 3, 50).astype(int)
    ranks = random.choice(count, lengths.sum(), p=frequency / frequency.sum())
    topics = np.repeat(random.integers(_TOPICS, size=len(lengths)), lengths) * (
        random.random(len(ranks)) < 0.5
    )
    words = phrases[(ranks + topics * (count // _TOPICS)) % count]
    plain = random.random(len(words)) < 0.45
    words[plain] = random.choice(_FUNCTION_WORDS, plain.sum())
    lines = [" ".join(part).capitalize() + "." for part in np.split(words, np.cumsum(lengths)[:-1])]
    body = {"text": " ".join(lines[:size])} if raw else {"sentences": lines[:size]}
    return {**body, "references": ["\n".join(lines[at : at + 3]) for at in range(size, len(lines), 3)]}
