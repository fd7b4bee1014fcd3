"""Annotations to Phoenix, and scores to Langfuse. Each replaces the last with its id, and holds no patient data.

Marks wait in a queue, so that one which a viewer cannot take yet holds up no other. Overload policy: in an outage the
queue fills, and later events wait in the ledger. If marks that lack their spans fill it, the oldest are dropped.
"""

import base64
import logging
import ssl
import time
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from readback_exporters.sinks import HttpSink, MarkSink, Undelivered
from readback_rules import events
from readback_rules.bounded_map import BoundedMap
from readback_rules.events import Entry
from readback_rules.fhir.bodies import dump
from readback_rules.fhir.values import iso
from readback_rules.findings.marks import RUN, AgentSpan, Mark

MAX_QUEUED = 10_000
SPAN_WAIT = 3600.0  # seconds; a span is exported only when it ends
MAX_STRIKES = 10
_MAX_REMEMBERED = 50_000
_MIN_PAUSE, _MAX_PAUSE = 0.2, 30.0  # seconds between tries for a missing span
_INVALID = (400, 409, 413, 422)

_log = logging.getLogger("readback.exporters")


@dataclass
class _Queued:
    mark: Mark
    span: AgentSpan
    position: int  # of the first event that called for it
    time: float
    not_before: float = 0.0  # set once its span was missing
    strikes: int = 0  # how often the viewer failed on it, while it took others
    failed_after: int | None = None  # how many marks had been delivered when it last did


class _Viewer(MarkSink, HttpSink):
    types = tuple(
        kind.TYPE
        for kind in (
            *(events.Judged, events.WatchEnded, events.OrderRead, events.Joined, events.Weighed, events.Closed),
            *(events.Raised, events.Cleared, events.Reviewed),
        )
    )
    path: str
    at_once: int  # marks in one request

    def __init__(self, url: str, tls: ssl.SSLContext | bool, key: Callable[[], str]) -> None:
        super().__init__(url.rstrip("/") + self.path, tls)
        self._key, self._delivered = key, 0
        self._queue: dict[str, _Queued] = {}
        self._sent = BoundedMap[str, int](_MAX_REMEMBERED)  # a hash of the last mark with each id

    @abstractmethod
    async def _post(self, some: Sequence[_Queued]) -> None: ...

    def _lacks(self, span: AgentSpan, refusal: Undelivered) -> bool:
        return False

    def begin(self) -> None:
        self._queue.clear()
        self._sent.clear()

    @property
    def held_from(self) -> int | None:
        return min((one.position for one in self._queue.values()), default=None)

    @property
    def overdue_since(self) -> float | None:
        return min((one.time for one in self._queue.values() if not one.not_before), default=None)

    async def send(self, entries: Sequence[Entry]) -> None:
        if len(self._queue) >= MAX_QUEUED:
            await self.flush()
            for one in list(self._queue.values())[: -MAX_QUEUED // 2]:
                self._drop(one, "too many spans are missing")
        for mark in await self.marks(entries):
            if queued := self._queue.get(mark.id):
                queued.mark, queued.span = mark, mark.span or queued.span
            elif mark.span and self._sent.get(mark.id) != hash(repr(mark)):
                self._queue[mark.id] = _Queued(mark, mark.span, entries[0].position, entries[-1].time)

    async def flush(self) -> None:
        """A mark on which the viewer has failed goes alone, and last."""
        due = [one for one in self._queue.values() if one.not_before <= time.monotonic()]
        fresh = [one for one in due if one.failed_after is None]
        batches = [fresh[start : start + self.at_once] for start in range(0, len(fresh), self.at_once)]
        for some in batches + [[one] for one in due if one.failed_after is not None]:
            await self._deliver(some)

    async def _deliver(self, some: list[_Queued]) -> None:
        try:
            await self._post(some)
        except Undelivered as refusal:
            await self._sort_out(some, refusal)
            return
        self._delivered += len(some)
        for one in some:
            self._settle(one)

    async def _sort_out(self, some: list[_Queued], refusal: Undelivered) -> None:
        """Raise the refusal if the fault may be the viewer's, and not a mark's."""
        if missing := [one for one in some if self._lacks(one.span, refusal)]:
            for one in missing:
                one.not_before = time.monotonic() + min(
                    max((age := time.time() - one.time) / 4, _MIN_PAUSE), _MAX_PAUSE
                )
                if age > SPAN_WAIT:
                    self._drop(one, "its span never arrived")
            if rest := [one for one in some if not self._lacks(one.span, refusal)]:
                await self._deliver(rest)
        elif refusal.status in _INVALID and len(some) > 1:
            for one in some:
                await self._deliver([one])
        elif refusal.status in _INVALID:
            self._drop(some[0], str(refusal))
        else:
            for one in some if refusal.status == 500 else ():
                one.strikes += len(some) == 1 and one.failed_after not in (None, self._delivered)
                one.failed_after, self._queue[one.mark.id] = self._delivered, self._queue.pop(one.mark.id)
                if one.strikes >= MAX_STRIKES:
                    self._drop(one, str(refusal))
            raise refusal

    def _settle(self, one: _Queued) -> None:
        del self._queue[one.mark.id]
        self._sent[one.mark.id] = hash(repr(one.mark))

    def _drop(self, one: _Queued, cause: str) -> None:
        self._settle(one)
        self.on_dropped(self.name, 1)
        _log.warning("a trace viewer's mark is given up", extra={"exporter": self.name, "cause": cause})

    def _words(self, mark: Mark) -> str:
        said = f"run: {mark.label}" if mark.name == RUN else "{severity} {kind}: {state}".format_map(mark.facts)
        return f"{said} {self.facts(mark).get('url', '')}".strip()


class Phoenix(_Viewer):
    """It asks for `sync`, since Phoenix otherwise answers at once, and may silently drop the annotation later."""

    name, path, at_once = "phoenix", "/v1/span_annotations?sync=true", 100

    async def _post(self, some: Sequence[_Queued]) -> None:
        data = [
            {
                "identifier": one.mark.id,
                "span_id": one.span.id,
                "name": one.mark.name,
                "annotator_kind": "CODE",
                "result": {"label": one.mark.label, "score": one.mark.score, "explanation": self._words(one.mark)},
                "metadata": self.facts(one.mark),
            }
            for one in some
        ]
        signed = {"Authorization": f"Bearer {key}"} if (key := self._key()) else {}
        await self.post(dump({"data": data}), {"Content-Type": "application/json"} | signed)

    def _lacks(self, span: AgentSpan, refusal: Undelivered) -> bool:
        """Phoenix names the spans that it lacks. Any other 404 means a wrong address."""
        return refusal.status == 404 and span.id.encode() in refusal.answer


class Langfuse(_Viewer):
    """A score replaces another only if its id, name and timestamp are the same. Its trace may arrive later."""

    name, path, at_once = "langfuse", "/api/public/scores", 1

    async def _post(self, some: Sequence[_Queued]) -> None:
        [one] = some
        score = {
            "id": f"readback-{one.mark.id}",
            "name": one.mark.name,
            "timestamp": iso(one.mark.at),
            "traceId": one.span.trace,
            "observationId": one.span.id,
            "dataType": "CATEGORICAL",
            "value": one.mark.label,
            "comment": self._words(one.mark),
            "metadata": self.facts(one.mark),
        }
        signed = f"Basic {base64.b64encode(self._key().encode()).decode()}"
        await self.post(dump(score), {"Content-Type": "application/json", "Authorization": signed})
