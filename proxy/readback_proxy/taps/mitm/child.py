"""Starts mitmproxy and restarts it if it dies. Its output may quote a request, so only its reports are logged."""

import asyncio
import contextlib
import importlib.util
import json
import logging
import os
import shutil
import socket
import sys
import time
from pathlib import Path
from typing import Any

from readback_proxy.base.errors import Problem, install_advice

INSTALL = (
    install_advice("intercept")
    if sys.version_info >= (3, 12)
    else "on Python 3.11 it needs an environment of its own: run `pipx install mitmproxy`, so that mitmdump is on PATH"
)
ADDON = Path(__file__).with_name("addon.py")
START_TIMEOUT = 60
STOP_TIMEOUT = 5
MAX_PAUSE = 10
LOG_INTERVAL = 60  # seconds before the same report is logged again

_OPTIONS = {
    "server": "false",  # the addon serves the parent's socket
    "connection_strategy": "lazy",  # or it would call the real host first, to copy its certificate
    "upstream_cert": "false",
    # For HTTP/2 it closes its connection to the listener after each answer, which enforce mode takes for a hang-up.
    "http2": "false",
    "websocket": "false",
    "rawtcp": "false",
    "onboarding": "false",
}
_REPORTS = {
    b"refused": "interception refused a host that is not in intercept_allow",
    b"handshake": "an intercepted TLS handshake failed; the agent may not trust the CA",
    b"fault": "interception dropped a request that it could not route",
}

log = logging.getLogger("readback.intercept")


def command() -> list[str] | None:
    if importlib.util.find_spec("mitmproxy"):
        return [sys.executable, "-P", "-c", "from mitmproxy.tools.main import mitmdump; mitmdump()"]
    return [found] if (found := shutil.which("mitmdump")) else None


class Mitmproxy:
    """The parent owns the listening socket, so while mitmproxy restarts, callers wait and are not refused."""

    def __init__(self, program: list[str], listening: socket.socket, folder: Path, plan: dict[str, Any]) -> None:
        options = (f"--set={name}={value}" for name, value in (_OPTIONS | {"confdir": str(folder)}).items())
        self._command = [*program, "--quiet", "--scripts", str(ADDON), *options]
        self._socket = listening.fileno()
        self._environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("READBACK_") and not name.endswith("SSLKEYLOGFILE")
        } | {"READBACK_INTERCEPTION": json.dumps(plan | {"socket": self._socket})}
        self._quiet_until: dict[bytes, float] = {}
        self._running = contextlib.AsyncExitStack()

    async def start(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self._reports, self._child_stdin = await asyncio.open_connection(sock=ours)
            self._running.callback(self._child_stdin.close)
            try:
                self._process = await asyncio.create_subprocess_exec(
                    *self._command,
                    stdin=theirs.fileno(),
                    stdout=asyncio.subprocess.DEVNULL,
                    stderr=asyncio.subprocess.DEVNULL,
                    env=self._environment,
                    pass_fds=(self._socket,),
                    start_new_session=True,  # Ctrl-C must not end it before the requests in flight
                )
            except OSError as error:
                raise self._failure((error.strerror or "").lower()) from error
        self._running.push_async_callback(self._terminate)
        try:
            async with asyncio.timeout(START_TIMEOUT):
                while (word := await self._next_report()) != b"ready":
                    if not word:
                        raise self._failure(f"it exited with {await self._process.wait()}")
        except TimeoutError:
            raise self._failure(f"it was not ready in {START_TIMEOUT} s") from None
        log.debug("mitmproxy has started", extra={"pid": self._process.pid})

    async def keep_running(self) -> None:
        pause = 0.0
        while True:
            began = time.monotonic()
            while word := await self._next_report():
                self._log(word)
            await self.stop()
            log.error("mitmproxy has died, and is started again", extra={"status": self._process.returncode})
            pause = 0 if time.monotonic() - began > MAX_PAUSE else min(2 * pause + 0.1, MAX_PAUSE)
            while not await self._restart(pause):
                pause = min(2 * pause + 0.1, MAX_PAUSE)

    async def stop(self) -> None:
        await self._running.aclose()

    async def _restart(self, pause: float) -> bool:
        await asyncio.sleep(pause)
        try:
            await self.start()
        except (Problem, OSError) as problem:
            log.error("mitmproxy could not be started again", extra={"problem": str(problem)})
            await self.stop()
            return False
        return True

    async def _next_report(self) -> bytes:
        try:
            return (await self._reports.readline()).strip()
        except (OSError, ValueError):
            return b""

    async def _terminate(self) -> None:
        self._child_stdin.close()
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(STOP_TIMEOUT):
                    await self._process.wait()
        finally:
            if self._process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    self._process.kill()
                await self._process.wait()

    def _log(self, word: bytes) -> None:
        if word in _REPORTS and time.monotonic() >= self._quiet_until.get(word, 0):
            self._quiet_until[word] = time.monotonic() + LOG_INTERVAL
            log.warning(_REPORTS[word])

    def _failure(self, cause: str) -> Problem:
        fix = "check that `mitmdump --version` runs, and shows version 11 or 12"
        return Problem(f"intercept_listen: mitmproxy did not start from {self._command[0]} ({cause}); {fix}")
