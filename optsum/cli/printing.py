"""Tables, texts and errors on their way to the user."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import click

from optsum.cli.main import BAD_INPUT, SOLVER_FAILED
from optsum.errors import InputError
from optsum.io.output import check_new, write_file, writing


class Errors:
    """Reports each error of a run once, as it comes, and remembers the exit status that it calls for."""

    def __init__(self) -> None:
        self.status, self._last = 0, ""

    def filter(self, outcomes: Iterable[Any]) -> Iterator[Any]:
        for outcome in outcomes:
            if not isinstance(outcome, Exception):
                yield outcome
                continue
            self.status = BAD_INPUT if isinstance(outcome, InputError) else self.status or SOLVER_FAILED
            if str(outcome) != self._last:
                self._last = str(outcome)
                say(f"error: {outcome}")


def say(message: str) -> None:
    print(message, file=sys.stderr)


def check_output(out: str | None, overwrite: bool) -> None:
    """Call before the work, so that a refusal comes first."""
    if out not in (None, "-"):
        check_new(str(out), overwrite)


def write_output(out: str | None, text: str, overwrite: bool) -> None:
    """To the file `out`, or to stdout as UTF-8 whatever the locale."""
    if out in (None, "-"):
        with writing("stdout"):
            click.echo(text.encode(errors="backslashreplace"), nl=False)
    else:
        write_file(str(out), text, overwrite)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> str:
    """Aligned columns; the first `left` of them to the left."""
    from rich.cells import cell_len

    lines = [header, *rows]
    widths = [max(cell_len(line[column]) for line in lines) for column in range(len(header))]
    lines.insert(1, ["-" * width for width in widths])

    def pad(cell: str, column: int) -> str:
        space = " " * (widths[column] - cell_len(cell))
        return cell + space if column < left else space + cell

    return "\n".join("  ".join(map(pad, line, range(len(line)))).rstrip() for line in lines)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{1000 * seconds:.{2 if seconds < 0.01 else 0}f} ms"
