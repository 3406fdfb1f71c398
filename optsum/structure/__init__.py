"""Exact inference over chains and trees, and estimators of gradients through them."""

from optsum.structure.chain import Chain
from optsum.structure.constituency import ConstituencyTree
from optsum.structure.dependency import DependencyTree, tree_marginals
from optsum.structure.gradients import exact_gradient, reinforce, straight_through, structured_attention

__all__ = [
    "Chain",
    "ConstituencyTree",
    "DependencyTree",
    "exact_gradient",
    "reinforce",
    "straight_through",
    "structured_attention",
    "tree_marginals",
]
