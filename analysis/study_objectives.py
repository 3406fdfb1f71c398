"""Which objective's optimum makes the best summary? On the halves that chose no default."""

import numpy as np

from analysis.common import table
from analysis.systems import F, record, run, slashed, tasks_of

CORPORA = {"Opinosis": ("opinosis", 25), "Multi-News": ("multinews", 200), "CNN/DailyMail": ("cnndm", 60)}
OBJECTIVES = ("concepts", "feature-based", "saturated-coverage", "lin-bilmes", "facility-location")
SYSTEMS = {name: (name, "exact") for name in OBJECTIVES} | {
    name: ("concepts", name) for name in ("volume", "lead", "random")
}


def main() -> None:
    halves = [tasks_of(name, budget, time_limit=2)[1::2] for name, budget in CORPORA.values()]
    rows = []
    for name, (objective, solver) in SYSTEMS.items():
        means = [run(tasks, objective, solver).rouge(F).mean(axis=0) for tasks in halves]
        rows.append([f"`{name}`", *(slashed(scores, 1) for scores in [*means, np.mean(means, axis=0)])])
    corpora = (f"{title}, {words} words" for title, (_, words) in CORPORA.items())
    record("objectives", table(["ROUGE-1 / ROUGE-2 F", *corpora, "Mean"], rows))


if __name__ == "__main__":
    main()
