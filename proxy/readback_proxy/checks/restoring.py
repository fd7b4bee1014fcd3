"""Makes an exchange again from what the ledger holds of it."""

import time
from collections.abc import Iterable

from multidict import CIMultiDict

from readback_proxy.checks.checker import Checker
from readback_proxy.checks.exchange import Exchange
from readback_proxy.credentials.caller import Credential
from readback_rules import events
from readback_rules.events import Entry
from readback_rules.fhir import bodies
from readback_rules.fhir.resources import version_of
from readback_rules.verdicts import duplicates
from readback_rules.verdicts.case import Judgement, PriorState
from readback_rules.verdicts.recent import Recent
from readback_rules.verdicts.versions import deletion_key, version_key


def restored(
    checker: Checker, entries: list[Entry], settle: float, last_gap: float, caller: Credential | None = None
) -> Exchange | None:
    """None if the request was erased, or cut by retention."""
    request = entries[0].event if entries else None
    if not isinstance(request, events.Requested) or request.detail is None:
        return None
    if not (intent := checker.intent_of(request)).writes:
        return None
    exchange = Exchange(request, intent, checker.base, None, entries[0].time, settle)
    exchange.was_released = entries[0].time < last_gap  # that event may be among those that were lost

    checks, answer, handed = {check.id: check for check in exchange.checks}, None, None
    for entry in entries:
        event, check = entry.event, checks.get(entry.event.subject)
        if isinstance(event, events.Answered):
            answer = event, max(time.time() - entry.time, 0)
        elif isinstance(event, events.Handed):
            handed = event
        elif isinstance(event, events.Released):
            exchange.was_released = True
        elif check and isinstance(event, events.Intended):
            check.repeats, check.follows = event.repeats, event.follows
        elif check and isinstance(event, events.ReadEarlier) and event.body:
            check.case.prior_state = PriorState(bodies.load(event.body), event.deleted)
        elif check and isinstance(event, events.Judged):
            check.judgement = _judgement(event)
            check.is_concluded.set()
    intent.withheld = frozenset(check.case.write.entry or 0 for check in exchange.checks if check.repeats)
    exchange.end(*(answer or (None, 0.0)))
    for entry in entries:
        if answer and isinstance(entry.event, events.Finished):
            exchange.finish(entry.event, max(time.time() - entry.time, 0))
    if answer and answer[0].held:
        exchange.end_hold(handed)
    for entry in entries:
        if isinstance(entry.event, events.Heard) and (check := checks.get(entry.event.subject)):
            exchange.hear(check, entry.event)
    if request.detail.upstream == checker.base.url and (credential := caller or _credential_for(exchange, checker)):
        exchange.read_with(credential)
    return exchange


def _credential_for(exchange: Exchange, checker: Checker) -> Credential | None:
    """For an exchange whose own credential is no longer in memory."""
    if not exchange.requested.credentialed:
        return Credential.of_caller(CIMultiDict())
    newest = checker.callers.newest(key for check in exchange.checks for key in check.caller_keys)
    return newest or (Credential.of_caller(CIMultiDict()) if checker.has_own_credential else None)


def remember(recent: Recent, entries: Iterable[Entry]) -> None:
    """Note whose resources and findings are whose, and which orders are live."""
    for entry in entries:
        event = entry.event
        if isinstance(event, events.Raised):
            recent.attribute(event.subject, event.write)
        elif isinstance(event, events.Judged) and event.verdict in duplicates.STORED and event.detail:
            judgement, key = _judgement(event), f"{event.resource_type}/{event.detail.resource_id}"
            attribute = key if event.action == "create" else version_key(key, version_of(judgement.stored) or "")
            recent.attribute(deletion_key(key) if event.action == "delete" else attribute, event.subject)
            sent = time.monotonic() - (time.time() - entry.time) - event.seconds
            duplicates.place(recent, event.action, key, judgement, event.subject, sent)


def _judgement(event: events.Judged) -> Judgement:
    detail = event.detail or events.VerdictDetail()
    return Judgement(event.verdict, detail.reason, bodies.load(event.body) if event.body else None, detail.differences)
