"""Mutual information with queries, and gain over private items (Iyer et al., 2021; Kothawade et al., 2022).

Similarities to queries or to private items have a row for each item and a column for each of those.
"""

import math
from typing import Any

import numpy as np

from optsum.errors import InputError
from optsum.forms.arrays import as_vector
from optsum.forms.base import Form
from optsum.forms.functions import Additive, FeatureBased
from optsum.forms.gram import as_dense, definite, symmetric
from optsum.forms.log_det import LogDet
from optsum.forms.pairwise import Pairwise
from optsum.forms.separable import Separable
from optsum.forms.shapes import heights
from optsum.jit.kernel import Floats


def _weight(value: float, name: str) -> float:
    return float(as_vector(value, 1, name)[0])


def _square(matrix: Any, name: str) -> Floats:
    return symmetric(as_dense(matrix, name), name)


def _across(matrix: Any, n: int, name: str) -> Floats:
    if len(across := as_dense(matrix, name)) != n:
        raise InputError(f"{name} needs a row for each of the {n} items, but its shape is {across.shape}")
    return across.astype(np.float64)


def graph_cut_information(query_similarity: Any) -> Form:
    """The summed similarity of the chosen items to the queries.

    >>> graph_cut_information([[1, 0.5], [0, 0.25]]).value([0])
    1.5
    """
    return Additive(as_dense(query_similarity, "query_similarity").sum(axis=1, dtype=np.float64))


def graph_cut_gain(similarity: Any, private_similarity: Any, penalty: float, hardness: float = 1.0) -> Form:
    """The chosen items' `similarity` to all, less `penalty` times that among them, each to itself too,
    less 2 x `penalty` x `hardness` times that to the private items.

    >>> graph_cut_gain([[1, 0.5], [0.5, 1]], [[1], [0]], penalty=0.5).value([1])
    1.0
    """
    matrix, penalty = _square(similarity, "similarity"), _weight(penalty, "penalty")
    private = _across(private_similarity, len(matrix), "private_similarity").sum(axis=1)
    own = matrix.diagonal() + 2 * _weight(hardness, "hardness") * private
    return Pairwise(matrix.sum(axis=1) - penalty * own, 2 * penalty * matrix)


def _conditioned(matrix: Floats, across: Floats, among: Floats, ridge: float) -> LogDet:
    """Of the Schur complement, in units of the ridge."""
    if not ridge:
        raise InputError("ridge must be above 0")
    if len(among) != across.shape[1] or not definite(among, ridge):
        raise InputError(
            f"the others' own similarity must be positive semidefinite, with {across.shape[1]} rows"
        )
    rest = matrix - across @ np.linalg.solve(among + ridge * np.eye(len(among)), across.T)
    return LogDet((rest + rest.T) / (2 * ridge))


def log_det_gain(
    similarity: Any, private_similarity: Any, among_private: Any, ridge: float = 1.0, hardness: float = 1.0
) -> Form:
    """What the chosen items add to log det(`ridge` I + K) of the private ones.

    K holds `similarity`, `among_private`, and between the two `hardness` times `private_similarity`.

    >>> round(log_det_gain([[1, 0], [0, 1]], [[1], [0]], [[1]]).value([0]), 3)
    0.405
    """
    matrix, ridge = _square(similarity, "similarity"), _weight(ridge, "ridge")
    across = _weight(hardness, "hardness") * _across(private_similarity, len(matrix), "private_similarity")
    gain = _conditioned(matrix, across, _square(among_private, "among_private"), ridge)
    return gain if ridge == 1 else gain + Additive(np.full(gain.n, math.log(ridge)))


def log_det_information(
    similarity: Any, query_similarity: Any, among_queries: Any, ridge: float = 1.0, eta: float = 1.0
) -> Form:
    """log det(`ridge` I + `similarity`) of the chosen items, less their `log_det_gain` over the queries.

    `eta` scales `query_similarity`. It is not submodular, so greedy has no guarantee.

    >>> round(log_det_information([[1, 0], [0, 1]], [[1], [0]], [[1]]).value([0]), 3)
    0.288
    """
    matrix, ridge = _square(similarity, "similarity"), _weight(ridge, "ridge")
    across = _weight(eta, "eta") * _across(query_similarity, len(matrix), "query_similarity")
    gain = _conditioned(matrix, across, _square(among_queries, "among_queries"), ridge)
    return LogDet(matrix / ridge) - gain


def concave_over_modular(query_similarity: Any, eta: float = 1.0, concave: str = "log") -> Form:
    """g of each query's summed similarity to the chosen, plus `eta` times g of each chosen item's to those.

    `concave` names g, as for `FeatureBased`.

    >>> concave_over_modular([[4.0], [5.0]], eta=0.5, concave="sqrt").value([0])
    3.0
    """
    matrix = as_dense(query_similarity, "query_similarity")
    by_query = FeatureBased(matrix, concave)
    shape, parameter = by_query.shapes[0], by_query.parameters[0]
    totals = matrix.sum(axis=1, dtype=np.float64)
    own = heights(shape, np.full(len(totals), parameter), by_query.tables, totals)
    return Separable(matrix, shape, additive=_weight(eta, "eta") * own)
