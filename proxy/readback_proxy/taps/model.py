"""The model tap. Unless a request may need a correction, it is forwarded first and read while the model works."""

import asyncio
import contextlib
import time
from collections.abc import Container
from typing import NamedTuple

from aiohttp import web
from multidict import CIMultiDict

from readback_proxy.base.offload import offload, size_of
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.credentials.own import NoCredential
from readback_proxy.net.model_access import ModelAccess, Sign, for_another_request
from readback_proxy.net.run_names import RunNames
from readback_proxy.net.upstream_connection import Response
from readback_proxy.replay.decisions import DecisionReplayer, Turn
from readback_proxy.runs import corrections
from readback_proxy.runs.intake import Intake
from readback_proxy.runs.run import Run, TrackedCall
from readback_proxy.taps.signatures import VOID, Signatures, covered
from readback_proxy.taps.tap import ConversationTap, Inspector, OnRequest, Refused, parse_body, tolerating_errors
from readback_rules.conversation import limits, threads
from readback_rules.conversation.messages import Answer, Question, load
from readback_rules.conversation.providers import registry
from readback_rules.conversation.providers.dialect import Dialect
from readback_rules.conversation.providers.listener import Listener
from readback_rules.conversation.threads import Pair
from readback_rules.conversation.unread import Unread
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.bodies import Unreadable, bounded, decompress, dump

_READ_DELAY = 0.05  # seconds before a forwarded request is parsed, so that parsing does not delay a fast first token
_HISTORY_ENDPOINTS = ("count_tokens", "input_tokens", "compact")  # these take a conversation, but do not continue it


class ModelTap(ConversationTap):
    name = "model"

    def __init__(
        self, config: RuntimeConfig, intake: Intake | None, decisions: DecisionReplayer | None, on_request: OnRequest
    ) -> None:
        super().__init__(config, intake, on_request)
        self._decisions, settings = decisions, config.settings
        self._signatures = Signatures(settings)
        self._claims_origin = Base(settings.model_upstream).origin if settings.claims_by_agent_model else ""

    def inspector(
        self, intake: Intake, request: web.BaseRequest, path: str, names: RunNames, records: bool
    ) -> Inspector:
        if request.method != "POST":
            return Inspector()
        fate = self._signatures.fate(request)
        if dialect := registry.of_path(path):
            enforces = records and self._config.mode == "enforce"
            if enforces and fate == "kept":
                self._signatures.warn_of_no_corrections()
            sign = self._signatures.own.sign if self._signatures.own and fate == "renewed" else None
            uses = _Uses(self._decisions, "" if fate == "kept" else self._claims_origin, sign, fate != "kept")
            return _TurnInspector(intake, request, names, dialect, records, enforces, uses)
        parent, _, last = path.rpartition("/")
        if last in _HISTORY_ENDPOINTS and (dialect := registry.of_path(parent)):
            return Inspector() if fate == "kept" else _HistoryInspector(intake, request, names, dialect)
        unknown = Inspector()
        if records and not path.endswith(("/embeddings", "/moderations")):
            unknown.reading = "not_understood"
        return unknown

    async def prepare(self, request: web.BaseRequest, target: str, headers: CIMultiDict[str], body: bytes) -> None:
        fate = self._signatures.fate(request)
        signed = [item for item in headers.items() if item[0].lower() in covered(request)] if fate == "kept" else []
        self.strip_run_names(headers)
        headers.update(signed)
        if fate == "renewed" and self._signatures.own:
            try:
                await self._signatures.own.sign(request.method, target, headers, body)
            except NoCredential as why:
                raise Refused(f"Readback cannot sign the request, which was not sent: {why}; {why.fix}.") from why

    def check_answer(self, request: web.BaseRequest, answer: Response) -> None:
        if answer.status == 403 and self._signatures.fate(request) == "void":
            answer.release()
            raise Refused(VOID)

    def strip_run_names(self, headers: CIMultiDict[str]) -> None:
        """Strip them from `baggage` too. The MCP tap keeps those, since its server may pass them to the FHIR proxy."""
        super().strip_run_names(headers)
        members = ",".join(headers.popall("baggage", ())).split(",")
        if others := ",".join(member for member in members if not member.strip().startswith("readback.")):
            headers["baggage"] = others


class _Uses(NamedTuple):
    """What may be done with a request besides reading it."""

    decisions: DecisionReplayer | None
    claims_origin: str  # where the model is also asked to read the run's claims, if it is
    sign: Sign | None
    may_change: bool


class _Parsed(NamedTuple):
    plain: bytes
    content: object
    question: Question
    pairs: dict[str, Pair]  # each tool call with its result, by its mark (see `threads.marked`)


class _HistoryInspector(Inspector):
    """Applies earlier corrections to a request that holds a conversation, and records nothing."""

    def __init__(self, intake: Intake, request: web.BaseRequest, names: RunNames, dialect: Dialect) -> None:
        self._intake, self._request, self._names, self._dialect = intake, request, names, dialect

    async def on_request(self, body: bytes) -> bytes:
        with contextlib.suppress(Unreadable):
            if self._intake.corrections.exist:
                parsed = await self._parse(body)
                if corrections.replace(parsed.pairs, await self._intake.corrections.find(parsed.pairs)):
                    return dump(parsed.content)
        return body

    async def _parse(self, body: bytes) -> _Parsed:
        """Parse even a body over `limits`, since a conversation that outgrows them must keep its corrections."""
        encoding, media_type = (self._request.headers.get(name, "") for name in ("Content-Encoding", "Content-Type"))

        def parse() -> _Parsed:
            plain = bounded(decompress(body, encoding))
            content = load(plain, media_type)
            question = _require_question(registry.question_of_any_size(self._dialect, content))
            return _Parsed(plain, content, question, self._pairs(question))

        return await offload(size_of(body, encoding), parse)

    def _pairs(self, question: Question) -> dict[str, Pair]:
        return threads.marked(question, (self._names.is_named and self._names.run) or "")


class _TurnInspector(_HistoryInspector):
    """Records one request to the model and its answer, and corrects false tool results in enforce mode."""

    def __init__(
        self,
        intake: Intake,
        request: web.BaseRequest,
        names: RunNames,
        dialect: Dialect,
        records: bool,
        enforces: bool,
        uses: _Uses,
    ) -> None:
        super().__init__(intake, request, names, dialect)
        self.reading = "not_understood" if records else "other"
        self._records, self._enforces, self._uses = records, enforces and uses.may_change, uses
        self._sent: tuple[str, CIMultiDict[str], bytes] | None = None
        self._content: object = None
        self._answer: Answer | None = None
        self._since = time.time()
        self._deferred_body: bytes | None = None
        self._timer: asyncio.Handle | None = None
        self._asked: tuple[Run, Question] | None = None
        self._listener: Listener | None = None

    async def on_request(self, body: bytes) -> bytes:
        if not self._records:
            self._intake.note_unread_request()
        if not (self._enforces or (self._uses.may_change and self._intake.corrections.exist)):
            if self._records:
                self._deferred_body = body
                self._timer = asyncio.get_running_loop().call_later(_READ_DELAY, self._read_deferred)
            return body
        try:
            return await self._read_and_correct(body)
        except (Unreadable, RecursionError):
            if self._records:
                raise
            return body

    async def _read_and_correct(self, body: bytes) -> bytes:
        parsed, calls = await self._parse(body), dict[str, TrackedCall]()
        earlier = await self._intake.corrections.find(parsed.pairs)
        if self._records:
            with tolerating_errors(self):
                limits.checked(parsed.plain)
                limits.check_messages(parsed.question.messages)
                limits.check_calls(parsed.question.messages)
                calls = self._record_question(parsed.content, parsed.question, parsed.pairs, earlier)
            await self._intake.hold(calls.values())
        return dump(parsed.content) if await self._intake.corrections.apply(parsed.pairs, earlier, calls) else body

    def on_send(self, target: str, headers: CIMultiDict[str], body: bytes) -> None:
        self._sent = target, headers, body

    def on_head(self, answer: Response) -> None:
        if not self._records:
            return
        if answer.status != 200:
            self.reading = "failed"
            return
        encoding = answer.headers.get("Content-Encoding", "").replace("identity", "")
        self._listener = Listener(self._dialect, answer.content_type, encoding)

    async def on_chunk(self, data: bytes, is_last: bool) -> bytes:
        if self._listener is None:
            return data
        if answer := self._listener.feed(data) or (self._listener.end() if is_last else None):
            self._read_deferred()
            if self._asked:
                self._keep_access(self._asked[0])
                self._intake.on_model_answer(*self._asked, answer, self._since)
                self.reading, self._answer = "understood", answer
        return data

    def _keep_access(self, run: Run) -> None:
        if self._uses.claims_origin and self._sent and isinstance(self._content, dict):
            url, headers = self._uses.claims_origin + self._sent[0], for_another_request(self._sent[1])
            asked = {name: self._content[name] for name in ("model", "anthropic_version") if name in self._content}
            run.model_access = ModelAccess(self._dialect, asked, url, headers, self._uses.sign)

    def close(self) -> None:
        self._read_deferred()
        if self._asked:
            run = self._asked[0]
            run.in_flight -= 1
            if self._uses.decisions and self._sent and self._answer:  # only now, so that no replay delays the agent
                names = run.names._replace(run=run.name)
                turn = Turn(self._dialect, *self._sent, self._answer, run.id, names, self._uses.sign)
                self._uses.decisions.offer(turn, self._content)

    def report_unread(self, why: str) -> None:
        run = self._asked[0] if self._asked else self._names
        self._intake.report_unread(run, Unread("an exchange with the model", why), "model")

    def _read_deferred(self) -> None:
        body, self._deferred_body = self._deferred_body, None
        if self._timer:
            self._timer.cancel()
        if body is not None:
            with tolerating_errors(self):
                content = parse_body(self._request, body)
                question = _require_question(registry.question(self._dialect, content))
                self._record_question(content, question, self._pairs(question), ())

    def _record_question(
        self, content: object, question: Question, pairs: dict[str, Pair], corrected: Container[str]
    ) -> dict[str, TrackedCall]:
        question.model = question.model or registry.model_in(self._request.raw_path.partition("?")[0])
        run, found = self._intake.on_model_request(self._names, question, pairs, self._since, self._enforces, corrected)
        run.in_flight += 1
        self._asked, self._content = (run, question), content
        return found


def _require_question(question: Question | None) -> Question:
    if question is None:
        raise Unreadable("is no request to a model")
    return question
