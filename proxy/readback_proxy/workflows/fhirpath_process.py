"""The child process that evaluates users' FHIRPath. `time_limit.py` explains why it is a separate process.

Its argument is the file descriptor of a connection. For each request it sends back an outcome, the values, and the CPU
seconds used. Its standard input is a pipe that the parent holds open and never writes to.
"""

import contextlib
import fcntl
import os
import pickle
import resource
import signal
import sys
import time
from decimal import Decimal
from multiprocessing.connection import Connection
from typing import Any

from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.fhirpath import ExpressionFailed, expression

MAX_MEMORY = 256 * 2**20
MAX_ANSWER = 8 * 2**20  # so that the parent's memory is bounded too
_GRACE = 1.0  # seconds after which the kernel ends a step that cannot be interrupted, such as a huge power


class _TimeIsUp(BaseException):
    """This is not an `Exception`, since fhirpathpy would catch that."""


def main() -> None:
    _end_with_parent()
    signal.signal(signal.SIGVTALRM, _interrupt)
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    expression("id").evaluate({}, {})  # loads the library now, so that no rule is charged for that
    with contextlib.suppress(ValueError, OSError):  # this fails if a lower limit is already set
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    with Connection(int(sys.argv[1])) as parent, contextlib.suppress(EOFError):
        while True:
            parent.send_bytes(_evaluate(*parent.recv()))


def _end_with_parent() -> None:
    """The kernel sends SIGIO when the pipe closes, however the parent ended and whatever this process is doing."""
    signal.signal(signal.SIGIO, signal.SIG_DFL)
    fcntl.fcntl(sys.stdin, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(sys.stdin, fcntl.F_SETFL, os.O_ASYNC)


def _interrupt(*_: object) -> None:
    raise _TimeIsUp


def _evaluate(text: str, given: Resource, variables: dict[str, Any], seconds: float) -> bytes:
    parsed, began = expression(text), time.process_time()
    try:
        try:
            signal.setitimer(signal.ITIMER_PROF, seconds + _GRACE)
            signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
            values = list(map(_as_builtin, parsed.evaluate(given, variables)))
            if len(answer := pickle.dumps(("done", values, time.process_time() - began))) <= MAX_ANSWER:
                return answer
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.setitimer(signal.ITIMER_PROF, 0)
    except ExpressionFailed:
        return pickle.dumps(("failed", [], time.process_time() - began))
    except (_TimeIsUp, MemoryError, RecursionError):
        pass
    return pickle.dumps(("overran", [], seconds))


def _as_builtin(value: Any) -> Any:
    """Turn fhirpathpy's own types for dates and quantities into strings."""
    return value if isinstance(value, dict | list | str | int | float | Decimal | None) else str(value)


if __name__ == "__main__":
    main()
