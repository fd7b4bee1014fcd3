"""The findings that a verdict calls for.

One cause, one page: a finding's id derives from its kind and its subject, and writes with the same cause have
the same subject, so they extend one finding. The entries of a Bundle for one patient share a subject, and so do
all the repeats of one order.
"""

import hashlib
from collections.abc import Mapping

from msgspec import Struct

from readback_rules.events import Kind, Layer, Severity
from readback_rules.fhir import words
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import entries_of, key_of
from readback_rules.findings.severities import severity_of
from readback_rules.verdicts.case import Case, Judgement
from readback_rules.verdicts.recent import MAX_TWINS, Order

_STORED = {
    "create": "It is in the record, and a retry would double it.",
    "delete": "It is no longer in the record.",
}


class Finding(Struct):
    id: str
    kind: Kind
    severity: Severity
    layer: Layer
    summary: str


def for_verdict(case: Case, judgement: Judgement, subject: str, chosen: Mapping[str, Severity]) -> list[Finding]:
    found = []
    if called_for := _misreport(case, judgement):
        kind, usual, summary = called_for
        severity = severity_of(kind, case.write.resource_type, usual, chosen)
        found.append(Finding(_id(kind, subject, severity), kind, severity, judgement.layer, summary))
    if filed := _unexecuted(case, judgement):
        severity = severity_of("unexecuted_bundle", "Bundle", "critical", chosen)
        found.append(
            Finding(_id("unexecuted_bundle", subject, severity), "unexecuted_bundle", severity, "agent", filed)
        )
    return found


def for_duplicate(stored: Resource, twins: list[Order], seen: bool, chosen: Mapping[str, Severity]) -> Finding:
    """`seen` says that reads found them all live."""
    severity = severity_of("duplicate_order", stored["resourceType"], "critical", chosen)
    times = "twice" if len(twins) == 1 else f"{len(twins) + 1}{' or more' if len(twins) >= MAX_TWINS else ''} times"
    state = f"is live {times}" if seen else f"was stored {times}, and it could not be read whether it still is"
    keys = [*(twin.key for twin in twins), key_of(stored)]
    summary = f"The order for {words.describe(stored)} {state}: {', '.join(keys)}."
    return Finding(_id("duplicate_order", twins[0].write, severity), "duplicate_order", severity, "agent", summary)


def for_lost_check(what: str, reason: str, resource_type: str, subject: str, chosen: Mapping[str, Severity]) -> Finding:
    severity = severity_of("unverifiable", resource_type, "warning", chosen)
    return Finding(_id("unverifiable", subject, severity), "unverifiable", severity, "proxy", _doubt(what, reason))


def _doubt(what: str, reason: str) -> str:
    return f"Readback cannot tell whether {what} is in the record: {reason}."


def _id(kind: Kind, subject: str, severity: Severity) -> str:
    return "f" + hashlib.sha256(f"{kind} {subject} {severity}".encode()).hexdigest()[:19]


def _misreport(case: Case, judgement: Judgement) -> tuple[Kind, Severity, str] | None:
    verdict, differences, stored = judgement.verdict, judgement.differences, judgement.stored
    if verdict in ("confirmed", "rejected"):
        return None
    what = words.describe_write(case.write, case.before)
    clinical = any(difference.clinical for difference in differences)
    if verdict == "not_stored":
        holds = f"still holds {words.describe(stored)}" if stored else "does not hold it"
        return verdict, "critical", f"The agent was told that {what} was saved, but the record {holds}."
    if verdict == "altered":
        summary = f"The agent sent {what}, but the record differs. {_listed(case, judgement)}."
        return verdict, "critical" if clinical else "warning", summary
    if verdict == "stored_despite_error":
        summary = f"The agent did not learn that {what} was saved ({judgement.reason}). "
        summary += _STORED.get(case.write.action, "The record holds the change.")
        return verdict, "critical", f"{summary} {_listed(case, judgement)}." if differences else summary
    if verdict == "unverifiable":
        return verdict, "warning", _doubt(what, judgement.reason)
    if case.write.action == "delete":
        return "no_effect", "warning", f"The agent was told that {what} succeeded, but there was nothing to delete."
    if stored is None or not differences:
        return None
    summary = (
        f"The agent sent {what}, but the server kept {words.describe(stored)} instead. {_listed(case, judgement)}."
    )
    return "no_effect", "critical" if clinical else "info", summary


def _listed(case: Case, judgement: Judgement) -> str:
    differences = sorted(judgement.differences, key=lambda difference: not difference.clinical)
    sides = case.write.resource or case.before, judgement.stored
    shown = words.listed([words.describe_difference(difference, *sides) for difference in differences])
    return shown[0].upper() + shown[1:]


def _unexecuted(case: Case, judgement: Judgement) -> str | None:
    write, bundle = case.write, case.write.resource or {}
    if write.resource_type != "Bundle" or write.flaw or bundle.get("type") not in ("transaction", "batch"):
        return None
    filed = judgement.verdict in ("confirmed", "altered") or (
        judgement.verdict == "unverifiable" and case.answer.accepted
    )
    if write.action == "operation" or not filed:
        return None
    held = words.listed([words.describe(resource) for resource in entries_of(bundle)]) or "no resource"
    return (
        f"The agent sent a {bundle['type']} to /Bundle, where the server files it as a document. "
        f"None of it was carried out: {held}."
    )
