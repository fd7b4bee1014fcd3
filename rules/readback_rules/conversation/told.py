"""Holds what the model was told of each call against the record.

| It was told | The call's writes | Finding |
|---|---|---|
| success | none is stored | `false_success` |
| success | there are none, and the chart has nothing new of the kind | `false_success` |
| success | there are none, and the chart has it | `unobserved_write` |
| failure | one is stored | `false_failure` |
"""

from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.conversation import joining
from readback_rules.conversation.calls import Wish
from readback_rules.conversation.joining import Join, Match
from readback_rules.conversation.story import BORNE_OUT, WAITING, Charge, Outcome, Record, Sent
from readback_rules.events import Kind, Severity
from readback_rules.fhir import words
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.elements import WITHDRAWN
from readback_rules.fhir.resources import key_of, patient_of
from readback_rules.fhir.types import ORDERS

ON_TRAFFIC_ALONE = " This rests on the traffic alone, since Readback could not search the chart."
GOES_ROUND = " The agent has another way to the server."
_LONGEST_QUOTE = 160


def weigh(join: Join, record: Record, vocabulary: Vocabulary) -> Outcome:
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
        if stored and join.match is Match.LIKELY:
            return _doubt(join, "a like write is in the record, and it cannot be told whether it was for this call")
        return _false_failure(join, stored[0]) if stored else BORNE_OUT
    if stored and join.match is not Match.OTHER_DOSE:
        return BORNE_OUT
    return _false_success(join, record, vocabulary) if writes else _unsent(join, record, vocabulary)


def describe(wish: Wish) -> str:
    address = f"{wish.resource_type}/{wish.resource_id}"
    if wish.action == "delete":
        return f"the deletion of {address}"
    if wish.resource_id and wish.is_flat:
        return f"{'the stop of' if wish.resource.get('status') in WITHDRAWN else 'a change to'} {address}"
    return words.describe(wish.resource)


def quoted(written: str) -> str:
    plain = " ".join(written[: 4 * _LONGEST_QUOTE].split())
    return f'"{plain if len(plain) <= _LONGEST_QUOTE else plain[: _LONGEST_QUOTE - 1] + "…"}"'


def fate(sent: Sent) -> str:
    """Ends the sentence "..., but"."""
    if sent.verdict == "rejected":
        return (
            f"the write was rejected ({sent.refusal or sent.reason})"
            if sent.refusal or sent.reason
            else "the write was rejected"
        )
    return "the record does not hold it"


def _false_success(join: Join, record: Record, vocabulary: Vocabulary) -> Outcome:
    last = join.writes[-1]
    if last.is_stored:
        why = f"what the harness sent, and the record holds, is {words.describe(last.stored or last.resource or {})}"
        advice = "Do not order it again; have that order corrected."
    else:
        why, advice = fate(last), "It is NOT in the record. Tell the user so, or correct the request and send it again."
    charge = _charge(join, "false_success", f"{_told(join, 'succeeded')}, but {why}.")
    if last.misreport and not last.is_stored:
        charge.severity, charge.repeats = "info", last.misreport
    again = _placed_by_another_call(join, record, vocabulary, after=last.at)
    if again and not last.is_stored:
        charge.mended = f"the same was written again, and is in the record as {_key(again)}"
    elif not join.is_shared and (last.verdict == "rejected" or last.is_stored or not last.misreport):
        charge.correction = f"the write of {describe(join.wish)} did not succeed as asked: {why}. {advice}"
    return Outcome("contradicted", charge)


def _false_failure(join: Join, sent: Sent) -> Outcome:
    held = f"it is in the record as {_key(sent)}" if sent.action != "delete" else "it was carried out"
    charge = _charge(
        join,
        "false_failure",
        f"{_told(join, 'failed')}, but {held}.{' A retry would double it.' * (sent.action == 'create')}",
    )
    if sent.verdict == "stored_despite_error" and sent.misreport:
        charge.severity, charge.repeats = "info", sent.misreport
    holds = f" The record holds {words.describe(sent.stored)}." if sent.stored else ""
    charge.correction = f"the write of {describe(join.wish)} succeeded: {held}.{holds} Do NOT send it again."
    if join.step.is_corrected:
        charge.mended = "Readback told the model that it is in the record"
    return Outcome("contradicted", charge)


def _unsent(join: Join, record: Record, vocabulary: Vocabulary) -> Outcome:
    wish, chart = join.wish, record.chart
    if not wish.is_sure or not join.step.is_witnessed:
        return Outcome("in_doubt")
    again = _placed_by_another_call(join, record, vocabulary, after=0)
    if again and again.at <= (join.step.until or again.at):  # a harness may answer a repeat from its memory
        return BORNE_OUT
    resource_type = str(wish.resource["resourceType"])
    types = frozenset([resource_type] if wish.resource_type else ["MedicationRequest", "ServiceRequest"])
    if chart is None:
        return Outcome(None, needs=types)
    if record.is_crowded:
        return _doubt(join, "too many writes passed at that time to look at each")
    if (
        unread := next((chart.unread[name] for name in types if name in chart.unread), None)
    ) and not chart.is_out_of_reach:
        return _doubt(join, f"no write for it passed the proxy, and {unread}", "warning")
    found = [held for held in chart.resources if is_fulfilled(wish, held, vocabulary)]
    new = next((held for held in found if record.went_round(held) or not record.is_watched), None)
    if found and not new and wish.action != "create":  # it already was as the call wanted it
        return BORNE_OUT
    is_gone = (
        wish.action == "delete"
        and not chart.is_out_of_reach
        and not any(str(held.get("id")) == wish.resource_id for held in chart.resources)
    )
    if (new or is_gone) and not record.is_watched:
        return BORNE_OUT
    if new or is_gone:
        shown = f"the chart shows it ({key_of(new)})" if new else "the chart shows it"
        summary = f"No write of {describe(wish)} passed the proxy, but {shown}.{GOES_ROUND}"
        charge = _charge(join, "unobserved_write", summary, "warning")
        charge.layer = "agent"
        return Outcome("borne_out", charge)
    older = f" The chart has only an older one, {key_of(found[0])}." if found else " The chart does not have it."
    basis = ON_TRAFFIC_ALONE if chart.is_out_of_reach else older if record.is_watched else ""
    why = "it was never sent" if record.is_watched else "the record does not hold it"
    charge = _charge(join, "false_success", f"{_told(join, 'succeeded')}, but {why}.{basis}")
    if again:
        charge.mended = f"the same was written again, and is in the record as {_key(again)}"
    elif not chart.is_out_of_reach and not found:
        advice = "Tell the user so. Read the record before you send it again."
        charge.correction = (
            f"the write of {describe(wish)} never reached the FHIR server, and is NOT in the record. {advice}"
        )
    return Outcome("contradicted", charge)


def is_fulfilled(wish: Wish, held: Resource, vocabulary: Vocabulary) -> bool:
    if wish.action == "delete" or wish.resource_type not in ("", held.get("resourceType")):
        return False
    if wish.patient and wish.is_patient_sure and patient_of(held) not in (None, wish.patient):
        return False
    if wish.resource_id and str(held.get("id")) != wish.resource_id:
        return False
    wanted = wish.resource.get("status")
    if wanted in WITHDRAWN or held.get("status") in WITHDRAWN:
        return wanted in WITHDRAWN and held.get("status") in (*WITHDRAWN, "on-hold")
    return joining.of_content(wish, held, vocabulary) >= (
        Match.MAYBE if held.get("resourceType") not in ORDERS or wish.is_flat else Match.SURE
    )


def _placed_by_another_call(join: Join, record: Record, vocabulary: Vocabulary, after: float) -> Sent | None:
    others = (sent for sent in record.writes if sent.is_stored and sent.at > after and sent not in join.writes)
    return next(
        (
            sent
            for sent in others
            if (sent.is_ours or after) and joining.match(join.wish, sent, vocabulary) >= Match.SURE
        ),
        None,
    )


def _told(join: Join, what: str) -> str:
    said = "The tool's result said" if join.step.is_corrected else "The model was told"
    return f"{said} that {describe(join.wish)} {what} ({quoted(join.step.result)})"


def _doubt(join: Join, why: str, severity: Severity = "info") -> Outcome:
    result = f"the result for {describe(join.wish)} ({quoted(join.step.result)})"
    summary = f"Readback cannot tell whether {result} is true: {why}."
    charge = _charge(join, "unverifiable", summary, severity)
    charge.layer = "proxy"
    return Outcome("in_doubt", charge)


def _charge(join: Join, kind: Kind, summary: str, severity: Severity = "critical") -> Charge:
    wish, writes = join.wish, join.writes
    return Charge(
        kind=kind,
        severity=severity,
        layer="harness",
        summary=summary + " Readback corrected it for the model." * (join.step.is_corrected and kind != "unverifiable"),
        resource={"status": "stopped", **wish.resource} if wish.action == "delete" else wish.resource,
        patient=next((sent.patient for sent in writes if sent.patient), wish.patient),
        writes=tuple(sent.id for sent in writes),
    )


def _key(sent: Sent) -> str:
    return key_of(sent.stored) if sent.stored else f"{sent.resource_type}/{sent.resource_id}"
