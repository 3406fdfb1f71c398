"""Which objective's optimum makes the best summary? On the halves that chose no default."""

import numpy as np

import optsum
from analysis.common import data, publish, table
from optsum.io.instances import read_instances

CORPORA = {"Opinosis": ("opinosis", 25), "Multi-News": ("multinews", 200), "CNN/DailyMail": ("cnndm", 60)}
SYSTEMS = [
    *(
        (name, "exact")
        for name in ("concepts", "feature-based", "saturated-coverage", "lin-bilmes", "facility-location")
    ),
    *(("concepts", solver) for solver in ("lead", "random")),
]


def main() -> None:
    halves = [(list(read_instances(data(name)))[1::2], budget) for name, budget in CORPORA.values()]
    rows = []
    for objective, solver in SYSTEMS:
        runs = [
            optsum.compare(instances, objective, solver, budget, time_limit=2, jobs=1)
            for instances, budget in halves
        ]
        means = [
            np.mean([[100 * row["rouge"][f"rouge-{n}"]["f"] for n in (1, 2)] for row in run], 0)
            for run in runs
        ]
        cells = (f"{one:.1f} / {two:.1f}" for one, two in [*means, np.mean(means, 0)])
        rows.append([f"`{objective if solver == 'exact' else solver}`", *cells])
    header = [
        "ROUGE-1 / ROUGE-2 F",
        *(f"{title}, {words} words" for title, (_, words) in CORPORA.items()),
        "Mean",
    ]
    publish("objectives", table(header, rows), "objectives.md")


if __name__ == "__main__":
    main()
