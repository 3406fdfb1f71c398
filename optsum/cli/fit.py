"""`optsum fit`."""

from collections.abc import Iterator
from typing import Unpack

import click

from optsum.cli import options
from optsum.cli.printing import say
from optsum.cli.running import Run, running
from optsum.errors import InputError
from optsum.instance import Instance
from optsum.options import Options


@click.command()
@options.paths
@click.option("--penalty", type=float, help="Holds the weights near those they start from. Default: 10.")
@running("json", jobs=False)
@options.together(options.weights, options.query, options.text, options.reading)
def command(run: Run, paths: tuple[str, ...], penalty: float | None, **shared: Unpack[Options]) -> None:
    """Learn the weights of salience from texts with references, for --weights."""
    from optsum.commands.fit import fit_instances
    from optsum.commands.inputs import sources
    from optsum.resources import load_settings

    settings = load_settings(**shared)

    def readable() -> Iterator[Instance]:
        for instance in sources(paths, settings)[1]:
            if isinstance(instance, InputError):
                run.bad_input = True
                say(f"error: {instance}")
            else:
                yield instance

    run.write(fit_instances(readable(), settings, penalty).to_json())
    if run.out:
        say(f"Use it with: optsum summarize PATH --weights {run.out}")
