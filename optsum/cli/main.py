"""The `optsum` command. Each subcommand is the `command` of the module with its name."""

import atexit
import gc
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import click

from optsum.errors import BAD_INPUT, INTERRUPTED, SOLVER_FAILED, InputError, SolverError
from optsum.version import __version__

COMMANDS = (
    "compare",
    "summarize",
    "select",
    "oracle",
    "evaluate",
    "correlate",
    "fit",
    "importance",
    "check",
    "report",
    "generate",
    "export",
    "list",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"optsum.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _reported(ctx):  # --help and --version print here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        with _reported(ctx):
            super().invoke(ctx)


@contextmanager
def _reported(ctx: click.Context) -> Iterator[None]:
    """Turn each failure that is no fault of optsum's into a message and an exit status."""
    try:
        yield
        return
    except BrokenPipeError:  # as after `| head`
        message, status = "", 0
    except (InputError, SolverError) as error:
        message, status = f"error: {error}\n", BAD_INPUT if isinstance(error, InputError) else SOLVER_FAILED
    except OSError as error:
        cause = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
        message, status = f"error: {cause}\n", BAD_INPUT
    except MemoryError:
        message, status = "error: the input does not fit in memory\n", BAD_INPUT
    except KeyboardInterrupt:
        message, status = "\nInterrupted; finished rows are kept.\n", INTERRUPTED
    try:
        sys.stdout.flush()
    except OSError:  # Python would try the same write again at exit, and complain
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    click.echo(message, err=True, nl=False)
    ctx.exit(status)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)  # looked up anew: a progress bar replaces it


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="optsum")
def main() -> None:
    """The proven optimum beside the greedy answer, for summaries and other budgeted selections.

    Exit status: 0 done, 1 a guarantee or property failed, 2 bad input, 3 a solver failed.
    """
    logger = logging.getLogger("optsum")
    logger.handlers, logger.level, logger.propagate = [_Messages()], logging.INFO, False
    # Matrices here are small or sparse, and idle BLAS threads slow start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing makes many objects and no garbage; collecting would take a fifth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
