"""The threshold search for max-min diversity, against enumeration. It runs uncompiled."""

from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from optsum.algorithms.problem import Problem, Run
from optsum.algorithms.search.dispersion import clusters, search
from optsum.algorithms.search.dispersion.cliques import FOUND, NONE, Graph, find_clique, has, put
from optsum.jit.timer import new_timer
from optsum.objectives import MaxMinDiversity

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def least_distances(distances, sets):
    return np.min([distances[first, second] for first, second in combinations(sets.T, 2)], axis=0)


@pytest.mark.parametrize("seed", range(12))
def test_a_largest_clique_is_found_and_no_member_of_one_is_dropped(seed):
    """The vertices lie across two words."""
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.random((16, 16)) < 0.55, 1)
    graph = Graph(np.zeros((72, 2), np.uint64), np.zeros(2, np.uint64), np.full(1, np.inf))
    for vertex in range(16):
        put(graph.alive, 56 + vertex, True)
        for other in range(16):
            put(graph.edges[56 + vertex], 56 + other, upper[vertex, other] or upper[other, vertex])
    for size in range(2, 9):
        sets, clique = np.array(list(combinations(range(16), size))), np.empty(size, int)
        cliques = sets[least_distances(upper, sets)]
        assert find_clique(graph, 72, clique, new_timer(np.inf)) == (FOUND if len(cliques) else NONE)
        assert all(has(graph.alive, 56 + int(vertex)) for vertex in cliques.flat)
        assert not len(cliques) or sorted(clique - 56) in cliques.tolist()


@pytest.mark.parametrize("seed", range(16))
def test_thresholds_alone_lead_to_the_optimum(seed, monkeypatch):
    """Local search is switched off. Some cases force an item in, and some are no metric."""
    monkeypatch.setattr(search, "run_kernel", lambda function, *arguments: function(*arguments))
    monkeypatch.setattr(search, "spread", lambda problem, run, floor, patience: floor)
    monkeypatch.setattr(clusters, "_MOST_PAIRS", 2000 if seed < 8 else 6)
    rng, (n, size) = np.random.default_rng(seed), (40, 3) if seed % 3 else (20, 5)
    points, metric = rng.normal(size=(n, 2)), ["euclidean", "sqeuclidean", "cityblock", "euclidean"][seed % 4]
    form, distances = MaxMinDiversity(points, metric), cdist(points, points, metric)
    if seed % 4 == 3:
        distances = distances**4
        form = MaxMinDiversity(distances=distances)
    sets, forced = np.array(list(combinations(range(n), size))), [0] if seed % 5 == 0 else []
    sets = sets[sets[:, 0] == 0] if forced else sets
    answer = search.dispersion_search(form, Problem(form, size, None, {"include": forced}), Run())
    assert answer.proven and answer.method == "threshold search" and set(forced) <= set(answer.selected)
    assert form.value(answer.selected) == pytest.approx(least_distances(distances, sets).max(), rel=1e-12)
