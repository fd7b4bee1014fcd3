"""JSON logs, one object a line, on standard error. They must hold no patient data.

Readback's own messages are fixed strings, and their fields are ids, numbers and words from closed sets. A library's
message may quote a request, so only its logger's name is kept. Of an exception, only its class and location are kept.
"""

import json
import logging
import sys
import threading
import traceback
from datetime import UTC, datetime
from pathlib import Path
from types import TracebackType
from typing import Any

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        is_own = record.name.startswith("readback")
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage() if is_own else "a library reported a problem",
        }
        if is_own:
            line |= {name: value for name, value in vars(record).items() if name not in _STANDARD}
        if record.exc_info and record.exc_info[0]:
            frames = traceback.extract_tb(record.exc_info[2])[-6:]
            line["error"] = record.exc_info[0].__name__
            line["at"] = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames]
        return json.dumps(line, default=str)


def configure(level: str) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("readback").setLevel(level.upper())
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # a failing handler would print the record's arguments
    # Python's own hooks would print an exception's text, which may hold patient data.
    sys.excepthook = _uncaught
    threading.excepthook = sys.unraisablehook = _uncaught_in_background


def _uncaught(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    logging.getLogger("readback").critical("an exception was not caught", exc_info=(kind, error, trace))


def _uncaught_in_background(found: Any) -> None:
    if found.exc_type is not SystemExit:  # a thread may end normally this way
        _uncaught(found.exc_type, found.exc_value, found.exc_traceback)
