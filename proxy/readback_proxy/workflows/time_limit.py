"""Limits the time of each user's rule, and keeps a slow rule from stalling requests.

A regular expression that backtracks holds the interpreter's lock, so a thread is not enough. FHIRPath is therefore
evaluated in a child process, which starts on first use. The default rule has no FHIRPath, and never starts it.

The limit is on CPU time, so a busy machine does not make a rule time out. A rule that has timed out gets a much lower
limit for a while. It is still evaluated where it is quick, and other rules do not wait long behind it.
"""

import asyncio
import atexit
import contextlib
import logging
import math
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from readback_rules.fhir import fhirpath
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.fhirpath import ExpressionFailed, LimitExceeded

SECONDS = 2.0  # for one rule, on one write or one run
SECONDS_AFTER_OVERRUN = 0.05
_PROBATION = 60.0  # seconds for which the lower limit applies
_TIMEOUT = 60.0  # wall-clock seconds, in case the child gets no CPU at all

T = TypeVar("T")
log = logging.getLogger("readback.rules")


class _Child:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: tuple[subprocess.Popen[bytes], Connection] | None = None

    def call(self, *request: object) -> tuple[str, list[Any], float]:
        with self._lock:
            try:
                connection = self._connection()
                connection.send(request)
                if not connection.poll(_TIMEOUT):
                    raise TimeoutError
                answer: tuple[str, list[Any], float] = connection.recv()
            except (EOFError, OSError) as error:
                log.warning("the process that evaluates FHIRPath gave no answer", extra={"error": type(error).__name__})
                self.stop()
                raise LimitExceeded from None
            return answer

    def stop(self) -> None:
        running, self._running = self._running, None
        if running:
            with running[0] as process, running[1]:
                process.kill()

    def _connection(self) -> Connection:
        if self._running is None or self._running[0].poll() is not None:
            self.stop()
            ours, theirs = socket.socketpair()
            with ours, theirs:
                process = subprocess.Popen(
                    [sys.executable, "-P", "-m", f"{__package__}.fhirpath_process", str(theirs.fileno())],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,  # FHIRPath's trace() prints patient data
                    stderr=subprocess.DEVNULL,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                    pass_fds=(theirs.fileno(),),
                    start_new_session=True,  # Ctrl-C must not end it before the last rules are evaluated
                )
                self._running = process, Connection(ours.detach())
        return self._running[1]


_child = _Child()
atexit.register(_child.stop)
_overran_at: dict[str, float] = {}
_cancelled: ContextVar[threading.Event | None] = ContextVar("cancelled", default=None)


async def in_thread(work: Callable[[], T]) -> T:
    """Run `work` in a thread. If cancelled, it ends at its next expression, so that a shutdown skips slow rules."""
    before = _cancelled.set(cancelled := threading.Event())
    try:
        return await asyncio.to_thread(work)
    finally:
        cancelled.set()
        _cancelled.reset(before)


@contextlib.contextmanager
def time_limit(name: str) -> Iterator[None]:
    """Charge all FHIRPath in this context to the named rule. Evaluation blocks, and may raise `LimitExceeded`."""
    is_on_probation = time.monotonic() - _overran_at.get(name, -math.inf) < _PROBATION
    left = SECONDS_AFTER_OVERRUN if is_on_probation else SECONDS

    def evaluate(text: str, resource: Resource, variables: dict[str, Any]) -> list[Any]:
        nonlocal left
        if (cancelled := _cancelled.get()) and cancelled.is_set():
            raise asyncio.CancelledError
        if left <= 0:
            raise LimitExceeded
        outcome, values, seconds = _child.call(text, resource, variables, left)
        left -= seconds
        if outcome != "done":
            raise ExpressionFailed if outcome == "failed" else LimitExceeded
        return values

    before = fhirpath.evaluator.set(evaluate)
    try:
        yield
    except LimitExceeded:
        if not is_on_probation:
            _overran_at[name] = time.monotonic()
        raise
    finally:
        fhirpath.evaluator.reset(before)
