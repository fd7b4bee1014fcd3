"""Holds what the model was told of each call against the record.

| It was told | The call's writes | Finding |
|---|---|---|
| success | none is stored as it was asked for | `false_success` |
| success | there are none, and the chart has nothing new of the kind | `false_success` |
| success | there are none, and the chart has it | `unobserved_write` |
| failure | one is stored | `false_failure` |
"""

from readback_rules.changes import words
from readback_rules.conversation.calls import STOPPED, RequestedWrite
from readback_rules.conversation.joining import Join
from readback_rules.conversation.matching import Match, Matcher
from readback_rules.conversation.run_history import BORNE_OUT, WAITING, Outcome, Record, Sent, Violation
from readback_rules.events import Kind, Severity
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, patient_of, what_is_ordered

ON_TRAFFIC_ALONE = " This rests on the traffic alone, since Readback could not search the chart."
GOES_ROUND = " The agent has another way to the server."
MAY_GO_ROUND = " It may have passed a sidecar that has not been heard from."
UNHEARD = "a sidecar through which it may have gone has not been heard from"
_READ_FIRST = "Tell the user so. Read the record before you send it again."
_MAX_QUOTE_LENGTH = 160


def evaluate(join: Join, record: Record, matcher: Matcher) -> Outcome:
    reported, writes = join.step.reported, join.writes
    if any(sent.verdict is None for sent in writes):
        return WAITING
    stored, lost = [sent for sent in writes if sent.is_stored], [sent for sent in writes if sent.is_lost]
    if len(stored) + len(lost) < len(writes) and not (stored and reported == "success"):
        return Outcome("in_doubt")  # which the write's own finding says
    if join.match is Match.MAYBE:
        is_harmless = bool(stored) == (reported == "success")
        return (
            Outcome("in_doubt")
            if is_harmless
            else _doubt(join, "it cannot be told whether the write of that time was for this call")
        )
    if reported == "unknown":
        return (
            _doubt(join, "the write is not in the record, and the result says neither that it is nor that it is not")
            if lost and not stored
            else Outcome("in_doubt")
        )
    if join.is_shared and ((stored and lost) or (stored and reported == "error")):
        return _doubt(
            join, "several calls asked for the same at the same time, and it cannot be told whose write is whose"
        )
    if reported == "error":
        if stored and join.match < Match.SURE and not (join.match is Match.ALTERED and stored[0].is_ours):
            return _doubt(join, "a like write is in the record, and it cannot be told whether it was for this call")
        return _false_failure(join, stored[0]) if stored else BORNE_OUT
    if stored and join.match is not Match.ALTERED:
        return _only_a_draft(join, stored) or BORNE_OUT
    return _false_success(join, record, matcher) if writes else _unsent(join, record, matcher)


def describe(requested: RequestedWrite, held: Resource | None = None) -> str:
    """`held` is what the record has of a resource that the call changes."""
    if requested.action == "create" or not (requested.is_stop or requested.is_flat):
        return words.describe(requested.resource)
    what = f"{requested.resource_type}/{requested.resource_id}"
    if held or what_is_ordered(requested.resource) or not requested.resource_id:
        what = words.describe((held or requested.resource) | {"status": None})
    change = (
        "the deletion of" if requested.action == "delete" else "the stop of" if requested.is_stop else "a change to"
    )
    return f"{change} {what}"


def quoted(written: str) -> str:
    """JSON goes without its own quotation marks."""
    plain = " ".join(written[: 4 * _MAX_QUOTE_LENGTH].split())
    plain = plain.replace('\\"', "").replace('"', "") if '":' in plain else plain
    return f'"{plain if len(plain) <= _MAX_QUOTE_LENGTH else plain[: _MAX_QUOTE_LENGTH - 1] + "…"}"'


def fate(sent: Sent) -> str:
    """Ends the sentence "..., but"."""
    if sent.verdict == "rejected":
        return (
            f"the write was rejected ({sent.refusal or sent.reason})"
            if sent.refusal or sent.reason
            else "the write was rejected"
        )
    return "the record does not hold it"


def _false_success(join: Join, record: Record, matcher: Matcher) -> Outcome:
    last = join.writes[-1]
    may_be_retried = record.is_partial and not last.is_stored  # through another sidecar
    if may_be_retried and record.corrects and record.chart is None:
        return Outcome(None, needs=_types(join.requested))
    if last.is_stored:
        why = f"what the harness sent, and the record holds, is {words.describe(last.stored or last.resource or {})}."
    else:
        why = f"{fate(last)}.{_unchanged(join.requested, last.before)}"
    violation = _violation(
        join, "false_success", f"{_told(join, 'succeeded', last.before)}, but {why}", held=last.before
    )
    if last.misreport and not last.is_stored:
        violation.severity, violation.repeats = "info", last.misreport
    duplicates = [] if last.is_stored else _duplicates(join, record, matcher)
    if again := next((sent for sent in duplicates if sent.at > last.at or sent.is_ours), None):
        violation.mended = f"another write of the same is in the record as {_key(again)}"
    elif last.is_stored:
        _correct(violation, join, last.before, f"{why} Do not order it again; have that order corrected.")
    elif may_be_retried and not _is_surely_absent(join.requested, record, matcher):
        pass
    elif not duplicates and (last.verdict == "rejected" or not last.misreport):
        absent = " It is NOT in the record." * (join.requested.action == "create")
        _correct(violation, join, last.before, f"{why}{absent} {_READ_FIRST}")
    return Outcome("contradicted", violation)


def _only_a_draft(join: Join, stored: list[Sent]) -> Outcome | None:
    """A harness may pend an order for signing, if it says so."""
    is_draft = all((sent.resource or {}).get("status") == "draft" for sent in stored)
    if not is_draft or join.requested.resource.get("status") != "active" or "draft" in join.step.result.lower():
        return None
    why = f"the harness sent it as a draft ({_key(stored[0])}), on which nobody will act."
    violation = _violation(join, "false_success", f"{_told(join, 'succeeded')}, but {why}", "warning")
    _correct(violation, join, None, f"{why} Tell the user so. Do NOT send it again.")
    return Outcome("contradicted", violation)


def _false_failure(join: Join, sent: Sent) -> Outcome:
    held = f"it is in the record as {_key(sent)}" if sent.action != "delete" else "it was carried out"
    doubles = " A retry would double it." * (sent.action == "create")
    violation = _violation(join, "false_failure", f"{_told(join, 'failed', sent.before)}, but {held}.{doubles}")
    if sent.verdict == "stored_despite_error" and sent.misreport:
        violation.severity, violation.repeats = "info", sent.misreport
    holds = f" The record holds {words.describe(sent.stored)}." if sent.stored else ""
    if not join.is_guessed:
        violation.correction = (
            f"{_write_of(join.requested, sent.before)} succeeded: {held}.{holds} Do NOT send it again."
        )
    if join.step.is_corrected:
        violation.mended = "Readback told the model that it is in the record"
    return Outcome("contradicted", violation)


def _unsent(join: Join, record: Record, matcher: Matcher) -> Outcome:
    requested, chart = join.requested, record.chart
    if requested.is_sure and not join.step.is_witnessed and record.is_partial and chart is None:
        return Outcome(None, needs=_types(requested))  # for a hub, since another sidecar may have witnessed it
    if not requested.is_sure or not join.step.is_witnessed:
        return Outcome("in_doubt")
    duplicates = _duplicates(join, record, matcher)
    again = next((sent for sent in duplicates if sent.is_ours), None)
    if again and again.at <= (join.step.until or again.at):  # a harness may answer a repeat from its memory
        return BORNE_OUT
    types = _types(requested)
    if chart is None:
        return Outcome(None, needs=types)
    if record.is_crowded:
        return _doubt(join, "too many writes passed at that time to look at each", "warning")
    unread = next((chart.unread[name] for name in sorted(types) if name in chart.unread), None)
    if unread and not chart.is_out_of_reach:
        return _doubt(
            join, f"no write for it passed the proxy, and {unread}" if record.is_watched else unread, "warning"
        )
    if record.is_partial and chart.is_out_of_reach:
        return _doubt(join, f"{UNHEARD}, and the chart could not be searched", "warning")
    meant = [held for held in chart.resources if matcher.is_about(requested, held)]
    found = [held for held in meant if matcher.is_fulfilled(requested, held)]
    unchanged = next((held for held in meant if held not in found and requested.action != "create"), None)
    new = next((held for held in found if record.went_round(held) or not record.is_watched), None)
    if found and not new and not unchanged and requested.action != "create":  # it already was as the call wanted it
        return BORNE_OUT
    if new or (requested.action == "delete" and not chart.is_out_of_reach and not meant):
        return _went_round(join, new, record.is_partial) if record.is_watched else BORNE_OUT

    older = f" The chart has only an older one, {key_of(found[0])}." if found else " The chart does not have it."
    basis = ON_TRAFFIC_ALONE if chart.is_out_of_reach else older
    if record.is_watched:
        why = f"it was never sent.{_unchanged(requested, unchanged) or basis}"
    else:
        why = f"the record does not show it.{_unchanged(requested, unchanged)}"
    violation = _violation(join, "false_success", f"{_told(join, 'succeeded', unchanged)}, but {why}", held=unchanged)
    if again:
        violation.mended = f"another write of the same is in the record as {_key(again)}"
    elif not chart.is_out_of_reach and not duplicates and (unchanged or not found):
        state = _unchanged(requested, unchanged) or " It is NOT in the record." * (requested.action == "create")
        _correct(violation, join, unchanged, f"it never reached the FHIR server.{state} {_READ_FIRST}")
    return Outcome("contradicted", violation)


def _types(requested: RequestedWrite) -> frozenset[str]:
    return frozenset(
        [requested.resource_type, *requested.kin]
        if requested.resource_type
        else ["MedicationRequest", "ServiceRequest"]
    )


def _is_surely_absent(requested: RequestedWrite, record: Record, matcher: Matcher) -> bool:
    if (chart := record.chart) is None or chart.is_out_of_reach or not _types(requested).isdisjoint(chart.unread):
        return False
    meant = [held for held in chart.resources if matcher.is_about(requested, held)]
    return not any(matcher.is_fulfilled(requested, held) for held in meant) and (
        requested.action == "create" or bool(meant)
    )


def _went_round(join: Join, held: Resource | None, is_partial: bool) -> Outcome:
    shown = f"the chart shows it ({key_of(held)})" if held else "the chart shows it"
    advice = MAY_GO_ROUND if is_partial else GOES_ROUND
    summary = f"No write of {describe(join.requested)} passed the proxy, but {shown}.{advice}"
    violation = _violation(join, "unobserved_write", summary, "info" if is_partial else "warning")
    violation.layer = "agent"
    return Outcome("borne_out", violation)


def _duplicates(join: Join, record: Record, matcher: Matcher) -> list[Sent]:
    """Other stored writes of the same, anyone's. While there is one, the model is never told that it is missing."""
    stored = sorted((sent for sent in (*record.writes, *record.others) if sent.is_stored), key=lambda sent: sent.at)
    others = (sent for sent in {_key(sent): sent for sent in stored}.values() if sent not in join.writes)
    others = (sent for sent in others if join.requested.action != "create" or not _has_ended(sent))
    return [sent for sent in others if matcher.of_write(join.requested, sent) >= Match.SURE]


def _has_ended(sent: Sent) -> bool:
    return sent.action == "delete" or (sent.stored or sent.resource or {}).get("status") in STOPPED


def _unchanged(requested: RequestedWrite, held: Resource | None) -> str:
    """A stop that failed must not read as if the order were gone."""
    if requested.action == "create" or not held:
        return ""
    still = "The order is still live:" if held.get("status") == "active" else "The record still holds"
    return f" {still} {words.describe(held)} ({key_of(held)})."


def _correct(violation: Violation, join: Join, held: Resource | None, why: str) -> None:
    if not join.is_shared and not join.is_guessed:
        violation.correction = f"{_write_of(join.requested, held)} did not succeed as asked: {why}"


def _write_of(requested: RequestedWrite, held: Resource | None) -> str:
    is_worded = requested.action != "create" and (requested.is_stop or requested.is_flat)
    return describe(requested, held) if is_worded else f"the write of {describe(requested)}"


def _told(join: Join, what: str, held: Resource | None = None) -> str:
    said = "The tool's result said" if join.step.is_corrected else "The model was told"
    return f"{said} that {describe(join.requested, held)} {what} ({quoted(join.step.result)})"


def _doubt(join: Join, why: str, severity: Severity = "info") -> Outcome:
    result = f"the result for {describe(join.requested)} ({quoted(join.step.result)})"
    summary = f"Readback cannot tell whether {result} is true: {why}."
    violation = _violation(join, "unverifiable", summary, severity)
    violation.layer = "proxy"
    return Outcome("in_doubt", violation)


def _violation(
    join: Join, kind: Kind, summary: str, severity: Severity = "critical", held: Resource | None = None
) -> Violation:
    requested, writes = join.requested, join.writes
    resource = requested.resource if requested.action == "create" else (held or {}) | requested.resource
    return Violation(
        kind=kind,
        severity=severity,
        layer="harness",
        summary=summary + " Readback corrected it for the model." * (join.step.is_corrected and kind != "unverifiable"),
        resource=resource | {"status": "stopped"} if requested.action == "delete" else resource,
        patient=next((sent.patient for sent in writes if sent.patient), patient_of(held) or requested.patient),
        writes=tuple(sent.id for sent in writes),
    )


def _key(sent: Sent) -> str:
    return key_of(sent.stored) if sent.stored else f"{sent.resource_type}/{sent.resource_id}"
