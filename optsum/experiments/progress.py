"""A progress bar on stderr, only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(label: str | None, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Gives the function to call after each step. No label, no bar; `total` is None for a stream."""
    if label is None or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich import progress
    from rich.console import Console

    clock = progress.TimeRemainingColumn() if total else progress.TimeElapsedColumn()
    columns = ("{task.description}", progress.BarColumn(), progress.MofNCompleteColumn(), clock)
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)
