from itertools import combinations

import numpy as np

import optsum


def covering(sets, weights, costs, budget):
    numeric = {"objective": "coverage", "sets": sets, "weights": weights}
    return optsum.Instance("case", numeric=numeric, costs=tuple(costs), budget=budget)


def test_against_all_optima():
    """The step is the first whose picks lie in no optimal set, also where one optimum alone would mislead."""
    rng, misled = np.random.default_rng(0), 0
    for _ in range(150):
        sets = [np.flatnonzero(rng.random(10) < 0.25).tolist() for _ in range(8)]
        costs = rng.integers(1, 5, 8).tolist()
        instance = covering(sets, [1] * 10, costs, 6)
        greedy, exact = optsum.compare(instance, solvers=["greedy", "exact"], missteps=True, jobs=1)
        fitting = [
            set(s) for k in range(7) for s in combinations(range(8), k) if sum(costs[j] for j in s) <= 6
        ]
        values = [len({element for j in s for element in sets[j]}) for s in fitting]
        if greedy["value"] == max(values):
            assert greedy["misstep"] is None
            continue
        order, found = greedy["order"], greedy["misstep"]
        left = [max(v for s, v in zip(fitting, values) if set(order[:t]) <= s) for t in range(len(order) + 1)]
        step = next((t for t, best in enumerate(left) if best < max(values)), len(order) + 1)
        assert found["step"] == step and found["reachable"] == [*left, None][step]
        assert set(order[: step - 1]) <= set(found["selected"])
        assert values[fitting.index(set(found["selected"]))] == max(values)
        misled += not set(order[: step - 1]) <= set(exact["selected"])
    assert misled
