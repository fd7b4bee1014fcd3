"""Holds spans in memory until their trace is whole, or has been silent for `run_idle`.

Overload policy: once half of `MAX_BYTES` waits, traces are taken in as they are. With all of it waiting, `is_full`
tells the receiver to ask senders to try again.
"""

import asyncio
import heapq
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

from readback_exporters.prometheus import SpanReading
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.net.run_names import RunNames, with_baggage
from readback_proxy.runs.intake import Intake
from readback_proxy.runs.recent_traffic import LIFETIME
from readback_proxy.runs.trace_intake import TraceIntake
from readback_rules.bounded_map import BoundedMap
from readback_rules.conversation.traces.assembly import Trace, assemble
from readback_rules.conversation.traces.spans import Span
from readback_rules.conversation.unread import Unread

MAX_BYTES = 64 * 2**20
MAX_SPANS = 200  # of one trace, that are taken in at a time; the agent's requests wait meanwhile
MAX_WAIT = 900.0  # seconds for which a trace that keeps growing is held
QUIET = 1.0  # seconds after a trace's last span, in which the rest of it may come by another request
_MAX_REMEMBERED = 100_000
_OVERHEAD = 1000  # bytes that a span takes besides its attributes
_TICK = 0.1

T = TypeVar("T")

log = logging.getLogger("readback.taps")
_thread = ThreadPoolExecutor(1, "traces")  # its own, so that no request of the agent's queues behind spans


async def off_the_loop(work: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(_thread, work)


@dataclass(eq=False)
class _Waiting:
    names: RunNames  # of the request that brought its first span
    spans: dict[tuple[str, bool], Span] = field(default_factory=dict)
    ahead: float = 0.0  # seconds by which the agent's clock is surely ahead, since a span ends before it is sent
    size: int = 0
    first_seen: float = field(default_factory=time.monotonic)
    last_seen: float = 0.0
    is_partial: bool = False  # it was looked at after its last span came, and more may follow


class WaitingTraces:
    def __init__(
        self,
        config: RuntimeConfig,
        ledger: Ledger,
        intake: Intake,
        trace_intake: TraceIntake,
        on_spans: Callable[[SpanReading, int], None],
    ) -> None:
        self.is_stopping = False
        self._config, self._ledger, self._intake, self._trace_intake = config, ledger, intake, trace_intake
        self._count = on_spans
        self._waiting: dict[str, _Waiting] = {}
        self._size = 0
        self._awaiting: BoundedMap[str, str] = BoundedMap(_MAX_REMEMBERED)  # partial traces, by their links back
        self._read: BoundedMap[int, None] = BoundedMap(_MAX_REMEMBERED)  # hashes of the ids of the spans that were read

    @property
    def is_full(self) -> bool:
        return self._size >= MAX_BYTES

    @property
    def pending(self) -> int:
        """Like an open run, a partial trace waits for the agent and not for Readback."""
        return sum(self.is_stopping or not one.is_partial for one in self._waiting.values())

    def add(self, spans: list[Span], names: RunNames, arrived: float) -> int:
        """Return how many spans were too old to take. The chart has moved on since, and so has the sidecar's memory."""
        too_old = 0
        for span in sorted(spans, key=lambda one: not one.attributes):
            waiting, key = self._waiting.get(span.trace), (span.id, span.is_event)
            if hash((span.trace, span.id)) in self._read or (waiting and key in waiting.spans):
                self._count("duplicate", bool(span.attributes))
            elif span.attributes and span.end < arrived - LIFETIME:
                too_old += 1
            elif waiting or span.attributes:
                waiting = self._waiting.setdefault(span.trace, _Waiting(names))
                waiting.spans[key], waiting.ahead = span, max(waiting.ahead, span.end - arrived)
                waiting.last_seen, waiting.is_partial = time.monotonic(), False
                waiting.size += len(span.attributes) + _OVERHEAD
                self._size += len(span.attributes) + _OVERHEAD
        return too_old

    def erase(self, names_the_patient: Callable[[bytes], bool]) -> None:
        for trace, waiting in list(self._waiting.items()):
            if any(names_the_patient(one.attributes + str(one.names).encode()) for one in waiting.spans.values()):
                self._remove(trace)

    async def work(self) -> None:
        await self._trace_intake.recall()
        while True:
            await asyncio.sleep(_TICK)
            due = [(trace, one) for trace, one in self._waiting.items() if self._is_due(one)]
            # Each request to a model may be a trace of its own, which goes on from the one before.
            for trace, waiting in sorted(due, key=lambda one: min(span.start for span in one[1].spans.values())):
                try:
                    await self._take_if_ready(trace, waiting)
                except Exception:
                    log.exception("a trace could not be read")
                    self._remove(trace)
                    why = Unread("a trace", "Readback failed on it, and its log has the cause")
                    self._intake.report_unread(waiting.names, why, "trace")

    def _is_due(self, waiting: _Waiting) -> bool:
        return self._must_go(waiting) or (not waiting.is_partial and time.monotonic() - waiting.last_seen > QUIET)

    def _must_go(self, waiting: _Waiting) -> bool:
        now = time.monotonic()
        is_late = now - waiting.last_seen > self._config.settings.run_idle or now - waiting.first_seen > MAX_WAIT
        return is_late or self.is_stopping or self._size > MAX_BYTES / 2 or len(waiting.spans) >= MAX_SPANS

    async def _take_if_ready(self, trace_id: str, waiting: _Waiting) -> None:
        first = {span.id for span in heapq.nsmallest(MAX_SPANS, waiting.spans.values(), key=_earliest_with_content)}
        spans = {key: span for key, span in waiting.spans.items() if span.id in first}  # each with its event
        trace = await off_the_loop(lambda: assemble(span.moved(-waiting.ahead) for span in spans.values()))
        await self._trace_intake.resume(trace)
        await self._ledger.erasures.wait()
        if self._waiting.get(trace_id) is not waiting:  # it was erased meanwhile
            return
        has_grown = len(waiting.spans) > len(spans)
        if not self._must_go(waiting) and (has_grown or not self._trace_intake.is_whole(trace)):
            waiting.is_partial = not has_grown
            self._awaiting.update(dict.fromkeys(trace.links_back, trace_id))
            return
        self._remove(trace_id)
        self._note_as_read(trace)
        names = with_baggage(waiting.names, trace.names, trace.spans[0].traceparent, self._config.agents)
        self._trace_intake.take(trace, names)
        for link in trace.links_on:
            if sequel := self._waiting.get(self._awaiting.pop(link, "")):
                sequel.is_partial = False
        self.add([span for key, span in waiting.spans.items() if key not in spans], waiting.names, time.time())

    def _note_as_read(self, trace: Trace) -> None:
        """A span that lacks its content is not remembered, since an event may yet bring that."""
        unread = {one.span.id for one in trace.exchanges if one.flaw}
        self._count("unread", len(unread))
        self._count("read", len(trace.spans) - len(unread))
        for span in (span for span in trace.spans if span.id not in unread):
            self._read[hash((span.trace, span.id))] = None

    def _remove(self, trace: str) -> None:
        if waiting := self._waiting.pop(trace, None):
            self._size -= waiting.size


def _earliest_with_content(span: Span) -> tuple[bool, float]:
    return not span.attributes, span.start
