"""Picks up, from the ledger, where an earlier process left off."""

import asyncio
import logging
import time
from collections import defaultdict

from multidict import CIMultiDict

from readback_proxy.checks.checker import Checker
from readback_proxy.checks.credentials import Credential
from readback_proxy.checks.exchange import Exchange
from readback_proxy.ledger.reader import PAGE, Reader
from readback_proxy.ledger.writer import Ledger
from readback_rules import events
from readback_rules.events import Entry
from readback_rules.fhir import bodies
from readback_rules.fhir.resources import key_of, version_of
from readback_rules.verdicts import duplicates
from readback_rules.verdicts.by_id import version_key
from readback_rules.verdicts.case import Earlier, Judgement
from readback_rules.verdicts.recent import CAPACITY, WINDOW

_WITH_BLOBS = ("detail", "body")

log = logging.getLogger("readback.checks")


async def resume(checker: Checker, reader: Reader, ledger: Ledger, open_writes: list[str], end: int) -> None:
    """Remember the last minutes' writes before position `end`, and resume the checks that were left open."""
    try:
        await _remember(checker, reader, end)
    except Exception:
        log.exception("recent writes could not be read from the ledger")
    by_exchange = defaultdict(list)
    for write in open_writes:
        by_exchange[events.exchange_of(write)].append(write)
    for exchange, writes in by_exchange.items():
        try:
            entries = await asyncio.to_thread(reader.about, {exchange, *writes}, _WITH_BLOBS)
            _resume(checker, ledger, entries, writes)
        except Exception:
            log.exception("a check could not be resumed", extra={"exchange": exchange})
        checker.pending -= len(writes)
    checker.remembers.set()
    if open_writes:
        log.info("resumed open checks", extra={"count": len(open_writes)})


async def _remember(checker: Checker, reader: Reader, end: int) -> None:
    start = await asyncio.to_thread(reader.position_before, time.time() - 2 * WINDOW, end)
    start = max(start, await asyncio.to_thread(reader.position_of_latest_writes, CAPACITY) - 1)
    for page in range(start, end, PAGE):
        entries, _ = await asyncio.to_thread(reader.after, page, ("judged", "raised"), ("body",))
        for entry in entries:
            event = entry.event
            if isinstance(event, events.Raised):
                checker.recent.claim(event.subject, event.write)
            elif isinstance(event, events.Judged) and event.verdict in duplicates.STORED and event.body:
                stored = bodies.load(event.body)
                key = (
                    key_of(stored)
                    if event.action == "create"
                    else version_key(key_of(stored), version_of(stored) or "")
                )
                checker.recent.claim(key, event.subject)
                checker.recent.place(stored, event.subject, entry.time - event.seconds)


def _resume(checker: Checker, ledger: Ledger, entries: list[Entry], writes: list[str]) -> None:
    latest = {(entry.event.subject, entry.event.TYPE): entry for entry in entries}
    still_open: dict[str, Judgement | None] = dict.fromkeys(writes)
    request, answer = (latest.get((events.exchange_of(writes[0]), kind)) for kind in ("requested", "answered"))
    exchange = None
    if request and isinstance(request.event, events.Requested) and request.event.detail:
        credential = None if request.event.credentialed else Credential.of_caller(CIMultiDict())
        if (intent := checker.intent_of(request.event)).writes:
            exchange = Exchange(request.event, intent, checker.base, credential, request.time)

    checks = {check.id: check for check in exchange.checks} if exchange else {}
    for entry in entries:
        event = entry.event
        if event.subject not in checks:
            if isinstance(event, events.Intended):
                ledger.append(_beyond_repair(event))
        elif isinstance(event, events.ReadEarlier) and event.body:
            checks[event.subject].case.earlier = Earlier(bodies.load(event.body), event.deleted)
        elif isinstance(event, events.Judged) and event.body:
            still_open[event.subject] = Judgement(event.verdict, stored=bodies.load(event.body))
    if exchange:
        answered = answer.event if answer and isinstance(answer.event, events.Answered) else None
        checker.resume(exchange, answered, max(time.time() - answer.time, 0) if answer else 0, still_open)


def _beyond_repair(intended: events.Intended) -> events.Judged:
    reason = "Readback restarted, and can no longer read this write from its request"
    return events.Judged(
        subject=intended.subject,
        verdict="unverifiable",
        told="unknown",
        action=intended.action,
        resource_type=intended.resource_type,
        seconds=0,
        reads=0,
        agent=intended.agent,
        agent_version=intended.agent_version,
        detail=events.VerdictDetail(reason=reason),
    )
