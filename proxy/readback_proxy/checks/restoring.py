"""Restores checks, and the memory of recent traffic, from the ledger: after a restart, and for a recheck."""

import time
from collections.abc import Iterable

from multidict import CIMultiDict

from readback_proxy.checks.checker import Checker
from readback_proxy.checks.exchange import Check, Exchange
from readback_proxy.credentials.credential import Credential
from readback_proxy.ledger.queries.recorded_writes import RecordedWrite, rebuild
from readback_rules import events
from readback_rules.events import Entry
from readback_rules.fhir import bodies
from readback_rules.fhir.resources import version_of
from readback_rules.verdicts import duplicates
from readback_rules.verdicts.case import Judgement, PriorState
from readback_rules.verdicts.recent import RecentWrites
from readback_rules.verdicts.timeline import deletion_key, version_key


def restore_exchange(
    checker: Checker, entries: list[Entry], settle: float, last_gap: float, caller: Credential | None = None
) -> Exchange | None:
    """Return the exchange as its events left it, or None if its request was erased, or cut by retention."""
    recorded = rebuild(entries, checker.intent_of)
    if recorded is None or not recorded.writes:
        return None
    exchange = Exchange(recorded.request, recorded.intent, checker.base, None, recorded.time, settle)
    exchange.was_released = recorded.was_released or recorded.time < last_gap  # the gap may have taken that event
    checks = {check.id: check for check in exchange.checks}
    for check in exchange.checks:
        _restore_check(check, recorded.writes[check.id])
    if recorded.answered:
        exchange.end(recorded.answered, _seconds_since(recorded.answered_at))
        if recorded.finished:
            exchange.finish(recorded.finished, _seconds_since(recorded.finished_at))
        if recorded.answered.held:
            exchange.end_hold(recorded.handed)
    else:
        exchange.end(None)
    for heard in recorded.heard:
        if heard.subject in checks:
            exchange.hear(checks[heard.subject], heard)
    if recorded.detail.upstream == checker.base.url and (credential := caller or _credential_for(exchange, checker)):
        exchange.read_with(credential)
    return exchange


def _restore_check(check: Check, recorded: RecordedWrite) -> None:
    if recorded.intended:
        check.repeats, check.follows = recorded.intended.repeats, recorded.intended.follows
        check.case.version_read = recorded.intended.detail.version_read if recorded.intended.detail else None
    if (prior := recorded.prior_state) and prior.body:
        check.case.prior_state = PriorState(bodies.load(prior.body), prior.deleted)
    if recorded.verdicts:
        check.judgement = _judgement(recorded.verdicts[-1])
        check.is_concluded.set()


def _seconds_since(moment: float) -> float:
    return max(time.time() - moment, 0)


def _credential_for(exchange: Exchange, checker: Checker) -> Credential | None:
    """Return a credential for the follow-up reads of an exchange whose own is no longer in memory."""
    if not exchange.requested.credentialed:
        return Credential.of_caller(CIMultiDict())
    newest = checker.callers.newest(key for check in exchange.checks for key in check.caller_keys)
    return newest or (Credential.of_caller(CIMultiDict()) if checker.has_own_credential else None)


def remember(recent: RecentWrites, entries: Iterable[Entry]) -> None:
    """Tell `recent` which write made each resource version and each finding, and which orders are live."""
    for entry in entries:
        event = entry.event
        if isinstance(event, events.Raised):
            recent.attribute(event.subject, event.write)
        elif isinstance(event, events.Judged) and event.verdict in duplicates.STORED and event.detail:
            judgement, key = _judgement(event), f"{event.resource_type}/{event.detail.resource_id}"
            version = key if event.action == "create" else version_key(key, version_of(judgement.stored) or "")
            recent.attribute(
                deletion_key(key) if event.action == "delete" else version, event.subject, event.detail.run
            )
            sent = time.monotonic() - (time.time() - entry.time) - event.seconds
            duplicates.place(
                recent, event.action, key, judgement, event.subject, sent, duplicates.renamed_patient(event)
            )


def _judgement(event: events.Judged) -> Judgement:
    detail = event.detail or events.VerdictDetail()
    return Judgement(event.verdict, detail.reason, bodies.load(event.body) if event.body else None, detail.differences)
