"""The model tap. Unless a request may need a correction, it is read while the model works on it."""

import asyncio
import contextlib
import time
from collections.abc import Container
from typing import NamedTuple

from aiohttp import web
from multidict import CIMultiDict

from readback_proxy.base.offload import offload, size_of
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.net.run_names import Names
from readback_proxy.net.upstream_connection import Response
from readback_proxy.replay.decisions import Decisions, Turn
from readback_proxy.runs import corrections
from readback_proxy.runs.intake import Intake
from readback_proxy.runs.run import Run, Watched
from readback_proxy.taps.tap import OnRequest, Tap, Watcher, content_of, guarded
from readback_rules.conversation import limits, threads
from readback_rules.conversation.messages import Answer, Question, load
from readback_rules.conversation.providers import registry
from readback_rules.conversation.providers.registry import Dialect, Listener
from readback_rules.conversation.threads import Pair
from readback_rules.conversation.unread import Unread
from readback_rules.fhir.bodies import Unreadable, bounded, decompress, dump

_HEAD_START = 0.05  # seconds in which a quick model's first token has the loop to itself
_OF_A_HISTORY = ("count_tokens", "input_tokens", "compact")  # these take a conversation, and are no turn of it


class ModelTap(Tap):
    name = "model"

    def __init__(
        self, config: RuntimeConfig, intake: Intake | None, decisions: Decisions | None, on_request: OnRequest
    ) -> None:
        super().__init__(config, intake, on_request)
        self._decisions = decisions

    def watcher(self, intake: Intake, request: web.BaseRequest, path: str, names: Names, reads: bool) -> Watcher:
        if request.method == "POST" and (dialect := registry.of_path(path)):
            decisions = self._decisions if reads else None
            return _Turn(intake, request, names, dialect, reads, reads and self._config.mode == "enforce", decisions)
        parent, _, last = path.rpartition("/")
        if request.method == "POST" and last in _OF_A_HISTORY and (dialect := registry.of_path(parent)):
            return _History(intake, request, names, dialect)
        unknown = Watcher()
        is_harmless = request.method != "POST" or path.endswith(("/embeddings", "/moderations"))
        unknown.reading = "other" if is_harmless or not reads else "not_understood"
        return unknown

    def take_names_off(self, headers: CIMultiDict[str]) -> None:
        """Those in baggage too. The MCP tap leaves them, since its server may pass them on to the FHIR listener."""
        super().take_names_off(headers)
        members = ",".join(headers.popall("baggage", ())).split(",")
        if others := ",".join(member for member in members if not member.strip().startswith("readback.")):
            headers["baggage"] = others


class _Parsed(NamedTuple):
    plain: bytes
    content: object
    question: Question
    pairs: dict[str, Pair]  # by mark


class _History(Watcher):
    """A request that holds a conversation. It gets that conversation's corrections, and nothing is recorded."""

    def __init__(self, intake: Intake, request: web.BaseRequest, names: Names, dialect: Dialect) -> None:
        self._intake, self._request, self._names, self._dialect = intake, request, names, dialect

    async def request(self, body: bytes) -> bytes:
        with contextlib.suppress(Unreadable):
            if self._intake.corrections.exist:
                parsed = await self._parse(body)
                if corrections.replace(parsed.pairs, await self._intake.corrections.find(parsed.pairs)):
                    return dump(parsed.content)
        return body

    async def _parse(self, body: bytes) -> _Parsed:
        """Also beyond `limits`, since a conversation that outgrows them must keep its corrections."""
        encoding, media_type = (self._request.headers.get(name, "") for name in ("Content-Encoding", "Content-Type"))

        def parse() -> _Parsed:
            content = load(plain := bounded(decompress(body, encoding)), media_type)
            question = _understood(registry.question_of_any_size(self._dialect, content))
            return _Parsed(plain, content, question, self._marked(question))

        return await offload(size_of(body, encoding), parse)

    def _marked(self, question: Question) -> dict[str, Pair]:
        return threads.marked(question, (self._names.is_named and self._names.run) or "")


class _Turn(_History):
    def __init__(
        self,
        intake: Intake,
        request: web.BaseRequest,
        names: Names,
        dialect: Dialect,
        reads: bool,
        enforces: bool,
        decisions: Decisions | None,
    ) -> None:
        super().__init__(intake, request, names, dialect)
        self.reading = "not_understood" if reads else "other"
        self._reads, self._enforces, self._decisions = reads, enforces, decisions
        self._sent: tuple[str, CIMultiDict[str], bytes] | None = None
        self._content: object = None
        self._answer: Answer | None = None
        self._since = time.time()
        self._body: bytes | None = None  # until it is read
        self._timer: asyncio.Handle | None = None
        self._asked: tuple[Run, Question] | None = None
        self._listener: Listener | None = None

    async def request(self, body: bytes) -> bytes:
        if not self._reads:
            self._intake.note_unread_request()
        if not (self._enforces or self._intake.corrections.exist):
            if self._reads:
                self._body, self._timer = body, asyncio.get_running_loop().call_later(_HEAD_START, self._catch_up)
            return body
        with contextlib.nullcontext() if self._reads else contextlib.suppress(Unreadable, RecursionError):
            return await self._corrected(body)
        return body

    async def _corrected(self, body: bytes) -> bytes:
        parsed, calls = await self._parse(body), dict[str, Watched]()
        earlier = await self._intake.corrections.find(parsed.pairs)
        if self._reads:
            with guarded(self):
                limits.checked(parsed.plain)
                limits.check_messages(parsed.question.messages)
                limits.check_calls(parsed.question.messages)
                calls = self._read(parsed.content, parsed.question, parsed.pairs, earlier)
            await self._intake.hold(calls.values())
        return dump(parsed.content) if await self._intake.corrections.apply(parsed.pairs, earlier, calls) else body

    def sending(self, target: str, headers: CIMultiDict[str], body: bytes) -> None:
        self._sent = target, headers, body

    def head(self, answer: Response) -> None:
        if not self._reads:
            return
        if answer.status != 200:
            self.reading = "failed"
            return
        encoding = answer.headers.get("Content-Encoding", "").replace("identity", "")
        self._listener = Listener(self._dialect, answer.content_type == "text/event-stream", encoding)

    async def chunk(self, data: bytes, is_last: bool) -> bytes:
        if self._listener and (answer := self._listener.feed(data) or (self._listener.end() if is_last else None)):
            self._catch_up()
            if self._asked:
                self._intake.answered(*self._asked, answer, self._since)
                self.reading, self._answer = "understood", answer
        return data

    def close(self) -> None:
        self._catch_up()
        if self._asked:
            run = self._asked[0]
            run.in_flight -= 1
            if self._decisions and self._sent and self._answer:  # now that the agent has its answer
                names = run.names._replace(run=run.name)
                self._decisions.offer(Turn(self._dialect, *self._sent, self._answer, run.id, names), self._content)

    def left_unread(self, why: str) -> None:
        of = self._asked[0] if self._asked else self._names
        self._intake.unread(of, Unread("an exchange with the model", why), "model")

    def _catch_up(self) -> None:
        body, self._body = self._body, None
        if self._timer:
            self._timer.cancel()
        if body is not None:
            with guarded(self):
                content = content_of(self._request, body)
                question = _understood(registry.question(self._dialect, content))
                self._read(content, question, self._marked(question), ())

    def _read(
        self, content: object, question: Question, pairs: dict[str, Pair], corrected: Container[str]
    ) -> dict[str, Watched]:
        run, found = self._intake.asked(self._names, question, pairs, self._since, self._enforces, corrected)
        run.in_flight += 1
        self._asked, self._content = (run, question), content
        return found


def _understood(question: Question | None) -> Question:
    if question is None:
        raise Unreadable("is no request to a model")
    return question
