"""Tables, texts and errors on their way to the user."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from optsum.errors import BAD_INPUT, SOLVER_FAILED, InputError
from optsum.io.output import check_new, out_file, print_text, write_file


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
    check_new(out, overwrite)


def write_output(out: str | Path | None, text: str, overwrite: bool) -> None:
    """To the file `out`, or to stdout."""
    if path := out_file(out):
        write_file(path, text, overwrite)
    else:
        print_text(text)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{1000 * seconds:.{2 if seconds < 0.01 else 0}f} ms"
