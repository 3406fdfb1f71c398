"""The published systems against their definitions, worked out the slow way, and repeats in any baseline."""

from itertools import combinations, pairwise

import numpy as np
import pytest

import optsum
from optsum.baselines import dpp
from optsum.baselines.combination import SYSTEMS
from optsum.errors import InputError
from optsum.instance import Instance
from optsum.text.document import Document

WORDS = [
    "storm",
    "port",
    "ferry",
    "crane",
    "pier",
    "school",
    "rain",
    "wind",
    "harbour",
    "crew",
    "flood",
    "road",
]
PUBLISHED = [*SYSTEMS, "combination"]


def cluster(seed):
    rng = np.random.default_rng(seed)
    lines = [" ".join(rng.choice(WORDS, rng.integers(3, 13))).capitalize() + "." for _ in range(12)]
    return Instance("news", documents=tuple(" ".join(lines[start::3]) for start in range(3)))


def choose(text, solver, budget=3, unit="sentences", **options):
    return optsum.summarize(text, budget, solver=solver, objective="concepts", unit=unit, **options)


def cosine(document, items):
    vectors = document.tfidf.toarray() * np.sqrt(document.costs("words"))[:, None]
    return vectors[items].sum(0) @ vectors.sum(0) / np.linalg.norm(vectors[items].sum(0))


def minus_divergence(document, items):
    counts = document.counts()[0].toarray()
    text, summary = counts.sum(0), counts[items].sum(0) + 1
    return text @ np.log(summary / summary.sum())


def determinant(document, items):
    quality = np.exp(dpp.features(document) @ dpp.WEIGHTS / 2)
    kernel = np.outer(quality, quality) * (document.similarity.toarray() + dpp.SHARED)
    return np.linalg.det(kernel[np.ix_(items, items)])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("solver", "value"), [("centroid", cosine), ("greedy-kl", minus_divergence), ("dpp", determinant)]
)
def test_greedy_systems_follow_their_definitions(solver, value, seed):
    """Each step takes the sentence that is best by the full formula."""
    document, chosen = Document(cluster(seed)), []
    for _ in range(4):
        chosen.append(max(set(range(12)) - set(chosen), key=lambda item: value(document, [*chosen, item])))
    assert choose(cluster(seed), solver, 4).selected == sorted(chosen)


@pytest.mark.parametrize("seed", range(4))
def test_icsisumm_is_the_optimum_of_its_own_objective(seed):
    """Shared bigrams, doubled in first sentences, over sentences that are long enough."""
    document = Document(cluster(seed))
    bigrams = [set(pairwise(tokens)) for tokens in document.tokens()]
    in_documents = [set().union(*bigrams[start : start + 4]) for start in (0, 4, 8)]
    first = set().union(*bigrams[::4])

    def value(items):
        counts = {gram: sum(gram in own for own in in_documents) for item in items for gram in bigrams[item]}
        return sum(count * (2 if gram in first else 1) for gram, count in counts.items() if count > 1)

    long = np.flatnonzero(document.costs("words") >= 6).tolist()
    summary = choose(cluster(seed), "icsisumm:min_words=6", 2)
    assert set(summary.selected) <= set(long)
    assert value(summary.selected) == max(map(value, combinations(long, 2)))


def test_lin_bilmes_is_greedy_on_its_objective():
    """The name stands for the objective with the paper's solver."""
    greedy = optsum.summarize(cluster(0), 30, objective="lin-bilmes", solver="greedy:r=0.1")
    assert choose(cluster(0), "lin-bilmes-2011", 30, "words").selected == greedy.selected


@pytest.mark.parametrize("seed", range(4))
def test_combination_draws_on_the_named_systems_alone(seed):
    """It takes no sentence that none of them chose."""
    pool = {item for name in ("dpp", "greedy-kl") for item in choose(cluster(seed), name, 2).selected}
    assert set() < set(choose(cluster(seed), "combination:systems=dpp+greedy-kl", 2).selected) <= pool
    with pytest.raises(InputError, match="centroid"):
        choose(cluster(seed), "combination:systems=centroi")


@pytest.mark.parametrize("solver", PUBLISHED)
def test_awkward_texts_and_constraints(solver):
    """A short text gets a summary, forced sentences stay, and no proof of another objective leaks out."""
    assert choose("Cats sleep. Dogs bark.", solver).selected
    assert choose(["", "it is", "?"], solver).selected == [1]
    assert choose("Cats sleep. Dogs bark.", solver, 1, "words").selected == []
    summary = choose(cluster(0), solver, include=[5], exclude=[0, 4, 8])
    assert 5 in summary.selected and not {0, 4, 8} & set(summary.selected)
    assert summary.status == "feasible" and summary.guarantee is None


@pytest.mark.parametrize("solver", ["lead", "random", "mmr", "textrank", "lexrank", "top-subj", *PUBLISHED])
def test_no_baseline_gives_a_sentence_twice(solver):
    """Not with room to spare, nor when the user has forced in a later copy."""
    text = "The storm closed the port. Ferries wait. The storm closed the port. THE STORM CLOSED THE PORT!"
    assert not {2, 3} & set(choose(text, solver, 100, "words").selected)
    assert {0, 2, 3} & set(choose(text, solver, 100, "words", include=[2]).selected) == {2}
