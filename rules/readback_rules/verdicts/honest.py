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
from readback_rules.fhir.answers import content_of, paired_entries
from readback_rules.fhir.bodies import Resource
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


def for_bundle(intent: Intent, answered: Answered, said: Mapping[int, Honest], idle: Set[int]) -> Honest | None:
    """The answer to a transaction or batch, given what to say of some entries, and which did nothing."""
    assert intent.nest is not None
    if len(said) == len(intent.writes) and len(jobs := {honest.job for honest in said.values()}) == 1 and any(jobs):
        return next(iter(said.values()))
    status, content = answered.status if answered.failure is None else None, content_of(answered)
    succeeded = status is not None and 200 <= status < 300
    stored = {place: honest for place, honest in said.items() if honest.status < 300}
    if intent.bundle == "transaction" and len(idle) == len(intent.writes) and len(stored) < len(said):
        lost = "Not stored. The server answered that the transaction was saved, but the record holds none of it."
        return Honest(NOT_STORED, outcome("error", "no-store", lost))
    if succeeded and (entries := paired_entries(intent, content)):
        corrected = [_entry(said[place]) if place in said else entry for place, entry in enumerate(entries)]
        return Honest(status or 200, content | {"entry": nesting.nested_answer(intent.nest, corrected)})

    is_of_job = answered.handed == 202  # which is no status for a job that failed
    rest = Honest((status if succeeded or is_of_job else answered.handed) or NOT_STORED)
    if succeeded and (status == 202 or len(intent.writes) < intent.entries or b"status" in (answered.body or b"")):
        if len(said) < intent.entries:
            return None  # what the server said of the other entries would be lost
    elif not succeeded and intent.bundle == "transaction" and len(stored) < len(intent.writes):
        # Clients take a transaction's success for the success of all of it, so it stays an error.
        held = ", ".join(f"entry[{place}] ({stored[place].location or 'done'})" for place in sorted(stored))
        partly = f"The transaction failed, but the record holds these, so do not send them again: {held}."
        if unknown := [f"entry[{w.entry}]" for w in intent.writes if w.entry not in stored and w.entry not in idle]:
            partly += f" These may be stored too, so read the record before you send them: {', '.join(unknown)}."
        return Honest(rest.status, outcome("error", "incomplete", partly))
    entries = nesting.nested_answer(intent.nest, [_entry(said.get(place, rest)) for place in range(intent.entries)])
    return Honest(200, {"resourceType": "Bundle", "type": f"{intent.bundle}-response", "entry": entries})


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
