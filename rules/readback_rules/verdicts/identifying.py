"""Asks the server which numbers a patient has, and who else has them."""

from readback_rules.fhir.patient_matching import PatientQuery
from readback_rules.fhir.patient_refs import PatientRef, of_patient
from readback_rules.fhir.resources import key_of
from readback_rules.verdicts import reading
from readback_rules.verdicts.case import Case, Doubt, Steps
from readback_rules.verdicts.reading import Seen

_MAX_SEARCHES = 10


def read(case: Case, wanted: PatientQuery) -> Steps[list[PatientRef] | None]:
    """None unless the server showed the patient. It may hide one from this credential, so absence says nothing."""
    found: dict[str, Seen] = {}
    numbers = [number for number in wanted.numbers if number.value]
    try:
        if wanted.patient:
            seen = yield from reading.read(case, "Patient", wanted.patient.removeprefix("Patient/"))
            if not isinstance(seen, Seen):
                return None
            found[wanted.patient] = seen
            numbers += of_patient(seen.resource, None).numbers
        for number in list(dict.fromkeys(numbers))[:_MAX_SEARCHES]:
            query = reading.query(("identifier", reading.token(*number)))
            hits, _ = yield from reading.as_far_as_listed(reading.search(case, "Patient", query, pages=2))
            for hit in hits:
                held = of_patient(hit.resource, None).numbers
                if any(one.value == number.value and number.system in ("", one.system) for one in held):
                    found[key_of(hit.resource)] = hit
    except Doubt:
        pass  # many servers allow a read and no search
    return [of_patient(seen.resource, patient) for patient, seen in found.items()] or None
