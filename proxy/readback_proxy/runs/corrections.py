"""The tool results that enforce mode has corrected, for as long as the ledger has them.

The agent's history keeps the false result, so each later request needs the same correction. Without it the history
changes under the model, which Anthropic refuses once a thinking block follows. So nothing here depends on the mode, on
the load, or on whether the run is remembered.

A result is identified by its mark (see `threads.marked`), which is the key of every mapping here. Memory holds a short
hash of every corrected mark, and the text of the corrections that are in use.
"""

import asyncio
import contextlib
from collections.abc import Mapping
from typing import NamedTuple, Protocol

from readback_proxy.base.errors import Problem
from readback_proxy.ledger.queries import run_history
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.runs.run import CORRECTED, Correction, TrackedCall
from readback_rules.bounded_map import BoundedMap
from readback_rules.conversation.threads import Pair
from readback_rules.events import Corrected, CorrectionDetail, CorrectionEnded, Through

MAX_IN_USE = 2000


class _Cached(NamedTuple):
    correction: Correction
    call: str | None  # None if another sidecar made it


class FleetCorrections(Protocol):
    """The corrections of a whole fleet."""

    exist: bool

    async def exchange(self, marks: list[str], own: Mapping[str, Correction]) -> dict[str, Correction]: ...
    async def put(self, corrections: Mapping[str, Correction]) -> None: ...
    async def remove(self, mark: str) -> None: ...


class Corrections:
    def __init__(self, ledger: Ledger, reader: Reader, shared: FleetCorrections | None) -> None:
        self._ledger, self._reader, self._shared = ledger, reader, shared
        self._in_ledger = run_history.corrected_marks(reader)
        self._in_use: BoundedMap[str, _Cached] = BoundedMap(MAX_IN_USE)

    @property
    def exist(self) -> bool:
        """Whether there is any correction. If not, a request can go to the model before Readback has parsed it."""
        return bool(self._in_ledger or (self._shared and self._shared.exist))

    def make(self, tracked: TrackedCall, correction: Correction, through: Through) -> None:
        """Record a new correction. One made over MCP enters the agent's own history, so it is never repeated."""
        tracked.correction = correction
        call, detail = tracked.step.subject, None
        if through == "model":
            detail = CorrectionDetail(mark=tracked.mark, is_error=correction.is_error)
            self._in_ledger.add(self._reader.index(tracked.mark))
            self._in_use[tracked.mark] = _Cached(correction, call)
        body = correction.words.encode(errors="replace")
        self._ledger.append(Corrected(subject=call, through=through, detail=detail, body=body))

    async def find(self, results: Mapping[str, Pair]) -> dict[str, Correction]:
        """Return the corrections that were made earlier to a request's results."""
        found = {mark: cached for mark in results if (cached := self._in_use.get(mark) or await self._load(mark))}
        if self._shared and (unique := [mark for mark, pair in results.items() if pair.is_unique]):
            own = {mark: cached.correction for mark in unique if (cached := found.get(mark)) and cached.call}
            theirs = await self._shared.exchange(unique, own)
            found = {mark: _Cached(correction, None) for mark, correction in theirs.items()} | found
        self._in_use.update(found)
        return {mark: cached.correction for mark, cached in found.items()}

    async def apply(
        self, results: Mapping[str, Pair], earlier: Mapping[str, Correction], calls: Mapping[str, TrackedCall]
    ) -> bool:
        """Put the corrections into a request to the model, and return whether the request has changed.

        `calls` has the results that this process passed on itself, and overrides `earlier`. A new result may have the
        mark of an earlier correction, as in a rerun of the same task. If it goes uncorrected, the earlier one ends,
        since the two conversations can no longer be told apart, and a wrong correction could double an order.
        """
        chosen: dict[str, Correction] = {}
        for mark, pair in results.items():
            if mark in calls:
                correction = calls[mark].correction
            else:
                correction = earlier.get(mark) if pair.is_unique or not pair.is_fresh else None
            if correction:
                chosen[mark] = correction
            elif mark in earlier and pair.is_fresh:
                await self._end(mark)
        new = {mark: one for mark, one in chosen.items() if one != earlier.get(mark) and results[mark].is_unique}
        if self._shared and new:
            await self._shared.put(new)
        return replace(results, chosen)

    def erase(self, subjects: set[str]) -> None:
        for mark in [mark for mark, cached in self._in_use.items() if cached.call is None or cached.call in subjects]:
            del self._in_use[mark]

    async def _load(self, mark: str) -> _Cached | None:
        if (key := self._reader.index(mark)) not in self._in_ledger:
            return None
        with contextlib.suppress(Problem):  # the ledger is failing, which the metrics already show
            is_durable = await self._ledger.durable()
            event = await asyncio.to_thread(run_history.correction, self._reader, mark)
            if event and event.detail and event.body:
                return _Cached(Correction(event.body.decode(), event.detail.is_error), event.subject)
            if is_durable:  # nothing waits to be written, so erasure or retention has removed it
                self._in_ledger.discard(key)
        return None

    async def _end(self, mark: str) -> None:
        cached = self._in_use.pop(mark, None) or await self._load(mark)
        self._in_ledger.discard(self._reader.index(mark))
        if cached and cached.call:
            self._ledger.append(CorrectionEnded(subject=cached.call, detail=CorrectionDetail(mark=mark)))
        if self._shared:
            await self._shared.remove(mark)


def replace(results: Mapping[str, Pair], corrections: Mapping[str, Correction]) -> bool:
    """Replace the results, and return whether any changed. One that was corrected over MCP is left as it is."""
    is_changed = False
    for mark, correction in corrections.items():
        if (result := results[mark].result) and result.replace and CORRECTED not in result.text:
            result.replace(*correction)
            is_changed = True
    return is_changed
