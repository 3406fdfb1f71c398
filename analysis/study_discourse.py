"""DiscourseRank among other baselines, and what a tree constraint costs, on FewSum's 60 products."""

from analysis.common import table
from analysis.systems import F, difference, record, run, slashed, tasks_of

OBJECTIVE, BUDGET = "facility-location", 50  # about the length of the references
SOLVERS = {
    None: ("random", "lead", "lexrank", "discourse-rank", "greedy", "exact"),
    "induced": ("greedy", "exact"),
}


def main() -> None:
    runs = {}
    for tree, solvers in SOLVERS.items():
        tasks = tasks_of("fewsum", BUDGET, tree=tree)
        runs |= {(solver, tree): run(tasks, OBJECTIVE, solver) for solver in solvers}
        assert all(result.status == "optimal" for (result,) in runs["exact", tree].results)
    chance, rows = runs["random", None].rouge(F), []
    for (solver, tree), own in runs.items():
        scores, values = own.rouge(F), own.mean("value")
        within = values / runs["exact", tree].mean("value")
        rows.append(
            [
                f"`{solver} --tree {tree}`" if tree else f"`{solver}`",
                slashed(scores.mean(axis=0), 1),
                difference((scores - chance)[:, 0], 1) if rows else "",
                f"{(values / runs['exact', None].mean('value')).mean():.3f}",
                f"{within.mean():.3f}, {within.min():.3f}" if tree else "",
            ]
        )
    header = ["Solver", "ROUGE-1 / 2 F", "ROUGE-1 less `random`", "Share of the free optimum"]
    record("discourse", table([*header, "Of the tree optimum: mean, worst"], rows))


if __name__ == "__main__":
    main()
