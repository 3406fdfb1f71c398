"""DiscourseRank among other baselines, and what a tree constraint costs, on FewSum's 60 products."""

import optsum
from analysis.common import data, publish, table

BUDGET = 50  # about the length of the references
SYSTEMS = [
    ("`random`", "random", None),
    ("`lead`", "lead", None),
    ("`lexrank`", "lexrank", None),
    ("`discourse-rank`", "discourse-rank", None),
    ("`greedy`", "greedy", None),
    ("`exact`", "exact", None),
    ("`greedy --tree induced`", "greedy", "induced"),
    ("`exact --tree induced`", "exact", "induced"),
]


def main() -> None:
    def run(solver, tree):
        frame = optsum.compare(
            data("fewsum"), "facility-location", solver, BUDGET, tree=tree, jobs=1
        ).to_pandas()
        assert solver != "exact" or (frame.status == "optimal").all()
        return frame

    optima, rows = {tree: run("exact", tree).value for tree in (None, "induced")}, []
    for title, solver, tree in SYSTEMS:
        frame = run(solver, tree)
        scores = [100 * frame.rouge.map(lambda score, n=n: score[f"rouge-{n}"]["f"]) for n in (1, 2)]
        within = frame.value / optima[tree]
        shares = [
            f"{(frame.value / optima[None]).mean():.3f}",
            f"{within.mean():.3f}, {within.min():.3f}" if tree else "",
        ]
        rows.append([title, *(f"{score.mean():.1f} ± {1.96 * score.sem():.1f}" for score in scores), *shares])
    header = [
        "Solver",
        "ROUGE-1 F",
        "ROUGE-2 F",
        "Share of the free optimum",
        "Of the tree optimum: mean, worst",
    ]
    publish("discourse", table(header, rows), "structure.md")


if __name__ == "__main__":
    main()
