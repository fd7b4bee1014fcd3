"""Routes to which an agent submits what no tap can see: transcripts, and MCP calls over stdio.

The agent can reach them, so they never reveal anything from the ledger.
"""

import asyncio
import contextlib
import secrets
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from aiohttp import web

from readback_proxy.base import overload
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.credentials.credential import Credential
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.net import headers as header_rules
from readback_proxy.net import incoming, run_names
from readback_proxy.net.delivery import ERROR_FOR_FAILURE, error_response
from readback_proxy.net.run_names import RunNames
from readback_proxy.runs.intake import Intake
from readback_proxy.taps.mcp_calls import SESSION, McpCalls
from readback_proxy.taps.tap import OnRequest, parse_body
from readback_rules.conversation import limits, mcp
from readback_rules.conversation.messages import Message, words
from readback_rules.conversation.providers import transcripts
from readback_rules.conversation.unread import UNKNOWN_FORM, Unread, Whole
from readback_rules.events import Through
from readback_rules.fhir.addresses import split_origin
from readback_rules.fhir.bodies import TOO_DEEP, TooLarge, Unreadable, dicts, dig, dump, text

_TIMEOUT = 10.0  # seconds to wait for a transcript's claims to reach the ledger, before answering
_WHAT_WAS_SENT: dict[Through, Whole] = {"transcript": "a transcript", "mcp": "an MCP message"}

Route = Callable[[web.BaseRequest, RunNames, Any], Awaitable[web.Response]]


class Submissions:
    def __init__(self, config: RuntimeConfig, ledger: Ledger, intake: Intake, on_request: OnRequest) -> None:
        self._config, self._ledger, self._intake, self._on_request = config, ledger, intake, on_request
        self._calls = McpCalls(intake)

    def routes(self) -> dict[str, incoming.Handler]:
        return {
            "/_readback/transcripts": partial(self._handle, "transcript", self._transcript),
            "/_readback/mcp": partial(self._handle, "mcp", self._mcp),
        }

    async def _handle(self, tap: Through, route: Route, request: web.BaseRequest) -> web.Response:
        settings = self._config.settings
        if request.method != "POST":
            return error_response(405, "not-supported", "This route takes POST only.")
        body, failure = await incoming.read_body(request, settings.max_body_mib * 2**20, settings.upstream_timeout)
        if failure and failure != "too_large":
            return error_response(*ERROR_FOR_FAILURE[failure])
        if self._config.mode == "passthrough":
            return _reply(202, {"checked": False})
        prefix = run_names.split_prefix(split_origin(request.raw_path)[1])[0]
        names = run_names.names_of(request.headers, prefix, self._config.agents)
        await self._intake.runs.is_resumed.wait()
        try:
            if failure:
                raise TooLarge(f"is larger than {settings.max_body_mib} MiB")
            answer = await route(request, names, parse_body(request, body))
        except (TooLarge, RecursionError) as problem:
            why = problem if isinstance(problem, TooLarge) else TOO_DEEP
            overload.count("conversation_size")
            self._intake.report_unread(names, Unread(_WHAT_WAS_SENT[tap], f"it {why}"), tap)
            answer = error_response(413, "too-long", f"The body {why}, which is more than Readback reads.")
        except Unreadable as problem:
            self._intake.report_unread(names, Unread(_WHAT_WAS_SENT[tap], UNKNOWN_FORM), tap)
            answer = error_response(400, "invalid", f"The body {problem}.")
        self._on_request(tap, "understood" if answer.status < 400 else "not_understood")
        return answer

    async def _transcript(self, request: web.BaseRequest, names: RunNames, content: Any) -> web.Response:
        if not names.run:
            return error_response(
                400, "required", "A transcript must name its run. Send the same X-Readback-Run as its writes."
            )
        if self._intake.is_overloaded:
            overload.count("waiting_runs")
            return error_response(
                503, "throttled", "Too many runs wait to be checked. Send the transcript again later."
            )
        listed = content if isinstance(content, list) else dig(content, "messages") or dig(content, "contents")
        limits.check_messages(dicts(listed))
        if not isinstance(listed, list) or not (messages := transcripts.read(listed)):
            raise Unreadable('holds no messages; send {"messages": [{"role": ..., "content": ...}]}')
        limits.check_calls(messages)
        if isinstance(content, dict) and (prompt := words(content.get("system"))):
            messages.insert(0, Message("system", prompt))
        credential = Credential.of_caller(header_rules.for_upstream(request.headers), request.raw_path)
        run = self._intake.on_transcript(
            names, messages, text(content, "model") or "", credential, self._config.settings.server
        )
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_TIMEOUT if (run.texts or run.undecided) and self._ledger.healthy else 0):
                await run.is_recorded.wait()
        if not await self._ledger.durable():
            return error_response(
                503, "transient", "Readback cannot write its ledger. Send the transcript again later."
            )
        if run.texts:
            return error_response(
                503, "transient", "Readback has not read its claims yet. Send the transcript again later."
            )
        return _reply(202, {"run": run.name, "id": run.id})

    async def _mcp(self, request: web.BaseRequest, names: RunNames, content: Any) -> web.Response:
        """Serve `readback mcp`, which submits a call and gets a ticket, and later submits the result with it."""
        holds = self._config.mode == "enforce"
        if dig(content, "is_too_deep") is True:
            raise TooLarge(TOO_DEEP)
        if dig(content, "is_unknown") is True:
            self._intake.report_unread(names, Unread("an MCP message", UNKNOWN_FORM), "mcp")
            return _reply(200, {})
        for asked in mcp.requests(dig(content, "call"))[:1]:
            pending = self._calls.on_request(names, request.headers.get(SESSION, ""), asked, self._config.agents)
            if pending is None:
                return _reply(200, {"ticket": None})
            ticket = secrets.token_hex(16)
            self._calls.unanswered[ticket] = pending
            tool = pending.tracked.step.tool.rpartition("__")[2]
            return _reply(200, {"ticket": ticket, "hold": self._config.hold if holds else 0, "tool": tool})
        for _, answer in mcp.answers(dig(content, "result"))[:1]:
            if (pending := self._calls.unanswered.pop(text(content, "ticket") or "", None)) is None:
                return error_response(404, "not-found", "No call waits under this ticket.")
            reply = self._calls.on_answer(pending, answer, holds and dig(content, "is_held") is True)
            await self._intake.hold([pending.tracked])
            return _reply(200, {"correction": pending.tracked.correction if reply.result else None})
        raise Unreadable("holds neither a call nor a result")


def _reply(status: int, content: dict[str, Any]) -> web.Response:
    return web.Response(status=status, body=dump(content) + b"\n", content_type="application/json")
