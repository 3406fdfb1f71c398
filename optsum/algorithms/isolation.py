"""Calls a function in a child process, so that deadlines and Ctrl-C hold and crashes stay there."""

import atexit
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

import cloudpickle

from optsum.errors import InputError, SolverError

_IDLE: list["_Child"] = []
if os.name == "posix":  # a forked process must not talk to its parent's child
    os.register_at_fork(after_in_child=_IDLE.clear)


def _send(pipe: IO[bytes], message: Any) -> None:
    pipe.write(cloudpickle.dumps(message))
    pipe.flush()


def _relay(pipe: IO[bytes], inbox: SimpleQueue, at_end: Callable[[], None]) -> None:
    """Messages come only over the private pipe between this process and its own child or parent."""
    try:
        with suppress(Exception):
            while True:
                inbox.put(cloudpickle.load(pipe))
    finally:
        at_end()


def _kill_group(pid: int) -> None:
    """The group includes programs that a back end has started."""
    with suppress(OSError):
        os.killpg(pid, signal.SIGKILL) if os.name == "posix" else os.kill(pid, signal.SIGTERM)


class _Child:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        )
        self.inbox: SimpleQueue = SimpleQueue()
        arguments = (self.process.stdout, self.inbox, lambda: self.inbox.put(None))
        threading.Thread(target=_relay, args=arguments, daemon=True).start()

    def kill(self) -> None:
        _kill_group(self.process.pid)
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()  # type: ignore[union-attr]


def call(function: Callable[..., Any], arguments: tuple, seconds: float) -> Any:
    """function(*arguments), or TimeoutError after `seconds`. The child is kept for the next call."""
    child = _IDLE.pop() if _IDLE else _Child()
    try:
        with suppress(BrokenPipeError):
            _send(child.process.stdin, (function, arguments))  # type: ignore[arg-type]
        reply = child.inbox.get(timeout=min(max(seconds, 0.0), threading.TIMEOUT_MAX))
    except BaseException as error:
        child.kill()
        if isinstance(error, Empty):
            raise TimeoutError from None
        raise
    if reply is None:
        child.kill()
        raise SolverError(f"its process died with exit status {child.process.returncode}")
    _IDLE.append(child)
    result, failure = reply
    if failure:
        raise failure
    return result


@atexit.register
def _close() -> None:
    while _IDLE:
        _IDLE.pop().kill()


def _serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a solver prints goes nowhere
    inbox: SimpleQueue = SimpleQueue()
    # When the parent goes, however it goes, the pipe closes and this process follows.
    arguments = (sys.stdin.buffer, inbox, lambda: _kill_group(os.getpid()))
    threading.Thread(target=_relay, args=arguments, daemon=True).start()
    while True:
        function, arguments = inbox.get()
        try:
            _send(replies, (function(*arguments), None))
        except InputError as error:
            _send(replies, (None, error))
        except Exception as error:
            _send(replies, (None, SolverError(f"{type(error).__name__}: {error}")))


if __name__ == "__main__":
    _serve()
