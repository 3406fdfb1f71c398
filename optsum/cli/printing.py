"""Tables, texts and errors on their way to the user."""

import sys
from collections.abc import Iterable, Iterator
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


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{1000 * seconds:.{2 if seconds < 0.01 else 0}f} ms"
