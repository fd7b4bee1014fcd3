"""`readback mcp`: sits between an MCP client and a stdio server, and submits tool calls and results to the proxy.

Every line passes unchanged, unless enforce mode corrects a result. If the proxy is down, everything passes unchecked.
"""

import asyncio
import contextlib
import os
import secrets
import signal
import sys
import threading
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import aiohttp

from readback_proxy.base.errors import Problem
from readback_rules.conversation import mcp
from readback_rules.fhir import bodies
from readback_rules.fhir.bodies import dicts

TIMEOUT = 2.0  # seconds that the proxy may take, beyond its hold
_MAX_LINE_LENGTH = 2**30


async def wrap(command: Sequence[str], proxy: str, names: Mapping[str, str]) -> int:
    """Run the server until it ends, and return its exit code."""
    try:
        pipe = asyncio.subprocess.PIPE
        server = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, limit=_MAX_LINE_LENGTH)
    except OSError as error:
        cause = (error.strerror or "").lower()
        raise Problem(f"COMMAND: cannot run {command[0]!r} ({cause}); write it as in -- python server.py") from error
    assert server.stdin is not None
    assert server.stdout is not None
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, _forward_signal, server, number)
    async with aiohttp.ClientSession(headers={**names, "Mcp-Session-Id": secrets.token_hex(16)}) as http:
        wrapper = _Wrapper(http, f"{proxy.rstrip('/')}/_readback/mcp")
        requests = asyncio.create_task(wrapper.to_server(server.stdin))
        await wrapper.to_client(server.stdout)
        requests.cancel()
    code = await server.wait()
    return code if code >= 0 else 128 - code


class _Ticket(NamedTuple):
    """The proxy's receipt for a call, which is sent back with the call's result."""

    id: str
    hold: float  # seconds for which the proxy may hold the result
    call: str
    tool: str


class _Wrapper:
    def __init__(self, http: aiohttp.ClientSession, url: str) -> None:
        self._http, self._url = http, url
        self._tickets: dict[str, _Ticket] = {}  # by the call's id
        self._typed_tools: set[str] = set()  # the tools that declare an output schema
        self._is_proxy_down = False

    async def to_server(self, server: asyncio.StreamWriter) -> None:
        """Submit each call before the server gets it, so that the proxy can match the write that follows to it."""
        lines = _stdin_lines()
        with contextlib.suppress(ConnectionError), contextlib.closing(server):
            while line := await lines.get():
                for message in dicts(await self._parsed(line)):
                    if not mcp.is_known(message):
                        await self._submit({"is_unknown": True}, 0)
                    for request in mcp.requests(message):
                        if (answer := await self._submit({"call": message}, 0)).get("ticket"):
                            tool = request.call.tool if request.call else answer.get("tool", "")
                            self._tickets[request.id] = _Ticket(answer["ticket"], answer["hold"], request.id, tool)
                server.write(line)
                await server.drain()

    async def to_client(self, server: asyncio.StreamReader) -> None:
        """A result that enforce mode holds is passed on by a task of its own, so that it delays no other line."""
        async with asyncio.TaskGroup() as tasks:
            while line := await server.readline():
                content = await self._parsed(line) if self._tickets or b"outputSchema" in line else None
                self._typed_tools |= mcp.typed_tools(content)
                answered = [
                    (message, self._tickets.pop(named))
                    for named, message in mcp.answers(content)
                    if named in self._tickets
                ]
                is_held = any(ticket.hold for _, ticket in answered)
                if answered:
                    tasks.create_task(self._submit_results(line, content, answered, is_held))
                if not is_held:
                    _emit(line)

    async def _submit_results(
        self, line: bytes, content: Any, answered: list[tuple[Any, _Ticket]], is_held: bool
    ) -> None:
        for message, ticket in answered:
            answer = await self._submit({"ticket": ticket.id, "result": message, "is_held": is_held}, ticket.hold)
            if correction := answer.get("correction"):
                is_typed = ticket.tool in self._typed_tools
                mcp.correct(content, ticket.call, correction[0], correction[1], is_typed=is_typed)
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
                if answer.status != 413:  # a 413 means that the proxy is up, and has raised a finding
                    answer.raise_for_status()
                said = next(iter(dicts(await answer.json(content_type=None))), {})
        except (aiohttp.ClientError, TimeoutError, ValueError):
            if not self._is_proxy_down:
                print("readback: the proxy does not answer at --proxy, so tool calls pass unchecked", file=sys.stderr)
            self._is_proxy_down = True
            return {}
        self._is_proxy_down = False
        return said


def _stdin_lines() -> asyncio.Queue[bytes]:
    """Read on a thread, since standard input may be a file, or a pipe that must not be made non-blocking."""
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


def _forward_signal(server: asyncio.subprocess.Process, number: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        server.send_signal(number)
