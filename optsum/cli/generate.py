"""`optsum generate`."""

from pathlib import Path

import click

from optsum.cli import options
from optsum.cli.printing import say
from optsum.cli.running import Run, job_options
from optsum.io.output import choose_format, holds_data, out_file, write_file


def _format(out: str | None) -> str:
    """`out` is a folder, unless it has an extension."""
    path = out_file(out)
    if path and (not path.suffix[1:].isalpha() or path.is_dir() or str(out).endswith("/")):
        return "folder"
    return choose_format(out, None, ["jsonl"])


@click.command()
@click.argument("family")
@click.option("--size", type=int, metavar="N", help="Items or sentences. Default: the family's own.")
@click.option(
    "--count", type=click.IntRange(1), default=1, metavar="N", help="Instances, each with the next seed."
)
@click.option("--budget", type=click.FloatRange(0), metavar="N", help="Instead of a random family's own.")
@options.seed
@options.solver("greedy")
@click.option("--start", metavar="FILE", help="A small coverage instance for the adversary to mutate.")
@options.time_limit
@click.option("--out", metavar="DIR", help="One JSON file for each instance; or FILE.jsonl. Default: stdout.")
@options.overwrite
@job_options
def command(
    family: str,
    size: int | None,
    count: int,
    budget: float | None,
    seed: int | None,
    solver: str | None,
    start: str | None,
    time_limit: float | None,
    out: str | None,
    overwrite: bool,
    resume: bool,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Write random or worst-case instances. FAMILY is NAME[:key=value]...

    \b
    Random
      coverage            elements=200  costs=random|equal
      facility-location   points=100  costs=random|equal
      feature-based       features=100  costs=random|equal
      text                references=3  raw=false
    Worst cases
      tight               modified greedy gets 0.430
      exponent            r=0.3; greedy with this r falls towards 0
      no-singleton        greedy needs its single-item step
      greedy-max          Greedy+Max falls towards 1/2
      cardinality         greedy falls towards 1-1/e at equal costs
    Search
      adversarial         steps=5000; pushes the ratio of --solver down
    """
    from optsum.commands.generate.families import Search, file_text, generate_plan

    search = Search(solver, start, time_limit)
    plan = generate_plan(family, size, count, seed=seed or 0, budget=budget, search=search)
    with Run(
        _format(out), out_file(out), overwrite=overwrite, resume=resume, jobs=jobs, scheduler=scheduler
    ) as run:
        for record in run.rows(plan):
            if out and run.format == "folder":
                path, text = Path(out, f"{record['id']}.json"), file_text(record)
                if not (resume and holds_data(path) and path.read_bytes() == text.encode()):
                    write_file(path, text, overwrite)
                    say(f"wrote {path}")
            if found := record.get("found"):
                promised = found["guarantee"]
                verdict = "no guarantee" if promised is None else f"guarantee {promised:.3f}"
                if promised is not None and found["ratio"] < promised - 1e-9:
                    run.violated, verdict = True, f"{verdict} VIOLATED"
                say(f"{found['solver']} gets {found['ratio']:.4f} of the optimum ({verdict})")
