"""The model tap. In observe mode a request is read while the model works on it."""

import asyncio
import time

from aiohttp import web
from multidict import CIMultiDict

from readback_proxy.relay.naming import Names
from readback_proxy.relay.responses import Response
from readback_proxy.replay.decisions import Decisions, Turn
from readback_proxy.runs.intake import Intake
from readback_proxy.runs.run import Run, Watched
from readback_proxy.taps.passage import Tap, Watcher, content_of, guarded
from readback_rules.conversation import dialects
from readback_rules.conversation.dialects import Dialect, Listener
from readback_rules.conversation.messages import Answer, Question, Result
from readback_rules.fhir.bodies import Unreadable, dump

_HEAD_START = 0.05  # seconds in which a quick model's first token has the loop to itself


class ModelTap(Tap):
    name = "model"
    decisions: Decisions | None = None

    def watcher(self, intake: Intake, request: web.BaseRequest, path: str, names: Names) -> Watcher:
        if request.method == "POST" and (dialect := dialects.of_path(path)):
            return _Turn(intake, request, names, dialect, self._live.mode == "enforce", self.decisions)
        unknown = Watcher()
        is_harmless = request.method != "POST" or path.endswith(
            ("/embeddings", "/count_tokens", "/input_tokens", "/moderations")
        )
        unknown.reading = "other" if is_harmless else "not_understood"
        return unknown


class _Turn(Watcher):
    def __init__(
        self,
        intake: Intake,
        request: web.BaseRequest,
        names: Names,
        dialect: Dialect,
        enforces: bool,
        decisions: Decisions | None,
    ) -> None:
        self.reading = "not_understood"
        self._intake, self._request, self._names, self._dialect = intake, request, names, dialect
        self._enforces, self._decisions = enforces, decisions
        self._sent: tuple[str, CIMultiDict[str], bytes] | None = None
        self._content: object = None
        self._answer: Answer | None = None
        self._since = time.time()
        self._body: bytes | None = None  # until it is read
        self._timer: asyncio.Handle | None = None
        self._asked: tuple[Run, Question] | None = None
        self._listener: Listener | None = None

    async def request(self, body: bytes) -> bytes:
        if not self._enforces:
            self._body, self._timer = body, asyncio.get_running_loop().call_later(_HEAD_START, self._catch_up)
            return body
        content = content_of(self._request, body)
        found = self._read(content)
        await self._intake.hold(watched for watched, _ in found)
        # The agent's history keeps the false result, so the correction is made anew in each request.
        corrected = [
            (watched.correction, result)
            for watched, result in found
            if watched.correction and watched.correction.words not in result.text
        ]
        for correction, result in corrected:
            if result.replace:
                result.replace(*correction)
        return dump(content) if corrected else body

    def sending(self, target: str, headers: CIMultiDict[str], body: bytes) -> None:
        self._sent = target, headers, body

    def head(self, answer: Response) -> None:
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

    def _catch_up(self) -> None:
        body, self._body = self._body, None
        if self._timer:
            self._timer.cancel()
        if body is not None:
            with guarded(self):
                self._read(content_of(self._request, body))

    def _read(self, content: object) -> list[tuple[Watched, Result]]:
        if (question := dialects.question(self._dialect, content)) is None:
            raise Unreadable("is no request to a model")
        run, found = self._intake.asked(self._names, question, self._since, self._enforces)
        run.in_flight += 1
        self._asked, self._content = (run, question), content
        return found
