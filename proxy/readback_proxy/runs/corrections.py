"""The results that enforce mode has corrected, for as long as the ledger has them.

The agent's history keeps the false result, so each later request needs the same correction. Without it the history
changes under the model, which Anthropic refuses once a thinking block follows. So nothing here depends on the mode,
on the load, or on whether the run is remembered. A result is known by its mark (see `threads.marked`).

Memory holds a short hash of every mark, and the words of those that are in use.
"""

import asyncio
import contextlib
from collections import OrderedDict
from collections.abc import Mapping
from typing import NamedTuple, Protocol

from readback_proxy.base.errors import Problem
from readback_proxy.ledger.queries import run_history
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.runs.run import CORRECTED, Correction, Watched
from readback_rules.conversation.threads import Pair
from readback_rules.events import Corrected, CorrectionDetail, CorrectionEnded, Through

MAX_IN_USE = 2000


class _Kept(NamedTuple):
    correction: Correction
    call: str | None  # None if another sidecar made it


class Shared(Protocol):
    """The corrections of a whole fleet, each by the mark of the tool result that it replaces."""

    exist: bool

    async def exchange(self, marks: list[str], own: Mapping[str, Correction]) -> dict[str, Correction]: ...
    async def put(self, corrections: Mapping[str, Correction]) -> None: ...
    async def remove(self, mark: str) -> None: ...


class Corrections:
    def __init__(self, ledger: Ledger, reader: Reader, shared: Shared | None) -> None:
        self._ledger, self._reader, self._shared = ledger, reader, shared
        self._in_ledger = run_history.corrected_marks(reader)
        self._in_use: OrderedDict[str, _Kept] = OrderedDict()

    @property
    def exist(self) -> bool:
        """If none does, a request can go to the model before it is read."""
        return bool(self._in_ledger or (self._shared and self._shared.exist))

    def make(self, watched: Watched, correction: Correction, through: Through) -> None:
        """One that is made over MCP goes into the agent's own history, and needs no repeating."""
        watched.correction, call, detail = correction, watched.step.subject, None
        if through == "model":
            detail = CorrectionDetail(mark=watched.mark, is_error=correction.is_error)
            self._in_ledger.add(self._reader.index(watched.mark))
            self._use(watched.mark, _Kept(correction, call))
        body = correction.words.encode(errors="replace")
        self._ledger.append(Corrected(subject=call, through=through, detail=detail, body=body))

    async def find(self, results: Mapping[str, Pair]) -> dict[str, Correction]:
        """The earlier corrections of a request's results. Both are by mark."""
        found = {mark: kept for mark in results if (kept := self._in_use.get(mark) or await self._load(mark))}
        if self._shared and (unique := [mark for mark, pair in results.items() if pair.is_unique]):
            own = {mark: kept.correction for mark in unique if (kept := found.get(mark)) and kept.call}
            theirs = await self._shared.exchange(unique, own)
            found = {mark: _Kept(correction, None) for mark, correction in theirs.items()} | found
        for mark, kept in found.items():
            self._use(mark, kept)
        return {mark: kept.correction for mark, kept in found.items()}

    async def apply(
        self, results: Mapping[str, Pair], earlier: Mapping[str, Correction], calls: Mapping[str, Watched]
    ) -> bool:
        """Put the corrections into a request that goes to the model, and say whether there were any.

        `calls` has the results that this process knows at first hand, which counts most. A new result may have the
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
        for mark in [mark for mark, kept in self._in_use.items() if kept.call is None or kept.call in subjects]:
            del self._in_use[mark]

    async def _load(self, mark: str) -> _Kept | None:
        if (key := self._reader.index(mark)) not in self._in_ledger:
            return None
        with contextlib.suppress(Problem):  # the ledger's, which the metrics show
            is_whole = await self._ledger.durable()
            event = await asyncio.to_thread(run_history.correction, self._reader, mark)
            if event and event.detail and event.body:
                return _Kept(Correction(event.body.decode(), event.detail.is_error), event.subject)
            if is_whole:  # so erasure or retention has taken it
                self._in_ledger.discard(key)
        return None

    async def _end(self, mark: str) -> None:
        kept = self._in_use.pop(mark, None) or await self._load(mark)
        self._in_ledger.discard(self._reader.index(mark))
        if kept and kept.call:
            self._ledger.append(CorrectionEnded(subject=kept.call, detail=CorrectionDetail(mark=mark)))
        if self._shared:
            await self._shared.remove(mark)

    def _use(self, mark: str, kept: _Kept) -> None:
        self._in_use[mark] = kept
        self._in_use.move_to_end(mark)
        if len(self._in_use) > MAX_IN_USE:
            self._in_use.popitem(last=False)


def replace(results: Mapping[str, Pair], corrections: Mapping[str, Correction]) -> bool:
    """Say whether the request has changed. A result that was corrected over MCP is left as the agent keeps it."""
    is_changed = False
    for mark, correction in corrections.items():
        if (result := results[mark].result) and result.replace and CORRECTED not in result.text:
            result.replace(*correction)
            is_changed = True
    return is_changed
