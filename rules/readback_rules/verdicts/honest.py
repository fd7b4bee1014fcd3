"""What an honest server would have said. Enforce mode hands it to the agent.

A write that is in the record is never called a failure, since the agent would place it again. Doubt changes
nothing, for the same reason.
"""

from collections.abc import Iterable, Mapping, Sequence, Set
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from msgspec import Struct

from readback_rules.changes import words
from readback_rules.events import Answered
from readback_rules.fhir import nesting
from readback_rules.fhir.answers import content_of
from readback_rules.fhir.bodies import Resource, dicts
from readback_rules.fhir.entry_order import in_request_order
from readback_rules.fhir.resources import version_of
from readback_rules.fhir.writes import Intent
from readback_rules.verdicts.case import Case, Judgement

NOT_STORED = 424
_GRAVEST_FIRST = ("not_stored", "stored_despite_error", "altered", "no_effect", "unverifiable", "pending", "rejected")


class Honest(Struct):
    status: int
    content: Resource | None = None
    location: str | None = None  # relative to the base
    version: str | None = None
    job: str | None = None  # as the server named it

    @classmethod
    def stored(cls, status: int, resource: Resource) -> "Honest":
        return cls.at(status, resource["resourceType"], str(resource["id"]), version_of(resource), resource)

    @classmethod
    def at(cls, status: int, kind: str, name: str | None, version: str | None, content: Resource | None) -> "Honest":
        parts = (kind, name, "_history", version) if version else (kind, name)
        location = "/".join(quote(str(part), safe="") for part in parts) if name else None
        return cls(200 if status == 204 and content else status, content, location, version)


def outcome(severity: str, code: str, diagnostics: str) -> Resource:
    issue = {"severity": severity, "code": code, "diagnostics": diagnostics}
    return {"resourceType": "OperationOutcome", "issue": [issue]}


def gravest(verdicts: Iterable[str]) -> str:
    found = set(verdicts)
    return next((verdict for verdict in _GRAVEST_FIRST if verdict in found), "confirmed")


def for_write(case: Case, judgement: Judgement, is_lag_bounded: bool) -> Honest | None:
    """None where the server's own answer stands. A job that has failed is proof, whatever the server's lag."""
    verdict, stored = judgement.verdict, judgement.stored
    if judgement.observation and not judgement.observation.is_proved:
        return None
    if verdict == "not_stored" and (is_lag_bounded or not case.answer.accepted):
        what = words.describe_write(case.write, case.before)
        holds = f"still holds {words.describe(stored)}" if stored else "does not hold it"
        said = f"Not stored. The server answered that {what} was saved, but Readback read the record, and it {holds}."
        return Honest(NOT_STORED, outcome("error", "no-store", said))
    if verdict == "stored_despite_error":
        if stored is None:
            return Honest(200, outcome("information", "informational", "Readback read the record: it was deleted."))
        return Honest.stored(201 if case.write.action == "create" else 200, stored)
    if verdict in ("altered", "no_effect") and stored and case.answer.accepted:
        return Honest.stored(200 if case.answer.job else case.answer.status or 200, stored)
    return None


def changed_nothing(case: Case, judgement: Judgement) -> bool:
    if judgement.verdict in ("not_stored", "rejected", "no_effect"):
        return True
    return judgement.verdict == "confirmed" and case.before is not None and case.before == judgement.stored


def for_bundle(intent: Intent, answered: Answered, corrections: Mapping[int, Honest], idle: Set[int]) -> Honest | None:
    """Return the answer to a transaction or batch, or None if the server's own must stand.

    `corrections` has what to say of some entries, and `idle` has the entries that changed nothing.
    """
    jobs = {correction.job for correction in corrections.values()}
    if len(corrections) == len(intent.writes) and len(jobs) == 1 and any(jobs):
        return next(iter(corrections.values()))  # One running job answers for all of them.
    has_lost_write = any(correction.status >= 300 for correction in corrections.values())
    if intent.bundle == "transaction" and has_lost_write and len(idle) == len(intent.writes):
        lost = "Not stored. The server answered that the transaction was saved, but the record holds none of it."
        return Honest(NOT_STORED, outcome("error", "no-store", lost))
    if answered.failure is None and answered.status is not None and 200 <= answered.status < 300:
        return _after_success(intent, answered, answered.status, corrections)
    return _after_failure(intent, answered, corrections, idle)


def _after_success(intent: Intent, answered: Answered, status: int, corrections: Mapping[int, Honest]) -> Honest | None:
    """Correct the server's entries, in the order of the request. What it said of the others must not be lost."""
    assert intent.nest is not None
    content = content_of(answered)
    if listed := nesting.flat_answer(intent.nest, content, intent.withheld):
        own = enumerate(in_request_order(intent, listed))
        entries = [_entry(corrections[number]) if number in corrections else entry for number, entry in own]
        if None in entries:
            return None
        return Honest(status, content | {"entry": nesting.nested_answer(intent.nest, dicts(entries))})
    says_more = status == 202 or len(intent.writes) < intent.entries or b"status" in (answered.body or b"")
    if says_more and len(corrections) < intent.entries:
        return None
    return _new_response(intent, corrections, status)


def _after_failure(intent: Intent, answered: Answered, corrections: Mapping[int, Honest], idle: Set[int]) -> Honest:
    status = answered.status if answered.failure is None else None
    error = (status if answered.handed == 202 else answered.handed) or NOT_STORED  # A failed job has its own status.
    stored = {number: correction for number, correction in corrections.items() if correction.status < 300}
    if intent.bundle != "transaction" or len(stored) == len(intent.writes):
        return _new_response(intent, corrections, error)
    # Clients take a transaction's success for the success of all of it, so it stays an error.
    held = ", ".join(f"entry[{number}] ({stored[number].location or 'done'})" for number in sorted(stored))
    said = f"The transaction failed, but the record holds these, so do not send them again: {held}."
    if unknown := [f"entry[{w.entry}]" for w in intent.writes if w.entry not in stored and w.entry not in idle]:
        said += f" These may be stored too, so read the record before you send them: {', '.join(unknown)}."
    return Honest(error, outcome("error", "incomplete", said))


def _new_response(intent: Intent, corrections: Mapping[int, Honest], status_of_the_rest: int) -> Honest:
    assert intent.nest is not None
    entries = [_entry(corrections.get(number, Honest(status_of_the_rest))) for number in range(intent.entries)]
    nested = nesting.nested_answer(intent.nest, entries)
    return Honest(200, {"resourceType": "Bundle", "type": f"{intent.bundle}-response", "entry": nested})


def heard(intent: Intent, successes: Sequence[bool]) -> list[bool]:
    """Which writes the agent takes for stored. A transaction within a batch is answered as failed if any of it is."""
    if intent.nest is None or intent.bundle != "batch":
        return list(successes)
    pairs = list(zip((write.entry or 0 for write in intent.writes), successes, strict=True))
    failed = nesting.with_their_transactions(intent.nest, {number for number, success in pairs if not success})
    return [number not in failed for number, _ in pairs]


def _entry(honest: Honest) -> dict[str, Any]:
    phrase = next((known.phrase for known in HTTPStatus if known == honest.status), "")
    is_outcome = honest.content is not None and honest.content.get("resourceType") == "OperationOutcome"
    response = {
        "status": f"{honest.status} {phrase}".strip(),
        "location": honest.location,
        "etag": honest.version and f'W/"{honest.version}"',
        "outcome": honest.content if is_outcome else None,
    }
    entry = {"response": {name: value for name, value in response.items() if value}}
    return entry if is_outcome or not honest.content else {"resource": honest.content, **entry}
