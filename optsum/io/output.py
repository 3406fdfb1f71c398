"""Output files that are never overwritten by accident, and failures to write them."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from optsum.errors import InputError


def holds_data(path: str | Path) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > 0


def check_new(path: str | Path, overwrite: bool = False) -> None:
    """Call before long work, so that a refusal comes first."""
    if holds_data(path) and not overwrite:
        raise InputError(f"{path} exists; add --overwrite to replace it")


def write_file(path: str | Path, content: str | bytes, overwrite: bool = False) -> None:
    """Write one whole file, such as a report. If that fails, an older one stays as it was."""
    check_new(path, overwrite)
    data = content.encode() if isinstance(content, str) else content
    with writing(path):
        if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe
            Path(path).write_bytes(data)
            return
        target = Path(path).resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.{os.getpid()}")
        try:
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def writing(name: str | Path, advice: str = "") -> Iterator[None]:
    """A failed write becomes a message. A closed pipe, as after `| head`, ends the program quietly."""
    try:
        yield
    except OSError as error:
        if name == "stdout":  # Python would try the same write again at exit, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise SystemExit(0) from None
        raise InputError(f"{name}: cannot write: {error.strerror}{advice}") from None
