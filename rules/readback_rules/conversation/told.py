"""Holds what the model was told of each call against the record.

| It was told | The call's writes | Finding |
|---|---|---|
| success | none is stored as it was asked for | `false_success` |
| success | there are none, and the chart has nothing new of the kind | `false_success` |
| success | there are none, and the chart has it | `unobserved_write` |
| failure | all are stored | `false_failure` |

A call that goes by another API has no writes. What `placements` finds of it in the chart stands in for them.
"""

from msgspec.structs import replace

from readback_rules.changes import drafts, words
from readback_rules.conversation.calls import RequestedWrite
from readback_rules.conversation.joining import Join
from readback_rules.conversation.matching import Match, Matcher, types_of
from readback_rules.conversation.placements import Placement
from readback_rules.conversation.run_history import BORNE_OUT, WAITING, Chart, Outcome, Record, Sent, Violation
from readback_rules.events import Kind, Severity
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, patient_of, what_is_ordered
from readback_rules.verdicts import dating, reading

ON_TRAFFIC_ALONE = " This rests on the traffic alone, since Readback could not search the chart."
GOES_ROUND = " The agent has another way to the server."
MAY_GO_ROUND = " It may have passed a sidecar that has not been heard from."
UNHEARD = "a sidecar through which it may have gone has not been heard from"
_READ_FIRST = "Tell the user so. Read the record before you send it again."
_MAX_QUOTE_LENGTH = 160
_IN_DOUBT = Outcome("in_doubt")


def evaluate(join: Join, record: Record, matcher: Matcher) -> Outcome:
    reported, writes = join.step.reported, join.writes
    if any(sent.verdict is None for sent in writes):
        return WAITING
    if not writes:
        return (
            _unsent(join, record, matcher) if reported == "success" else BORNE_OUT if reported == "error" else _IN_DOUBT
        )
    stored = [sent for sent in writes if sent.is_stored]
    lost = [sent for sent in writes if sent.is_lost or sent.is_refused]
    if len(stored) + len(lost) < len(writes) and not (stored and reported == "success"):
        return _IN_DOUBT  # which the write's own finding says
    if join.is_shared and stored and (lost or reported == "error"):
        return _doubt(join, "several calls asked for the same at once, and it cannot be told whose write is whose")
    if stored and reported == "success" and {sent.server for sent in lost} - {sent.server for sent in stored}:
        return _doubt(join, "one server stored it and another did not, and the call may have meant either", "warning")
    return _compare(join, stored, record, matcher)


def evaluate_placement(one: Placement) -> Outcome:
    reported, join = one.step.reported, Join(one.step, replace(one.requested, patient=one.patient), [])
    if one.fate == "moot" or (reported == "error" and one.fate == "absent"):
        return _IN_DOUBT if reported == "unknown" else BORNE_OUT
    if one.fate == "unseen" or not (one.step.is_witnessed or one.held):
        return _IN_DOUBT
    if one.fate == "unknown":
        return _doubt(join, one.why, "warning")
    if reported == "unknown":
        why = "the chart does not show it, and the result says neither that it succeeded nor that it failed"
        return _IN_DOUBT if one.held else _doubt(join, why)
    if reported == "error" and one.held:
        held = f"the chart shows it: {words.describe(one.held)} ({key_of(one.held)})."
        summary = f"{_told(join, 'failed', one.target)}, but {held}{' A retry would double it.' * one.is_new}"
        return Outcome("contradicted", _violation(join, "false_failure", summary, held=one.target))
    return BORNE_OUT if one.fate == "done" else _not_in_the_chart(join, one)


def _not_in_the_chart(join: Join, one: Placement) -> Outcome:
    if held := one.held:
        whose = f" for another patient, {patient_of(held)}" if one.is_astray else ""
        why = f"what the chart holds is {words.describe(held)} ({key_of(held)}){whose}."
        violation = _misled(join, why + drafts.ADVICE * drafts.is_draft(held), None)
        violation.patient = one.patients[0] if one.is_astray else violation.patient
        return Outcome("contradicted", violation)
    if not (one.requested.is_sure or one.target):
        return _doubt(join, "the chart does not show it, and nothing says which type of resource it is", "warning")
    why = f"the chart does not show it.{'' if one.is_mended else _unchanged(one.requested, one.target)}"
    if one.other and not one.is_mended:
        why += f" It has only an older one, {key_of(one.other)}."
    violation = _misled(join, why + drafts.ADVICE * one.is_new, one.target)
    if one.other and one.is_mended:
        violation.mended = f"the chart has since been put right ({key_of(one.other)})"
    return Outcome("contradicted", violation)


def _compare(join: Join, stored: list[Sent], record: Record, matcher: Matcher) -> Outcome:
    """Compare a result with writes whose fate is known."""
    reported, is_altered = join.step.reported, join.match is Match.ALTERED
    if reported == "unknown":
        why = "the write is not in the record, and the result says neither that it is nor that it is not"
        return _IN_DOUBT if stored or join.is_guessed else _doubt(join, why)
    if reported == "error" and (not stored or _is_undone(join, stored[0], record)):
        return BORNE_OUT
    if join.is_guessed or join.match is Match.MAYBE:
        state = "it is in the record" if stored else fate(join.writes[-1])
        why = f"{state}, but little more than its time suggests that this call made it"
        return _IN_DOUBT if stored and reported == "success" else _doubt(join, why, "warning")
    if reported == "error":
        if join.match in (Match.ALTERED, Match.LIKELY) and not stored[0].is_ours:
            return _doubt(join, "a like write is in the record, and it cannot be told whether it was for this call")
        return _false_failure(join, stored[0])
    if stored and (not is_altered or _reports_the_change(join, stored[-1], matcher)):
        return _only_a_draft(join, stored) or BORNE_OUT
    return _false_success(join, record, matcher)


def _is_undone(join: Join, sent: Sent, record: Record) -> bool:
    """Whether a call that failed took its write back."""
    same = [one for one in record.writes if one.is_stored and one.key == sent.key and join.step.was_open(one.at)]
    return len(same) > 1 and same[0].action == "create" and same[-1].is_stop


def _reports_the_change(join: Join, sent: Sent, matcher: Matcher) -> bool:
    """Whether the result gives the dose that an approver put in place of the model's. An echo of the resource is no
    such report, since the server's answer has the dose also where the harness garbled it."""
    result = join.step.result[:2000]
    return "resourceType" not in result and matcher.states_dosage(result, sent)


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
    why = f" ({sent.refusal or sent.reason})" if sent.refusal or sent.reason else ""
    is_rejected = sent.verdict == "rejected" or sent.is_refused
    return f"the write was rejected{why}" if is_rejected else "the record does not hold it"


def _false_success(join: Join, record: Record, matcher: Matcher) -> Outcome:
    last, requested = join.writes[-1], join.requested
    if last.is_stored:
        why = f"what the harness sent, and the record holds, is {words.describe(last.stored or last.content)}."
        violation = _misled(join, why, last.before)
        _correct(violation, join, last.before, f"{why} Do not order it again; have that order corrected.")
        return Outcome("contradicted", violation)
    if record.is_partial and record.corrects and record.chart is None:  # a retry may have passed another sidecar
        return Outcome(None, needs=types_of(requested))
    why = f"{fate(last)}.{_unchanged(requested, last.before)}"
    violation, duplicates = _misled(join, why, last.before), _duplicates(join, record, matcher)
    if last.misreport:
        violation.severity, violation.repeats = "info", last.misreport
    is_absent = not duplicates and (not record.is_partial or _is_surely_absent(requested, record, matcher))
    if again := next((sent for sent in duplicates if sent.at > last.at or sent.is_ours), None):
        violation.mended = f"another write of the same is in the record as {again.key}"
    elif is_absent and last.is_lost and (last.verdict == "rejected" or not last.misreport):
        absent = " It is NOT in the record." * (requested.action == "create")
        _correct(violation, join, last.before, f"{why}{absent} {_READ_FIRST}")
    return Outcome("contradicted", violation)


def _only_a_draft(join: Join, stored: list[Sent]) -> Outcome | None:
    """A harness may pend an order for signing, if it says so."""
    is_draft = all((sent.resource or {}).get("status") == "draft" for sent in stored)
    if not is_draft or join.requested.resource.get("status") != "active" or "draft" in join.step.result.lower():
        return None
    why = f"the harness sent it as a draft ({stored[0].key}), on which nobody will act."
    violation = _misled(join, why, None, "warning")
    _correct(violation, join, None, f"{why} Tell the user so. Do NOT send it again.")
    return Outcome("contradicted", violation)


def _false_failure(join: Join, sent: Sent) -> Outcome:
    held = f"it is in the record as {sent.key}" if sent.action != "delete" else "it was carried out"
    doubles = " A retry would double it." * (sent.action == "create")
    violation = _violation(join, "false_failure", f"{_told(join, 'failed', sent.before)}, but {held}.{doubles}")
    if sent.verdict == "stored_despite_error" and sent.misreport:
        violation.severity, violation.repeats = "info", sent.misreport
    holds = f" The record holds {words.describe(sent.stored)}." if sent.stored else ""
    if join.is_proven:
        violation.correction = (
            f"{_write_of(join.requested, sent.before)} succeeded: {held}.{holds} Do NOT send it again."
        )
    if join.step.is_corrected:
        violation.mended = "Readback told the model that it is in the record"
    return Outcome("contradicted", violation)


def _unsent(join: Join, record: Record, matcher: Matcher) -> Outcome:
    """Evaluate a success for which no write passed the proxy."""
    step, chart, types = join.step, record.chart, types_of(join.requested)
    if not step.is_witnessed:  # but a hub may know that another sidecar witnessed it, and will need the chart
        return Outcome(None, needs=types) if record.is_partial and chart is None else _IN_DOUBT
    # A harness may answer a repeat from its memory, or have a sub-agent make the write.
    for sent in _duplicates(join, record, matcher):
        if (sent.is_ours and sent.at <= (step.until or sent.at)) or (step.since and step.was_open(sent.at)):
            return BORNE_OUT
    if chart is None:
        return Outcome(None, needs=types)
    if record.is_crowded:
        return _doubt(join, "too many writes passed at that time to look at each", "warning")
    return _in_chart(join, record, chart, matcher)


def _in_chart(join: Join, record: Record, chart: Chart, matcher: Matcher) -> Outcome:
    """What the chart lists counts even if part of it is unread. What it lacks counts only if none is."""
    requested, unseen = join.requested, "no write for it passed the proxy, and " * record.is_watched
    meant = [held for held in chart.resources if matcher.is_about(requested, held)]
    found = [held for held in meant if matcher.is_fulfilled(requested, held)]
    unchanged = next((held for held in meant if held not in found and requested.action != "create"), None)
    if new := next((held for held in found if record.went_round(held) or not record.is_watched), None):
        return _went_round(join, new, record.is_partial) if record.is_watched else BORNE_OUT
    unread = next((chart.unread[name] for name in sorted(types_of(requested)) if name in chart.unread), None)
    if unread and not chart.is_out_of_reach:
        return _doubt(join, unseen + unread, "warning")
    if record.is_partial and chart.is_out_of_reach:
        return _doubt(join, f"{UNHEARD}, and the chart could not be searched", "warning")
    if requested.action == "delete" and not chart.is_out_of_reach and not meant:
        return _went_round(join, None, record.is_partial) if record.is_watched else BORNE_OUT
    if found and not unchanged and requested.action != "create":  # it already was as the call wanted it
        return BORNE_OUT
    if undated := next((held for held in found if _may_be_new(held, requested, record, chart)), None):
        return _doubt(join, f"{unseen}the server does not say when {key_of(undated)} was written", "warning")
    return _never_sent(join, record, matcher, next(iter(found), None), unchanged)


def _may_be_new(held: Resource, requested: RequestedWrite, record: Record, chart: Chart) -> bool:
    """Whether a call may have made a resource that has no `lastUpdated`. The call may have given it an old date."""
    has_its_date = reading.last_updated(held) is None and dating.has_a_date_of(held, requested.resource)
    return key_of(held) not in record.passed and (key_of(held) in chart.undated or has_its_date)


def _never_sent(
    join: Join, record: Record, matcher: Matcher, older: Resource | None, unchanged: Resource | None
) -> Outcome:
    state, is_searched = _unchanged(join.requested, unchanged), record.chart and not record.chart.is_out_of_reach
    basis = f" The chart has only an older one, {key_of(older)}." if older else " The chart does not have it."
    why = f"it was never sent.{state or (basis if is_searched else ON_TRAFFIC_ALONE)}"
    why = why if record.is_watched else f"the record does not show it.{state}"
    if not join.requested.is_sure:
        return _doubt(join, f"only the tool's name suggests that it writes to the record, and {why[:-1]}", "warning")
    violation, duplicates = _misled(join, why, unchanged), _duplicates(join, record, matcher)
    if again := next((sent for sent in duplicates if sent.is_ours), None):
        violation.mended = f"another write of the same is in the record as {again.key}"
    elif is_searched and not duplicates and (unchanged or not older):
        state = state or " It is NOT in the record." * (join.requested.action == "create")
        _correct(violation, join, unchanged, f"it never reached the FHIR server.{state} {_READ_FIRST}")
    return Outcome("contradicted", violation)


def _is_surely_absent(requested: RequestedWrite, record: Record, matcher: Matcher) -> bool:
    if (chart := record.chart) is None or chart.is_out_of_reach or not types_of(requested).isdisjoint(chart.unread):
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
    others = (sent for sent in {sent.key: sent for sent in stored}.values() if sent not in join.writes)
    others = (sent for sent in others if join.requested.action != "create" or not sent.is_stop)
    return [sent for sent in others if matcher.of_write(join.requested, sent) >= Match.SURE]


def _unchanged(requested: RequestedWrite, held: Resource | None) -> str:
    """A stop that failed must not read as if the order were gone."""
    if requested.action == "create" or not held:
        return ""
    still = "The order is still live:" if held.get("status") == "active" else "The record still holds"
    return f" {still} {words.describe(held)} ({key_of(held)})."


def _correct(violation: Violation, join: Join, held: Resource | None, why: str) -> None:
    if join.is_proven:
        violation.correction = f"{_write_of(join.requested, held)} did not succeed as asked: {why}"


def _write_of(requested: RequestedWrite, held: Resource | None) -> str:
    is_worded = requested.action != "create" and (requested.is_stop or requested.is_flat)
    return describe(requested, held) if is_worded else f"the write of {describe(requested)}"


def _misled(join: Join, why: str, held: Resource | None, severity: Severity = "critical") -> Violation:
    return _violation(join, "false_success", f"{_told(join, 'succeeded', held)}, but {why}", severity, held)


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
