"""`optsum generate`."""

from pathlib import Path
from typing import Any

import click

from optsum.cli import options
from optsum.cli.main import VIOLATED
from optsum.cli.printing import say, write_output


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
@click.option(
    "--out", metavar="DIR", help="Write one JSON file for each instance. Default: JSON Lines on stdout."
)
@options.overwrite
def command(family: str, out: str | None, overwrite: bool, seed: int | None, **rest: Any) -> None:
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
    from optsum.commands.generate.families import file_text, generate_records
    from optsum.io.row_formats import to_json

    violated = False
    for record in generate_records(family, seed=seed or 0, **rest):
        if out in (None, "-"):
            write_output(None, to_json(record) + "\n", overwrite)
        else:
            write_output(path := str(Path(str(out), f"{record['id']}.json")), file_text(record), overwrite)
            say(f"wrote {path}")
        if found := record.get("found"):
            promised = found["guarantee"]
            broken = promised is not None and found["ratio"] < promised - 1e-9
            verdict = (
                "no guarantee" if promised is None else f"guarantee {promised:.3f}" + " VIOLATED" * broken
            )
            say(f"{found['solver']} gets {found['ratio']:.4f} of the optimum ({verdict})")
            violated |= broken
    raise SystemExit(VIOLATED * violated)
