"""What kind of solver a row names, told without loading any."""

# Those whose `order` is a sequence of greedy picks.
GREEDY_SOLVERS = frozenset({"greedy", "greedy-max", "stochastic", "apxopt"})
EXACT_SOLVERS = frozenset({"exact", "search", "brute-force", "cbc", "scip", "highs", "cp-sat", "pulp"})


def solver_name(typed: str) -> str:
    return typed.partition(":")[0].strip().lower().replace("_", "-")
