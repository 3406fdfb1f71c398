"""apricot's lazy greedy, on facility location. Needs `pip install apricot-select`.

apricot compiles its kernels in every call, and that counts in its time.
"""

import numpy as np
from apricot import FacilityLocationSelection

from optsum.errors import NotApplicable
from optsum.objectives import FacilityLocation


def solve(problem, time_limit):
    form = problem.form
    if not isinstance(form, FacilityLocation) or problem.constrained or not problem.budget:
        raise NotApplicable("the apricot adapter takes facility location under one budget")
    similarity = form.separable.matrix.toarray().clip(0) * form.weights
    # apricot wants a square matrix and a budget below its size: pad with items that never fit, and rescale.
    size = max(similarity.shape)
    square, costs = np.zeros((size, size)), np.full(size, 2.0)
    square[: problem.n, : similarity.shape[1]] = similarity
    costs[: problem.n] = np.maximum(problem.costs / problem.budget, 1e-9) * (1 - 1e-12)
    selector = FacilityLocationSelection(1, "precomputed", optimizer="lazy")
    return [int(item) for item in selector.fit(square, sample_cost=costs).ranking]
