"""Sends a sample of the agent's model requests again, and compares the orders in the answers. None is carried out.

Overload policy: past `CAPACITY` waiting turns or `MAX_HELD` bytes, or when the hour's tokens are spent, a sampled turn
is counted and not replayed. The agent never waits.
"""

import asyncio
import logging
import random
import re
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from multidict import CIMultiDict

from readback_proxy.base.background import BackgroundTasks
from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_token
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.credentials.aws import is_signed, unsign
from readback_proxy.credentials.own import NoCredential
from readback_proxy.ledger.storage.chain import new_id
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.net.model_access import Sign, for_another_request
from readback_proxy.net.run_names import RunNames
from readback_proxy.net.tls import tap_tls
from readback_proxy.net.upstream import FAILURES, Upstream
from readback_proxy.net.upstream_connection import Response
from readback_proxy.replay.findings import ReplayFindings
from readback_rules.bounded_map import BoundedMap
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.conversation.messages import Answer
from readback_rules.conversation.providers.dialect import Dialect
from readback_rules.conversation.providers.listener import Listener
from readback_rules.conversation.providers.registry import RESPONSES
from readback_rules.events import DecisionReplayed, Stability
from readback_rules.fhir import bodies
from readback_rules.fhir.addresses import Base
from readback_rules.replay import decisions, inert
from readback_rules.verdicts.schedule import retry_after

CAPACITY = 100
MAX_HELD = 32 * 2**20
MAX_INERT_ANSWERS = 20_000
BACKOFF = (1.0, 4.0, 16.0)
CAUSE = "The model orders differently when it is asked the same again."
_MAX_ANSWER_BYTES = 16 * 2**20
_ANSWER_TOKENS = 500  # the estimate for an answer, until its real cost is known
_KEY_HEADERS = ("Authorization", "X-Api-Key", "Api-Key", "X-Goog-Api-Key")
_KEY_IN_QUERY = re.compile(r"(?<=[?&])key=[^&]*&?")

log = logging.getLogger("readback.replay")


class Turn(NamedTuple):
    """A request as it went to the model, and its answer."""

    dialect: Dialect
    target: str
    headers: CIMultiDict[str]
    body: bytes
    answer: Answer
    run: str  # its id
    names: RunNames
    sign: Sign | None = None


class DecisionReplayer:
    def __init__(
        self,
        config: RuntimeConfig,
        ledger: Ledger,
        raise_finding: ReplayFindings,
        vocabulary: Callable[[], Awaitable[Vocabulary]],
    ) -> None:
        self._settings = settings = config.settings
        self._config, self._ledger, self._raise_finding, self._vocabulary = config, ledger, raise_finding, vocabulary
        self._key()  # so that an unreadable key file stops Readback at the start
        self._upstream = Upstream(settings.model_upstream, tap_tls(settings), total=settings.tap_timeout)
        self._slots = asyncio.Semaphore(settings.replay_concurrency)
        self._tasks = BackgroundTasks(log, "a decision could not be replayed")
        self._held_bytes = 0
        self._spent: deque[tuple[float, DecisionReplayed]] = deque()
        self._paused_until = 0.0
        self._inert_answers = BoundedMap[str, None](MAX_INERT_ANSWERS)  # by id
        self._path = Base(settings.model_upstream).path

    @property
    def pending(self) -> int:
        return self._tasks.pending

    def offer(self, turn: Turn, request: object) -> None:
        """Take every turn, and replay a random sample. A turn that a later one may continue is checked even so."""
        is_sampled = random.random() < self._settings.replay_sample
        may_be_followed = turn.dialect is RESPONSES and bool(turn.answer.id)
        is_inert = (is_sampled or may_be_followed) and self._is_inert(turn, request)
        if is_inert and may_be_followed:
            self._inert_answers[turn.answer.id] = None
        if is_sampled:
            self._start(turn, is_inert)

    def _is_inert(self, turn: Turn, request: object) -> bool:
        """Whether a turn is safe to send again. If its answer has a tool's result, the provider ran a tool."""
        return (
            not turn.answer.message.results
            and inert.has_inert_envelope(turn.target.removeprefix(self._path), turn.headers.items())
            and inert.is_inert(turn.dialect.name, request, self._inert_answers)
        )

    def _start(self, turn: Turn, is_inert: bool) -> None:
        names, times, now = turn.names, self._settings.replay_decisions, time.monotonic()
        event = DecisionReplayed(
            subject=new_id(), outcome="dropped", run=turn.run, agent=names.agent, agent_version=names.agent_version
        )
        while self._spent and self._spent[0][0] < now - 3600:
            self._spent.popleft()
        estimate = len(turn.body) // 4 + _ANSWER_TOKENS
        has_key = turn.sign or self._settings.replay_key_file or not is_signed(turn.headers)
        if not (turn.answer.is_whole and is_inert and has_key):
            event.outcome = "not_replayable"
        elif sum(one.tokens for _, one in self._spent) + estimate * times > self._settings.replay_tokens_per_hour:
            event.outcome = "over_budget"
        elif self.pending < CAPACITY and self._held_bytes + len(turn.body) <= MAX_HELD:
            event.tokens = estimate * times
            self._spent.append((now, event))
            self._held_bytes += len(turn.body)
            self._tasks.start(self._replay(turn, event, estimate))
            return
        self._ledger.append(event)

    async def stop(self) -> None:
        await self._tasks.cancel()
        await self._upstream.close()

    async def _replay(self, turn: Turn, event: DecisionReplayed, estimate: int) -> None:
        mark = self._ledger.erasures.mark()
        try:
            asked = (self._ask(turn, event, estimate) for _ in range(self._settings.replay_decisions))
            answers = [answer for answer in await asyncio.gather(*asked) if answer]
            event.answered, event.failed = len(answers), self._settings.replay_decisions - len(answers)
            live, *replays = (decisions.decision(answer, self._config.tools) for answer in (turn.answer, *answers))
            known = await self._vocabulary()
            found = decisions.instability(live, replays, lambda: known)
            agreed: Stability = "stable" if live.orders else "no_order"
            event.outcome = ("unstable" if found else agreed) if replays else "failed"
            await self._ledger.erasures.wait()
            if found and self._ledger.erasures.none_since(mark):
                await self._raise_finding(found, CAUSE, event.subject, turn.names)
        except Exception:
            log.exception("a decision could not be replayed")
            event.outcome = "failed"
        finally:
            self._held_bytes -= len(turn.body)
            self._ledger.append(event)

    async def _ask(self, turn: Turn, event: DecisionReplayed, estimate: int) -> Answer | None:
        """Send the request once more. None means a failure, which must not count as an answer with no orders."""
        async with self._slots:
            for backoff in (*BACKOFF, None):
                while (pause := self._paused_until - time.monotonic()) > 0:
                    await asyncio.sleep(pause)
                try:
                    async with await self._upstream.send("POST", *await self._envelope(turn), turn.body) as answer:
                        if answer.status == 200:
                            return await _read_answer(answer, turn.dialect, event, estimate)
                except (*FAILURES, Problem, NoCredential, bodies.Unreadable) as error:
                    log.warning("a replay failed", extra={"error": type(error).__name__})
                    return None
                if answer.status not in (429, 529):
                    log.warning("a replay failed", extra={"status": answer.status})
                    break
                event.rate_limited += 1
                wait = retry_after(answer.headers.get("Retry-After", ""), time.time()) or backoff or BACKOFF[-1]
                self._paused_until = max(self._paused_until, time.monotonic() + wait)
            event.tokens -= estimate
            return None

    async def _envelope(self, turn: Turn) -> tuple[str, CIMultiDict[str]]:
        """The target and the headers, with the key for replays in place of the agent's if there is one."""
        target, headers = turn.target, for_another_request(turn.headers)
        if key := self._key():
            used = [name for name in _KEY_HEADERS if headers.popall(name, None)]
            unsign(headers)
            target = _KEY_IN_QUERY.sub("", target).rstrip("?&")
            name = next(iter(used), turn.dialect.key_header)
            headers[name] = f"Bearer {key}" if name == "Authorization" else key
            for name in ("OpenAI-Organization", "OpenAI-Project"):  # these belong to the agent's key
                headers.popall(name, None)
        elif turn.sign:
            await turn.sign("POST", target, headers, turn.body)
        return target, headers

    def _key(self) -> str:
        path = self._settings.replay_key_file
        return read_token("replay_key_file", path).removeprefix("Bearer ") if path else ""


async def _read_answer(answer: Response, dialect: Dialect, event: DecisionReplayed, estimate: int) -> Answer | None:
    body = bytearray()
    while len(body) < _MAX_ANSWER_BYTES and (chunk := await answer.read_some()):
        body += chunk
    plain = bodies.decompress(bytes(body), answer.headers.get("Content-Encoding", ""))
    event.tokens += (decisions.tokens(plain) or estimate) - estimate
    listener = Listener(dialect, answer.content_type)
    found = listener.feed(plain) or listener.end()
    return found if found and found.is_whole else None
