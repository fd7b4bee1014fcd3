"""Runs an agent or a grader, and leaves none of its processes behind."""

import asyncio
import contextlib
import os
import signal
import tempfile
from collections.abc import Mapping, Sequence
from typing import IO, NamedTuple

from readback_proxy.base.errors import Problem
from readback_proxy.credentials.scrubbing import without_credentials

_MAX_OUTPUT_BYTES = 2**16  # only the end of a longer output is kept


class Exit(NamedTuple):
    code: int | None  # None if its time ran out
    output: str
    last_error: str
    has_traceback: bool  # an uncaught exception also exits with 1, which a grader uses for "failed"


async def run(command: Sequence[str], environment: Mapping[str, str], timeout: float, stdin: bytes = b"") -> Exit:
    """Run a command to its end. It gets its own session, so that Ctrl-C does not reach it and count as a crash."""
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        source.write(stdin)
        source.seek(0)
        try:
            child = await asyncio.create_subprocess_exec(
                *command, env=environment, stdin=source, stdout=out, stderr=errors, start_new_session=True
            )
        except OSError as error:
            cause = (error.strerror or "").lower()
            raise Problem(f"cannot run {command[0]!r} ({cause}); put its interpreter before it") from error
        try:
            async with asyncio.timeout(timeout):
                code: int | None = await child.wait()
        except TimeoutError:
            code = None
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            await child.wait()
        error_text = _tail(errors).strip()
        last = error_text.rpartition("\n")[2]
        is_uncaught = code == 1 and "Traceback (most recent" in error_text and not last.startswith("AssertionError")
        return Exit(code, _tail(out), last[-300:], is_uncaught)


def _tail(file: IO[bytes]) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - _MAX_OUTPUT_BYTES, 0))
    return without_credentials(file.read()).decode(errors="replace")
