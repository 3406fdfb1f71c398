"""`optsum importance`."""

from collections.abc import Iterator
from typing import Any

import click

from optsum.cli import options
from optsum.cli.printing import Errors, check_output, say, write_output
from optsum.io.table_formats import table

model_options = options.together(
    click.option("--alpha", type=float, default=1.0, help="The weight of relevance. Default: 1."),
    click.option(
        "--beta", type=float, help="The weight of informativeness. Default: 1; 0.1 for a large corpus."
    ),
    click.option(
        "--units", type=click.Choice(["stems", "words", "bigrams"]), default="stems", help="Default: stems."
    ),
    click.option(
        "--words", type=click.Choice(["content", "all"]), default="content", help="`all` keeps stop words."
    ),
    click.option(
        "--smoothing", type=float, default=1.0, help="Added to the background's counts. Default: 1."
    ),
    options.background,
)


def write_rows(
    rows: list[dict[str, Any]], text: str, output_format: str | None, out: str | None, overwrite: bool
) -> None:
    """The rows, if the options ask for JSON Lines or CSV; else the text."""
    from optsum.io.rows import open_rows

    if output := options.row_output(output_format, out, False, overwrite):
        with open_rows(output) as writer:
            writer.write(rows)
    else:
        write_output(out, text + "\n", overwrite)


def _targets(paths: tuple[str, ...], top: int, own: dict[str, Any], rest: dict[str, Any]) -> Iterator[Any]:
    from optsum.commands.inputs import sources
    from optsum.errors import InputError
    from optsum.importance.model import ImportanceModel
    from optsum.instance import located
    from optsum.resources import load_settings
    from optsum.text.document import Document

    settings = load_settings(**rest)
    for instance in sources(paths, settings)[1]:
        try:
            if isinstance(instance, InputError):
                raise instance
            if instance.numeric is not None:
                say(f"skipped {instance.id}: it has no text")
                continue
            with located(instance):
                model = ImportanceModel(Document(instance, settings.text), settings.background, **own)
            yield from ({"instance": instance.id, **row} for row in model.top(top or None))
        except InputError as error:
            yield error


def _fits(paths: tuple[str, ...], save: str | None, overwrite: bool, **rest: Any) -> tuple[list[Any], str]:
    from optsum.importance.fitting import fit

    fits = fit(paths, **rest)
    learned, shown = fits["background"], ("alpha", "beta", "loss", "gain")
    rows = [
        {"model": f.name, **{name: getattr(f, name) for name in (*shown, "interval", "topics", "skipped")}}
        for f in fits.values()
    ]
    cells = [
        [row["model"], *(f"{row[name]:.3f}" for name in shown), "{:.3f} to {:.3f}".format(*row["interval"])]
        for row in rows
    ]
    if save and learned.background:
        write_output(save, learned.background.to_json(), overwrite)
        objective = f"importance:alpha={learned.alpha:.3f}:units={rest['units']}:words={rest['words']}"
        say(f"Use it with: --objective {objective} --background {save}")
    return rows, (
        f"{table(['model', *shown, '95% interval'], cells)}\n\nLoss: nats a word on held-out topics. "
        f"{learned.topics} topics; {learned.skipped} skipped for want of references."
    )


@click.command()
@options.paths
@click.option(
    "--top", type=click.IntRange(0), default=20, metavar="N", help="Words to show; 0 is all. Default: 20."
)
@model_options
@click.option("--fit", is_flag=True, help="Fit alpha, beta and a background to the references instead.")
@click.option("--folds", type=click.IntRange(2), default=5, metavar="N", help="To judge a fit. Default: 5.")
@click.option(
    "--penalty", type=float, default=1.0, help="Pulls a fitted background towards uniform. Default: 1."
)
@click.option("--save-background", "save", metavar="FILE.json", help="Fit, and write the background here.")
@options.output("table", "jsonl", "csv")
@options.together(options.seed, options.text, options.reading)
def command(
    paths: tuple[str, ...],
    top: int,
    fit: bool,
    folds: int,
    penalty: float,
    save: str | None,
    output_format: str | None,
    out: str | None,
    overwrite: bool,
    **rest: Any,
) -> None:
    """Show the words that matter most under the importance model, or fit it to references."""
    if save and not save.lower().endswith(".json"):
        raise click.UsageError("--save-background needs a name that ends in .json")
    check_output(out, overwrite)
    check_output(save, overwrite)
    errors, own = Errors(), {name: rest.pop(name) for name in ("alpha", "beta")}
    if fit or save:
        if own != {"alpha": 1, "beta": None}:
            raise click.UsageError("a fit finds alpha and beta; leave out --alpha and --beta")
        rows, text = _fits(paths, save, overwrite, folds=folds, penalty=penalty, **rest)
    else:
        own |= {name: rest.pop(name) for name in ("units", "words", "smoothing")}
        rows, shares = (
            list(errors.filter(_targets(paths, top, own, rest))),
            ("target", "source", "background"),
        )
        cells = [[row["instance"], row["word"], *(f"{row[name]:.5f}" for name in shares)] for row in rows]
        text = table(["instance", "word", *shares], cells, left=2)
    if rows:
        write_rows(rows, text, output_format, out, overwrite)
    raise SystemExit(errors.status)
