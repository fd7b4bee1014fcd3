"""Picks up, from the ledger, where an earlier process left off."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable

from readback_proxy.checks import restoring
from readback_proxy.checks.checker import Checker, unverifiable
from readback_proxy.checks.exchange import Exchange
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.ledger.queries import orders
from readback_proxy.ledger.storage.reader import PAGE, WITH_BLOBS, Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules import events, servers
from readback_rules.events import Entry
from readback_rules.fhir.writes import Intent, Write
from readback_rules.findings import of_writes
from readback_rules.verdicts.lost_sidecars import presumed_verdict
from readback_rules.verdicts.recent import CAPACITY, WINDOW

log = logging.getLogger("readback.checks")


def open_writes(config: RuntimeConfig, ledger: Ledger, reader: Reader) -> dict[str, list[str]]:
    """Return the writes that an earlier process left open, by server. End those whose server is no longer there."""
    found: dict[str, list[str]] = {server: [] for server in config.settings.each("upstream")}
    writes = dict.fromkeys(reader.open_writes())
    for write, entries in orders.events_of(reader, list(writes), ("detail",)).items():
        sent = next((one for one in entries if isinstance(one.event, events.Intended) and one.event.detail), None)
        if sent is None or not isinstance(sent.event, events.Intended):
            continue
        if (server := servers.of_detail(sent.event.detail)) in found:
            found[server].append(write)
        elif any(isinstance(entry.event, events.Judged) for entry in entries):
            ledger.append(events.WatchEnded(subject=write, reads=0))
        else:
            verdict = presumed_verdict(sent.event, time.time() - sent.time, "Readback restarted without its upstream")
            verdict.presumed = False
            ledger.append(verdict)
            ledger.append(of_writes.for_presumed(verdict, config.policy))
        del writes[write]
    next(iter(found.values())).extend(writes)  # Nothing says whose these are.
    return found


class Resumption:
    """Create this before the first request is accepted. It may then run while requests are served."""

    def __init__(
        self, config: RuntimeConfig, ledger: Ledger, reader: Reader, checker: Checker, writes: list[str]
    ) -> None:
        self._config, self._ledger, self._reader, self._checker = config, ledger, reader, checker
        self._open, self._end = writes, ledger.committed
        self._guarded: set[str] = set()
        checker.pending += len(self._open)

    async def run(self, on_guarded: Callable[[Exchange], None]) -> None:
        """`on_guarded` is called with each recent exchange that the retry guard must know of."""
        try:
            await self._remember()
        except Exception:
            log.exception("recent writes could not be read from the ledger")
        by_exchange: dict[str, set[str]] = defaultdict(set, {exchange: set() for exchange in self._guarded})
        for write in self._open:
            by_exchange[events.exchange_of(write)].add(write)
        for name, writes in by_exchange.items():
            try:
                exchange = self._resume(await asyncio.to_thread(self._reader.exchange, name), writes)
                if exchange and name in self._guarded:
                    on_guarded(exchange)
            except Exception:
                log.exception("a check could not be resumed", extra={"exchange": name})
            self._checker.pending -= len(writes)
        self._checker.has_resumed.set()
        if self._open:
            log.info("resumed open checks", extra={"count": len(self._open)})

    async def _remember(self) -> None:
        reader, recently = self._reader, time.time() - WINDOW
        start = await asyncio.to_thread(reader.position_before, recently - WINDOW, self._end)
        start = max(start, await asyncio.to_thread(reader.position_of_latest_writes, CAPACITY) - 1)
        retries = set[str]()
        for page in range(start, self._end, PAGE):
            entries, _ = await asyncio.to_thread(reader.after, page, ("judged", "raised"), WITH_BLOBS)
            restoring.remember(self._checker.recent, entries)
            entries, _ = await asyncio.to_thread(reader.after, page, ("requested", "intended", "handed"))
            for event in (entry.event for entry in entries if entry.time > recently):
                if isinstance(event, events.Requested) and event.guarded:
                    self._guarded.add(event.subject)
                elif isinstance(event, events.Intended) and event.follows:
                    retries.add(events.exchange_of(event.subject))
                elif isinstance(event, events.Handed) and event.status and not event.failed:
                    self._guarded -= {event.subject} - retries  # No retry can follow a success.

    def _resume(self, entries: list[Entry], writes: set[str]) -> Exchange | None:
        try:
            exchange = restoring.restore_exchange(
                self._checker, entries, self._config.settle("observe"), self._ledger.last_gap
            )
        except Exception:
            log.exception("a request in the ledger could not be understood")
            exchange = None
        lost = writes - {check.id for check in exchange.checks} if exchange else writes
        judged = {entry.event.subject for entry in entries if isinstance(entry.event, events.Judged)}
        for entry in entries:
            if isinstance(entry.event, events.Intended) and entry.event.subject in lost:
                self._give_up(entry.event, entry.time, entry.event.subject in judged)
        if exchange and writes:
            self._checker.resume(exchange, writes)
        return exchange

    def _give_up(self, intended: events.Intended, sent_at: float, is_judged: bool) -> None:
        """End a check whose request is gone or unreadable, using the little that its `intended` event says."""
        if is_judged:
            self._ledger.append(events.WatchEnded(subject=intended.subject, reads=0))
            return
        sent = intended.detail or events.WriteDetail(resource_type=intended.resource_type, description="a write")
        about = {"subject": {"reference": sent.patients[0]}} if sent.patients else {}
        resource = {"resourceType": sent.resource_type, "code": sent.description, **about}
        write = Write(action=intended.action, resource_type=sent.resource_type, resource=resource)
        requested = events.Requested(
            subject=intended.subject,
            method="",
            credentialed=False,
            agent=intended.agent,
            agent_version=intended.agent_version,
            detail=events.RequestDetail(upstream="", proxy="", target="", headers={}, run=sent.run),
        )
        [check] = Exchange(requested, Intent([write]), self._checker.base, None, sent_at, 0).checks
        reason = "Readback restarted, and can no longer read this write from its request"
        self._checker.conclusions.conclude(check, unverifiable(reason))
