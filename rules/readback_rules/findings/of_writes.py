"""Builds the findings about a write, from its verdict."""

from typing import Any

from msgspec.structs import replace

from readback_rules.changes import drafts, words
from readback_rules.events import FindingDetail, Judged, Kind, Layer, Raised, Severity, VerdictDetail
from readback_rules.fhir import bodies
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.resources import entries_of, key_of
from readback_rules.fhir.types import ORDERS
from readback_rules.fhir.writes import Write
from readback_rules.findings import causes, ranking, suppressions
from readback_rules.findings.finding import Finding, Policy, make_id
from readback_rules.findings.severities import severity_of
from readback_rules.orders.equivalence import is_live
from readback_rules.verdicts.across_sidecars import Stored
from readback_rules.verdicts.case import Case, Judgement, LostUpdate, of_no_write
from readback_rules.verdicts.recent import MAX_DUPLICATES, RecentOrder

_LOST_UPDATES: dict[str, tuple[str, Layer]] = {
    "old_copy": ("the agent worked from a copy that was out of date", "agent"),
    "ignored_condition": ("the server ignored that the version in If-Match was out of date", "server"),
    "create": ("the server stored a new entry over one that already existed", "server"),
}
_STORED = {
    "create": "It is in the record, and a retry would create a duplicate.",
    "delete": "It is no longer in the record.",
}


def for_verdict(case: Case, judgement: Judgement, subject: str, policy: Policy) -> list[Finding]:
    found = []
    if (kind := judgement.verdict) not in ("confirmed", "rejected"):
        hidden_by, left = _suppressed(kind, case, judgement, policy)
        if called_for := _misreport(case, left):
            found.append(_finding(kind, *called_for, case, left, subject, policy, hidden_by))
    if lost := judgement.lost_update:
        found.append(_for_lost_update(case, judgement, lost, subject, policy))
    if judgement.ignored_matches:
        found.append(_for_ignored_condition(case, judgement, subject, policy))
    if filed := _unexecuted(case, judgement):
        judgement = replace(judgement, layer="agent")
        hidden_by, _ = _suppressed("unexecuted_bundle", case, judgement, policy)
        found.append(_finding("unexecuted_bundle", "critical", filed, case, judgement, subject, policy, hidden_by))
    return found


def _for_lost_update(case: Case, judgement: Judgement, lost: LostUpdate, subject: str, policy: Policy) -> Finding:
    why, layer = _LOST_UPDATES[lost.cause]
    stored, names = judgement.stored or {}, ("it was", "now it is")
    changes = words.describe_differences(lost.changes, lost.replaced, stored, names)
    if lost.replaced is None:
        harm, why = f"may have replaced what {key_of(stored)} held", "the server did not store it as a first version"
    elif lost.cause == "create":
        harm = f"replaced {words.describe(lost.replaced)} ({key_of(stored)})"
    else:
        harm = f"{'undid' if lost.is_certain else 'may have undone'} a change that someone else had made"
    summary = f"The agent sent {words.describe_write(case.write, case.before)}, which {harm}: {why}."
    summary += f" {changes}." if changes else ""
    judgement = replace(judgement, reason=why, layer=layer, differences=lost.changes)
    hidden_by, _ = _suppressed("lost_update", case, judgement, policy)
    usual: Severity = "critical" if lost.is_certain else "warning"
    return _finding("lost_update", usual, summary, case, judgement, subject, policy, hidden_by)


def _for_ignored_condition(case: Case, judgement: Judgement, subject: str, policy: Policy) -> Finding:
    stored, matches = judgement.stored or {}, judgement.ignored_matches[:MAX_DUPLICATES]
    keys = (*map(key_of, matches), key_of(stored))
    summary = (
        f"The agent sent {words.describe_write(case.write)}, to be stored only if it was not there yet. The server "
        f"stored it although it held {words.describe(matches[0])}. Both are in the record: {', '.join(keys)}."
    )
    judgement = replace(judgement, reason=causes.IGNORED_CONDITION, layer="server", differences=[])
    hidden_by, _ = _suppressed("duplicate_order", case, judgement, policy)
    usual: Severity = "critical" if is_live(stored) and any(map(is_live, matches)) else "warning"
    finding = _finding("duplicate_order", usual, summary, case, judgement, subject, policy, hidden_by)
    return replace(finding, resources=keys)


def for_duplicate(
    case: Case, judgement: Judgement, duplicates: list[RecentOrder], seen: bool, policy: Policy
) -> Finding:
    """`seen` is true if reads found them all live, and false if the record could not be read."""
    stored, judgement = judgement.stored or {}, replace(judgement, layer="agent")
    times = (
        "twice"
        if len(duplicates) == 1
        else f"{len(duplicates) + 1}{' or more' if len(duplicates) >= MAX_DUPLICATES else ''} times"
    )
    state = (
        f"is live {times}" if seen else f"was stored {times}, and Readback could not read whether each is still live"
    )
    keys = (*(duplicate.key for duplicate in duplicates), key_of(stored))
    summary = f"The order for {words.describe(stored)} {state}: {', '.join(keys)}."
    hidden_by, _ = _suppressed("duplicate_order", case, judgement, policy)
    finding = _finding("duplicate_order", "critical", summary, case, judgement, duplicates[0].write, policy, hidden_by)
    return replace(finding, resources=keys)


def for_forwarded_retry(case: Case, judgement: Judgement, write: str, duplicates: list[str], policy: Policy) -> Finding:
    """For a create that enforce mode forwarded unchecked. `duplicates` are the copies that a read has since found."""
    what, judgement = words.describe_write(case.write), replace(judgement, layer="agent")
    keys = (*duplicates, key_of(judgement.stored)) if duplicates and judgement.stored else ()
    summary = f"The agent sent {what} again, and Readback could not check whether the first was stored."
    summary += (
        f" It is in the record twice: {', '.join(keys or duplicates)}."
        if duplicates
        else " It may be in the record twice."
    )
    hidden_by, _ = _suppressed("duplicate_order", case, judgement, policy)
    usual: Severity = "critical" if case.write.resource_type in ORDERS else "warning"
    finding = _finding("duplicate_order", usual, summary, case, judgement, write, policy, hidden_by)
    return replace(finding, resources=keys)


def for_withheld(case: Case, judgement: Judgement, subject: str, policy: Policy) -> Finding:
    """The agent may have meant a second order, so each withheld create is reported."""
    summary = f"Readback treated {words.describe_write(case.write)} as a retry: {judgement.reason}."
    judgement = replace(judgement, layer="proxy")
    hidden_by, _ = _suppressed("withheld_retry", case, judgement, policy)
    return _finding("withheld_retry", "warning", summary, case, judgement, subject, policy, hidden_by)


def for_fleet_duplicate(judged: Judged, last: Stored, duplicates: list[Stored], seen: bool, policy: Policy) -> Raised:
    """Like `for_duplicate`, but for a hub, which has the verdict and not the request."""
    held, detail = bodies.load(judged.body or b"{}"), judged.detail or VerdictDetail()
    case = of_no_write(Base(""), last.at)
    case.write = Write(action="create", resource_type=judged.resource_type, resource=held)
    orders = [RecentOrder(duplicate.key, duplicate.write, duplicate.at, duplicate.codes) for duplicate in duplicates]
    finding = for_duplicate(case, Judgement(judged.verdict, stored=held), orders, seen, policy)
    facts: dict[str, Any] = {
        name: getattr(finding, name) for name in ("kind", "severity", "layer", "cause", "urgency", "suppressed_by")
    }
    said = FindingDetail(
        patients=detail.patients,
        summary=finding.summary,
        cause=finding.cause_in_words,
        resources=finding.resources,
        run=detail.run,
    )
    facts |= {"agent": judged.agent, "agent_version": judged.agent_version}
    return Raised(subject=finding.id, write=last.write, detail=said, **facts)


def for_presumed(judged: Judged, policy: Policy) -> Raised:
    """For a write whose sidecar is gone, and left its check open."""
    detail, kind = judged.detail or VerdictDetail(), judged.resource_type
    severity = severity_of("unverifiable", kind, "warning", policy.severities)
    cause = f"Readback cannot check {kind} writes: {detail.reason}."
    summary = f"Readback cannot tell whether {detail.description or 'a write'} is in the record: {detail.reason}."
    return Raised(
        subject=presumed_id(judged.subject),
        kind="unverifiable",
        severity=severity,
        layer="proxy",
        write=judged.subject,
        cause=make_id("c", "unverifiable", cause, severity, "proxy"),
        agent=judged.agent,
        agent_version=judged.agent_version,
        detail=FindingDetail(patients=detail.patients, summary=summary, cause=cause, run=detail.run),
    )


def presumed_id(write: str) -> str:
    return make_id("f", "presumed", write)


def _suppressed(kind: Kind, case: Case, judgement: Judgement, policy: Policy) -> tuple[tuple[str, ...], Judgement]:
    """Return the suppressions that hide a finding, and the judgement without the suppressed differences."""
    if not policy.suppressions or (kind != "unverifiable" and ranking.urgency(case, judgement, ()) == "failed_stop"):
        return (), judgement
    hidden_by, left = suppressions.apply(
        policy.suppressions, kind, case.write.resource_type, judgement.reason, judgement.differences, case.sent_at
    )
    return hidden_by, replace(judgement, differences=left)


def _finding(
    kind: Kind,
    usual: Severity,
    summary: str,
    case: Case,
    judgement: Judgement,
    subject: str,
    policy: Policy,
    hidden_by: tuple[str, ...],
) -> Finding:
    severity = severity_of(kind, case.write.resource_type, usual, policy.severities)
    cause = causes.in_words(kind, case, judgement.reason, judgement.differences)
    key = key_of(judgement.stored) if judgement.stored else case.key
    return Finding(
        id=make_id("f", kind, subject, severity, bool(hidden_by)),
        kind=kind,
        severity=severity,
        layer=judgement.layer,
        summary=summary,
        cause=make_id("c", kind, cause, severity, judgement.layer),
        cause_in_words=cause,
        urgency=ranking.urgency(case, judgement, policy.high_alert),
        suppressed_by=hidden_by,
        resources=(key,) if key else (),
    )


def _misreport(case: Case, judgement: Judgement) -> tuple[Severity, str] | None:
    verdict, differences, stored = judgement.verdict, judgement.differences, judgement.stored
    what = words.describe_write(case.write, case.before)
    clinical = any(difference.clinical for difference in differences)
    told = " Readback told the agent so." if case.corrected else ""
    if verdict == "not_stored":
        holds = f"still holds {words.describe(stored)}" if stored else "does not hold it"
        said = "The server said" if case.corrected else "The agent was told"
        return "critical", f"{said} that {what} was saved, but the record {holds}.{told}"
    if verdict == "altered":
        summary = f"The agent sent {what}, but the record differs. {_listed(case, judgement)}.{told}"
        if case.may_await_signing and any(map(drafts.is_drafting, differences)):
            summary += drafts.ADVICE
        return "critical" if clinical else "warning", summary
    if verdict == "stored_despite_error":
        summary = f"The agent did not learn that {what} was saved ({judgement.reason}). "
        summary += _STORED.get(case.write.action, "The record holds the change.")
        if case.corrected:
            summary = f"The server saved {what}, although {judgement.reason}.{told}"
        return "critical", f"{summary} {_listed(case, judgement)}." if differences else summary
    if verdict == "unverifiable":
        return "warning", f"Readback cannot tell whether {what} is in the record: {judgement.reason}."
    if case.write.action == "delete":
        return "warning", f"The agent was told that {what} succeeded, but there was nothing to delete."
    if stored and not (clinical or case.write.condition):
        return "warning", f"The agent sent {what}, and the server made nothing new: it named {key_of(stored)} instead."
    if stored is None or not differences:
        return None
    kept = f"the server kept {words.describe(stored)} instead"
    return "critical" if clinical else "info", f"The agent sent {what}, but {kept}. {_listed(case, judgement)}.{told}"


def _listed(case: Case, judgement: Judgement) -> str:
    sent = case.write.resource or words.as_patched(case.write.patch, case.before, judgement.stored)
    return words.describe_differences(judgement.differences, sent, judgement.stored)


def _unexecuted(case: Case, judgement: Judgement) -> str | None:
    write, bundle = case.write, case.write.resource or {}
    if write.resource_type != "Bundle" or write.flaw or bundle.get("type") not in ("transaction", "batch"):
        return None
    is_taken = case.answer.accepted and not case.answer.is_asynchronous
    filed = judgement.verdict in ("confirmed", "altered") or (
        is_taken if judgement.verdict == "unverifiable" else case.corrected and bool(judgement.stored)
    )
    if write.action == "operation" or not filed:
        return None
    held = words.listed([words.describe(resource) for resource in entries_of(bundle)]) or "no resource"
    return (
        f"The agent sent a {bundle['type']} to /Bundle, where the server files it as a document. "
        f"None of it was carried out: {held}."
    )
