"""The extension's end of the worker process: start it on first use, wait only so long, and start again if it fails."""

from __future__ import annotations

import contextlib
import gc
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import IO, Any, cast

from ....errors import InputError
from . import protocol

# Calls that follow each other this closely belong to one recalculation.
SAME_RECALCULATION_SECONDS = 0.5
INSTALL_AGAIN = "Run xl-linreg install libreoffice, then start LibreOffice afresh."
_RETRY = "Press Ctrl+Shift+F9 to try again; if that does not help, run xl-linreg doctor."


class WorkerError(InputError):
    """The worker gave no answer. The text is the reason that a cell shows."""


class Connection:
    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self._command = command
        self._timeout = timeout
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._failures: list[tuple[str, str]] = []
        self._last_call = 0.0

    def ask(self, request: Any) -> Any:
        with self._lock:
            if time.monotonic() - self._last_call > SAME_RECALCULATION_SECONDS:
                self._failures.clear()
            try:
                # One failure may be one formula's fault. After two, a thousand more cells should not each wait.
                if len(self._failures) > 1:
                    raise WorkerError(*self._failures[-1])
                return self._ask(request)
            finally:
                self._last_call = time.monotonic()

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.kill()
            with contextlib.suppress(OSError), process:  # closing flushes what the worker never read
                pass

    def _ask(self, request: Any) -> Any:
        try:
            process = self._process if self._process and self._process.poll() is None else self._start()
            with self._deadline(process):
                protocol.send(cast("IO[bytes]", process.stdin), protocol.encoded(request))
                answer = protocol.receive(cast("IO[bytes]", process.stdout))
        except BaseException as error:
            self.close()  # or an answer left in the pipe would go to the next formula
            if isinstance(error, WorkerError):
                self._failures.append((error.problem, error.fix))
            raise
        self._failures.clear()
        return answer

    def _start(self) -> subprocess.Popen[bytes]:
        self.close()
        try:
            self._process = process = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise WorkerError(
                f"Python did not start from {self._command[0]} ({error.strerror}).", INSTALL_AGAIN
            ) from error
        last_line = "it gave no reason"
        with self._deadline(process):
            for line in cast("IO[bytes]", process.stdout):
                if line.endswith(protocol.GREETING):
                    return process
                if protocol.GREETING.rstrip(b"0123456789\n") in line:
                    raise WorkerError("The extension is for another version of xl-linreg.", INSTALL_AGAIN)
                last_line = line.decode(errors="replace").strip() or last_line
            raise WorkerError(f"Python did not start ({last_line}).", "Run xl-linreg doctor.")

    @contextlib.contextmanager
    def _deadline(self, process: subprocess.Popen[bytes]) -> Iterator[None]:
        """Pipes cannot time out on Windows, but on every system they close when the process is killed."""
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            process.kill()

        try:
            with _timer(self._timeout, expire):
                yield
        except (OSError, EOFError, WorkerError) as error:
            if expired.is_set():
                raise WorkerError(f"Python gave no answer in {self._timeout:g} seconds.", _RETRY) from error
            if isinstance(error, WorkerError):
                raise
            raise WorkerError("Python stopped before it answered.", _RETRY) from error


@contextlib.contextmanager
def _timer(seconds: float, action: Callable[[], None]) -> Iterator[None]:
    """The garbage collector rests meanwhile: if it freed a UNO object in the timer's thread, Calc would deadlock."""
    with contextlib.ExitStack() as afterwards:
        if gc.isenabled():
            gc.disable()
            afterwards.callback(gc.enable)
        timer = threading.Timer(seconds, action)
        timer.start()
        afterwards.callback(timer.join)
        afterwards.callback(timer.cancel)
        yield
