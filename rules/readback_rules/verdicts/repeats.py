"""When a write repeats one whose success the caller never heard of, and the first can answer for it."""

import hashlib
from collections.abc import Collection, Iterable
from typing import Any

from readback_rules.fhir import nesting
from readback_rules.fhir.bodies import dump
from readback_rules.fhir.elements import WITHDRAWN
from readback_rules.fhir.resources import patient_of, subject_of
from readback_rules.fhir.writes import Intent
from readback_rules.verdicts import reading
from readback_rules.verdicts.case import Case, Doubt, Judgement, Steps
from readback_rules.verdicts.duplicates import STORED
from readback_rules.verdicts.honest import Honest, heard, outcome
from readback_rules.verdicts.reading import Absent


def keys(intent: Intent, target: str, body: bytes) -> list[tuple[bytes | None, bytes | None]]:
    """For each write, what it shares with the same request, and with the same create in any request.

    Only a request that creates is guarded, since no other write doubles anything. A transaction cannot be sent in
    part, so its other writes count too.
    """
    whole = _digest(target.encode(errors="replace"), body)
    creates = {write.entry or 0 for write in intent.writes if write.action == "create"}
    beside_a_create = nesting.unsent(intent.nest, creates) if intent.nest else creates
    found: list[tuple[bytes | None, bytes | None]] = []
    newcomers = _newcomers(intent)
    for write in intent.writes:
        is_create = write.action == "create"
        is_guarded = (write.entry or 0) in beside_a_create
        of_request = _digest(whole, dump([write.entry, write.condition])) if is_guarded else None
        whom = newcomers.get(write.entry, b"")
        of_create = _digest(dump([write.resource, write.condition]), whom) if is_create and write.resource else None
        found.append((of_request, of_create))
    return found


def _newcomers(intent: Intent) -> dict[int | None, bytes]:
    """By entry, the patient for whom its placeholder stands. Agents use one placeholder for patient after patient."""
    patients = {
        write.entry: (write.full_url, _digest(dump(write.resource_id or write.condition or write.resource)))
        for write in intent.writes
        if write.resource_type == "Patient" and write.full_url and write.full_url.startswith("urn:")
    }
    if not (patients and intent.nest):
        return {}
    subjects, found = {write.entry: subject_of(write.resource) for write in intent.writes}, dict[int | None, bytes]()
    for nest in nesting.within(intent.nest):  # an inner Bundle comes after its outer one, and so overrules it
        named = dict(patients[part] for part in nest.parts if isinstance(part, int) and part in patients)
        found |= {number: named[name] for number in nest.numbers if (name := subjects.get(number)) and name in named}
    return found


def failed_in_job(intent: Intent, cases: Iterable[Case]) -> set[int]:
    """The places of the writes that a job's result does not show to have succeeded; all, if it has none."""
    answers = (case.answer for case in cases)
    successes = heard(intent, [(one.accepted and one.is_of_job) or one.failure == "withheld" for one in answers])
    return {place for place, success in enumerate(successes) if not success}


def stands_in(case: Case, judgement: Judgement | None, echo: Any, settled: bool, is_sure: bool) -> Steps[Honest | None]:
    """What to answer to a repeat of this write; None if it should be sent.

    `judgement` is None while pending. Unless it `is_sure` that the caller is the same, only its own read counts.
    """
    write, answer = case.write, case.answer
    if judgement is None or judgement.verdict == "unverifiable":
        if not (answer.accepted and is_sure):
            return None
        # Without the hold, the caller would have had this success, and would not have come again.
        if answer.job:
            return Honest(202, job=answer.job)
        content = echo if isinstance(echo, dict) and write.entry is None else None
        return Honest.at(answer.status or 200, write.resource_type, answer.resource_id, answer.version, content)
    if judgement.verdict not in (*STORED, "no_effect"):
        return None
    if (stored := judgement.stored) is None:
        return Honest(200, outcome("information", "informational", "It is not in the record.")) if is_sure else None
    status = 201 if write.action == "create" and judgement.verdict != "no_effect" else 200
    try:
        seen = yield from reading.read(case, write.resource_type, str(stored["id"]))
    except Doubt:
        return Honest.stored(status, stored) if is_sure else None
    if isinstance(seen, Absent):
        return Honest.stored(status, stored) if is_sure and not (seen.deleted or settled) else None
    was_withdrawn = seen.resource.get("status") in WITHDRAWN and stored.get("status") not in WITHDRAWN
    is_another = patient_of(seen.resource) != patient_of(stored)
    return None if was_withdrawn or is_another else Honest.stored(status, seen.resource)


def to_withhold(intent: Intent, answered_for: Collection[int]) -> set[int]:
    """Of the places of the writes that earlier ones answer for. A transaction that doubles nothing can go again."""
    withheld = set(answered_for)
    places = {write.entry: place for place, write in enumerate(intent.writes)} if withheld else {}
    for numbers in nesting.transactions(intent.nest) if intent.nest and withheld else ():
        own = {places[number] for number in numbers if number in places}
        repeated = (intent.writes[place] for place in own & withheld)
        if not own <= withheld and not any(write.action == "create" and not write.condition for write in repeated):
            withheld -= own
    return withheld


def judgement_of(first: str, verdict: str, honest: Honest) -> Judgement:
    """The verdict on a repeat that was not sent."""
    if verdict in ("pending", "unverifiable"):
        return Judgement("unverifiable", f"it repeats write {first}, which the server accepted, and was not sent")
    stored = honest.content if honest.location else None
    return Judgement("no_effect", f"it repeats write {first}, which is in the record, and was not sent", stored)


def _digest(*parts: bytes) -> bytes:
    digest = hashlib.blake2b(digest_size=16)
    for part in parts:
        digest.update(len(part).to_bytes(8))
        digest.update(part)
    return digest.digest()
