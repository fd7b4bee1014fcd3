"""Stands between an MCP client and a stdio server, and submits the calls that write to the proxy.

Every line passes as it is, unless enforce mode corrects a result. With the proxy away, all passes unchecked.
"""

import asyncio
import contextlib
import os
import secrets
import signal
import sys
import threading
from collections.abc import Mapping, Sequence
from typing import Any

import aiohttp

from readback_proxy.base.errors import Problem
from readback_rules.conversation import mcp
from readback_rules.fhir import bodies
from readback_rules.fhir.bodies import dicts

TIMEOUT = 2.0  # seconds that the proxy may take, beyond its hold
_MAX_LINE_LENGTH = 2**30


async def wrap(command: Sequence[str], proxy: str, names: Mapping[str, str]) -> int:
    """Give the server's exit code."""
    try:
        pipe = asyncio.subprocess.PIPE
        server = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, limit=_MAX_LINE_LENGTH)
    except OSError as error:
        cause = (error.strerror or "").lower()
        raise Problem(f"COMMAND: cannot run {command[0]!r} ({cause}); write it as in -- python server.py") from error
    assert server.stdin is not None
    assert server.stdout is not None
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, _forward, server, number)
    async with aiohttp.ClientSession(headers={**names, "Mcp-Session-Id": secrets.token_hex(16)}) as http:
        wrapper = _Wrapper(http, f"{proxy.rstrip('/')}/_readback/mcp")
        asking = asyncio.create_task(wrapper.to_server(server.stdin))
        await wrapper.to_client(server.stdout)
        asking.cancel()
    code = await server.wait()
    return code if code >= 0 else 128 - code


class _Wrapper:
    def __init__(self, http: aiohttp.ClientSession, url: str) -> None:
        self._http, self._url = http, url
        self._tickets: dict[str, tuple[str, str, float]] = {}  # by a call's id: its tool, ticket and hold
        self._typed: set[str] = set()
        self._is_away = False

    async def to_server(self, server: asyncio.StreamWriter) -> None:
        """The proxy hears of a call first, so that the write which follows can be joined to it."""
        lines = _own_input()
        with contextlib.suppress(ConnectionError), contextlib.closing(server):
            while line := await lines.get():
                for message in dicts(await self._parsed(line) if b"tools" in line else None):
                    for call, _ in mcp.calls(message):
                        if (answer := await self._submit({"call": message}, 0)).get("ticket"):
                            self._tickets[call.id] = call.tool, answer["ticket"], answer["hold"]
                server.write(line)
                await server.drain()

    async def to_client(self, server: asyncio.StreamReader) -> None:
        async with asyncio.TaskGroup() as tasks:
            while line := await server.readline():
                content = await self._parsed(line) if self._tickets or b"outputSchema" in line else None
                self._typed |= mcp.typed_tools(content)
                answers = [
                    (one, result.call)
                    for one in dicts(content)
                    for result in mcp.results(one)
                    if result.call in self._tickets
                ]
                is_held = any(self._tickets[call][2] for _, call in answers)
                if answers:
                    tasks.create_task(
                        self._report(
                            line, content, [(one, call, self._tickets.pop(call)) for one, call in answers], is_held
                        )
                    )
                if not is_held:
                    _emit(line)

    async def _report(
        self, line: bytes, content: Any, answers: list[tuple[Any, str, tuple[str, str, float]]], is_held: bool
    ) -> None:
        for message, call, (tool, ticket, hold) in answers:
            answer = await self._submit({"ticket": ticket, "result": message, "is_held": is_held}, hold)
            if correction := answer.get("correction"):
                mcp.correct(content, call, correction[0], correction[1], is_typed=tool in self._typed)
                line = bodies.dump(content) + b"\n"
        if is_held:
            _emit(line)

    async def _parsed(self, line: bytes) -> Any:
        try:
            return bodies.load(line)
        except bodies.Unreadable as problem:
            if isinstance(problem, bodies.TooLarge):  # the proxy raises a finding for it
                await self._submit({"is_too_deep": True}, 0)
            return None

    async def _submit(self, content: dict[str, Any], hold: float) -> dict[str, Any]:
        timeout, headers = aiohttp.ClientTimeout(total=hold + TIMEOUT), {"Content-Type": "application/json"}
        try:
            async with self._http.post(
                self._url, data=bodies.dump(content), headers=headers, timeout=timeout, allow_redirects=False
            ) as answer:
                if answer.status != 413:  # then the proxy is there, and has raised a finding
                    answer.raise_for_status()
                said = next(iter(dicts(await answer.json(content_type=None))), {})
        except (aiohttp.ClientError, TimeoutError, ValueError):
            if not self._is_away:
                print("readback: the proxy does not answer at --proxy, so tool calls pass unchecked", file=sys.stderr)
            self._is_away = True
            return {}
        self._is_away = False
        return said


def _own_input() -> asyncio.Queue[bytes]:
    """On a thread, since standard input may be a file, or a pipe that must not be made non-blocking."""
    lines, loop = asyncio.Queue[bytes](16), asyncio.get_running_loop()

    def read() -> None:
        with contextlib.suppress(RuntimeError, OSError, asyncio.CancelledError), os.fdopen(os.dup(0), "rb") as given:
            for line in given:
                asyncio.run_coroutine_threadsafe(lines.put(line), loop).result()
            asyncio.run_coroutine_threadsafe(lines.put(b""), loop)

    threading.Thread(target=read, daemon=True).start()
    return lines


def _emit(line: bytes) -> None:
    with contextlib.suppress(BrokenPipeError):
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()


def _forward(server: asyncio.subprocess.Process, number: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        server.send_signal(number)
