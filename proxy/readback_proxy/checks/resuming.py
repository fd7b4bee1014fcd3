"""Picks up, from the ledger, where an earlier process left off."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Mapping

from multidict import CIMultiDict

from readback_proxy.checks.checker import Checker
from readback_proxy.checks.credentials import Credential
from readback_proxy.checks.exchange import Exchange
from readback_proxy.ledger.reader import PAGE, Reader
from readback_proxy.ledger.writer import Ledger
from readback_rules import events
from readback_rules.events import Entry
from readback_rules.fhir import bodies
from readback_rules.fhir.resources import version_of
from readback_rules.findings import raising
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
        entries, _ = await asyncio.to_thread(reader.after, page, ("judged", "raised"), _WITH_BLOBS)
        for entry in entries:
            event = entry.event
            if isinstance(event, events.Raised):
                checker.recent.claim(event.subject, event.write)
            elif isinstance(event, events.Judged) and event.verdict in duplicates.STORED:
                stored = bodies.load(event.body) if event.body else None
                key = f"{event.resource_type}/{event.detail and event.detail.resource_id}"
                credit = key if event.action == "create" else version_key(key, version_of(stored) or "")
                checker.recent.claim(credit, event.subject)
                judgement = Judgement(event.verdict, stored=stored)
                duplicates.place(
                    checker.recent, event.action, key, judgement, event.subject, entry.time - event.seconds
                )


def _resume(checker: Checker, ledger: Ledger, entries: list[Entry], writes: list[str]) -> None:
    still_open: dict[str, Judgement | None] = dict.fromkeys(writes)
    try:
        exchange = _restored(checker, entries, still_open)
    except Exception:
        log.exception("a request in the ledger could not be understood", extra={"write": writes[0]})
        exchange = None
    resumed = {check.id for check in exchange.checks} if exchange else set()
    judged = {entry.event.subject for entry in entries if isinstance(entry.event, events.Judged)}
    for event in (entry.event for entry in entries):
        if isinstance(event, events.Intended) and event.subject not in resumed:
            ended = [events.WatchEnded(subject=event.subject, reads=0)]
            for closing in ended if event.subject in judged else _beyond_repair(event, checker.severities):
                ledger.append(closing)
    if exchange:
        answer = next((entry for entry in entries if isinstance(entry.event, events.Answered)), None)
        answered = answer.event if answer and isinstance(answer.event, events.Answered) else None
        checker.resume(exchange, answered, max(time.time() - answer.time, 0) if answer else 0, still_open)


def _restored(checker: Checker, entries: list[Entry], still_open: dict[str, Judgement | None]) -> Exchange | None:
    request = entries[0].event
    if not isinstance(request, events.Requested) or not (intent := checker.intent_of(request)).writes:
        return None
    credential = None if request.credentialed else Credential.of_caller(CIMultiDict())
    exchange = Exchange(request, intent, checker.base, credential, entries[0].time)
    checks = {check.id: check for check in exchange.checks}
    for event in (entry.event for entry in entries if entry.event.subject in checks):
        if isinstance(event, events.ReadEarlier) and event.body:
            checks[event.subject].case.earlier = Earlier(bodies.load(event.body), event.deleted)
        elif isinstance(event, events.Judged) and event.body:
            still_open[event.subject] = Judgement(event.verdict, stored=bodies.load(event.body))
    return exchange


def _beyond_repair(intended: events.Intended, severities: Mapping[str, events.Severity]) -> list[events.Event]:
    reason = "Readback restarted, and can no longer read this write from its request"
    sent = intended.detail or events.WriteDetail(resource_type="", description="a write")
    finding = raising.for_lost_check(sent.description, reason, intended.resource_type, intended.subject, severities)
    judged = events.Judged(
        subject=intended.subject,
        verdict="unverifiable",
        told="unknown",
        action=intended.action,
        resource_type=intended.resource_type,
        seconds=0,
        reads=0,
        agent=intended.agent,
        agent_version=intended.agent_version,
        detail=events.VerdictDetail(patients=sent.patients, reason=reason),
    )
    raised = events.Raised(
        subject=finding.id,
        kind=finding.kind,
        severity=finding.severity,
        layer=finding.layer,
        write=intended.subject,
        agent=intended.agent,
        agent_version=intended.agent_version,
        detail=events.FindingDetail(patients=sent.patients, summary=finding.summary, run=sent.run),
    )
    return [judged, raised]
