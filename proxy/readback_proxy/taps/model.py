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
from readback_proxy.taps.tap import (
    ConversationTap,
    Inspector,
    OnRequest,
    Reading,
    Refused,
    parse_body,
    tolerating_errors,
)
from readback_rules.conversation import limits, threads
from readback_rules.conversation.messages import Answer, Message, Question, load
from readback_rules.conversation.providers import housekeeping, openai_responses, registry
from readback_rules.conversation.providers.dialect import Dialect
from readback_rules.conversation.providers.listener import Listener
from readback_rules.conversation.threads import Pair
from readback_rules.conversation.unread import Unread
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.bodies import Unreadable, bounded, decompress, dicts, dig, dump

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
        if records and (run := intake.runs.owed(openai_responses.fetched_by(path) or "")):
            return _FetchInspector(intake, run) if request.method in ("GET", "POST") else Inspector()
        if request.method != "POST":
            return Inspector()
        fate = self._signatures.fate(request)
        dialect = None if housekeeping.is_of_no_chat_model(path) else registry.of_path(path)
        if dialect or openai_responses.added_to_by(path) is not None:
            enforces = records and self._config.mode == "enforce"
            if enforces and fate == "kept":
                self._signatures.warn_of_no_corrections()
            sign = self._signatures.own.sign if self._signatures.own and fate == "renewed" else None
            uses = _Uses(self._decisions, "" if fate == "kept" else self._claims_origin, sign, fate != "kept")
            kind = _TurnInspector if dialect else _ItemsInspector
            return kind(intake, request, names, dialect or openai_responses.ITEMS, records, enforces, uses)
        parent, _, last = path.rpartition("/")
        if last in _HISTORY_ENDPOINTS and (dialect := registry.of_path(parent)):
            return Inspector() if fate == "kept" else _HistoryInspector(intake, request, names, dialect)
        return Inspector() if housekeeping.is_housekeeping(path) or not records else _UnknownInspector(intake, names)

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


class _UnknownInspector(Inspector):
    """For an endpoint that may hold a conversation. If it refuses the request, there was none."""

    reading: Reading = "failed"
    why_unread = "its endpoint is not one that Readback knows"

    def __init__(self, intake: Intake, names: RunNames) -> None:
        self._intake, self._names = intake, names

    def on_head(self, answer: Response) -> None:
        if answer.status < 300:
            self.reading = "not_understood"
            self.report_unread(self.why_unread)

    def report_unread(self, why: str) -> None:
        self._intake.report_unread(self._names, Unread("an exchange with the model", why), "model")


class _FetchInspector(Inspector):
    """Reads a request that fetches, resumes or cancels a run's background answer."""

    reading = "failed"

    def __init__(self, intake: Intake, run: Run) -> None:
        self._intake, self._run = intake, run
        self._listener: Listener | None = None
        intake.runs.touch(run)

    def on_head(self, answer: Response) -> None:
        if answer.status == 200:
            self._listener = _listener(openai_responses.DIALECT, answer)

    async def on_chunk(self, data: bytes, is_last: bool) -> bytes:
        if self._listener and (answer := self._listener.feed(data) or (self._listener.end() if is_last else None)):
            self._intake.on_owed_answer(self._run, answer)
            _count(self, [answer.message])
        return data

    def close(self) -> None:
        """The answer is still owed, and is reported if no later request brings it."""
        self.why_unread = ""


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
        self._may_be_background = self._is_owed = False

    async def on_request(self, body: bytes) -> bytes:
        self._may_be_background = self._dialect is registry.RESPONSES and b'"background"' in body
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
        self._listener = _listener(self._dialect, answer)

    async def on_chunk(self, data: bytes, is_last: bool) -> bytes:
        if self._listener is None:
            return data
        answer = self._listener.feed(data) or (self._listener.end() if is_last else None)
        if answer or self._may_be_background:
            self._read_deferred()
        if self._asked and answer:
            self._take_answer(*self._asked, answer)
        elif self._asked and self._asked[1].is_background and not self._is_owed:
            # The agent may hang up as soon as it has the id, and fetch the rest.
            self._take_answer(*self._asked, Answer(Message("assistant"), self._listener.so_far().id, is_pending=True))
        return data

    def _take_answer(self, run: Run, question: Question, answer: Answer) -> None:
        is_to_come = answer.is_pending and (question.is_background or not (answer.message.text or answer.message.calls))
        if is_to_come and not answer.id:
            return
        self._keep_access(run)
        if self._is_owed:
            self._intake.on_owed_answer(run, answer)
        elif is_to_come:
            self._intake.owe_answer(run, question, answer.id, self._since)
        else:
            self._intake.on_model_answer(run, question, answer, self._since)
        self._is_owed, self._answer = self._is_owed or is_to_come, None if is_to_come else answer
        _count(self, [*question.messages, answer.message])

    def _keep_access(self, run: Run) -> None:
        if self._uses.claims_origin and self._sent and isinstance(self._content, dict):
            url, headers = self._uses.claims_origin + self._sent[0], for_another_request(self._sent[1])
            asked = {name: self._content[name] for name in ("model", "anthropic_version") if name in self._content}
            run.model_access = ModelAccess(self._dialect, asked, url, headers, self._uses.sign)

    def close(self) -> None:
        self._read_deferred()
        with tolerating_errors(self):
            if self._asked and self._listener and (answer := self._listener.break_off()):
                self._take_answer(*self._asked, answer)
        if self._records and not (self._answer or self._is_owed):
            heard = self._listener
            is_unread = heard is not None and (heard.is_lost or not (self._asked or heard.has_failed))
            self.reading = "not_understood" if is_unread else "failed"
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


class _ItemsInspector(_TurnInspector):
    """Reads items that are added to a conversation which the provider keeps. They may be tool results."""

    async def on_request(self, body: bytes) -> bytes:
        content = parse_body(self._request, body) if body.strip() else None
        if dicts(dig(content, "items")) or dig(content, "inputs"):  # with `inputs`, Mistral's model answers here
            return await super().on_request(body)
        self._records, self.reading = False, "other"
        return body

    def _pairs(self, question: Question) -> dict[str, Pair]:
        question.follows = openai_responses.added_to_by(self._request.path) or ""
        return super()._pairs(question)

    def _take_answer(self, run: Run, question: Question, answer: Answer) -> None:
        self._intake.runs.link(run, filter(None, [question.follows or answer.id]))
        self._answer, self._uses = answer, self._uses._replace(decisions=None)
        _count(self, question.messages)


def _listener(dialect: Dialect, answer: Response) -> Listener:
    return Listener(dialect, answer.content_type, answer.headers.get("Content-Encoding", "").replace("identity", ""))


def _count(inspector: Inspector, taken_in: list[Message]) -> None:
    """The intake has reported whatever these messages left unread."""
    inspector.reading = "not_understood" if any(message.unread for message in taken_in) else "understood"
    inspector.why_unread = ""


def _require_question(question: Question | None) -> Question:
    if question is None:
        raise Unreadable("is no request to a model")
    return question
