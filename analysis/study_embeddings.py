"""What the exact optimum of each embedding objective gives on Opinosis."""

from analysis.common import table
from analysis.systems import RECALL, Runs, record, run, slashed, tasks_of

# Each system's objective, and ROUGE-1 to 4 as Kobayashi et al. 2015 report them.
OPINOSIS = {
    "ApxOpt, oracle": ("rouge", "62.22 / 21.60 / 8.71 / 4.56"),
    "EmbDist, ln x": ("embdist:g=ln", "56.00 / 16.70 / 4.93 / 1.89"),
    "EmbDist, x": ("embdist:g=x", "55.70 / 15.73 / 4.59 / 1.84"),
    "EmbDist, e^x": ("embdist:g=exp", "56.29 / 15.96 / 4.43 / 1.39"),
    "DocEmb": ("docemb", "55.80 / 13.59 / 3.23 / 0.90"),
    "SemEmb": ("sememb", "53.96 / 15.42 / 3.97 / 1.10"),
    "TfIdf": ("lin-bilmes", "52.97 / 17.24 / 5.40 / 1.49"),
}


def recalls(runs: Runs) -> str:
    return slashed(runs.rouge(RECALL, highest=4).mean(axis=0))


def opinosis(budget: int, unit: str) -> str:
    tasks, rows = tasks_of("opinosis", budget, unit=unit), []
    # At 100 words DocEmb's enumeration would use up any limit.
    hurried = tasks_of("opinosis", budget, unit=unit, time_limit=1) if unit == "words" else tasks
    for name, (objective, published) in OPINOSIS.items():
        greedy = run(tasks, objective, "greedy")
        exact = run(hurried if objective == "docemb" else tasks, objective, "exact")
        found, best = greedy.mean("value"), exact.mean("value")
        losses = [f"{(found / best).mean():.3f}", f"{(best - found).mean():.3g}"]
        rows.append([name, published, recalls(greedy), recalls(exact), exact.proven, *losses])
    rows.append(["`random`", "", recalls(run(tasks, "rouge", "random")), *[""] * 4])
    header = ["system", "published", "greedy", "`exact`", "proven", "greedy / `exact`", "absolute gap"]
    if unit != "words":
        for row in (header, *rows):
            del row[1]
    return table(header, rows)


def main() -> None:
    record("opinosis-sentences", opinosis(2, "sentences"))
    record("opinosis", opinosis(100, "words"))


if __name__ == "__main__":
    main()
