"""Reads what `review/locator.py` recorded of patients' names and wards. Everything here blocks."""

from readback_proxy.ledger.queries.views import Item
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_rules.events import Whereabouts

Lookups = dict[tuple[str, str], tuple[Whereabouts, float]]  # by finding or write, and patient: what was read, and when

_MAX_FINDINGS = 20


def lookups(reader: Reader, subjects: list[str]) -> Lookups:
    """Return the latest look-ups for these findings or writes. One that failed does not replace an earlier one."""
    found: Lookups = {}
    for entry in reader.about(subjects):
        if isinstance(detail := entry.event.detail, Whereabouts):
            key = entry.event.subject, detail.patients[0]
            if not (detail.trouble and key in found):
                found[key] = detail, entry.time
    return found


def identity(reader: Reader, patient: str | None) -> Whereabouts:
    """Return who a patient is, from any finding of theirs. The ward is left out, since they may have moved."""
    findings = reader.findings(Filter(patient=patient), 0, _MAX_FINDINGS, newest=True) if patient else []
    for (_, whose), (found, _) in reversed(lookups(reader, [finding for _, finding in findings]).items()):
        if whose == patient and (found.name or found.record_number):
            return Whereabouts(name=found.name, birth_date=found.birth_date, record_number=found.record_number)
    return Whereabouts()


def by_finding(reader: Reader, findings: list[Item]) -> dict[str, Whereabouts]:
    """Return each finding's patient. A finding with no look-up borrows the name from another for the same patient."""
    found = lookups(reader, [one["id"] for one in findings])
    own = {one["id"]: found[key][0] for one in findings if (key := (one["id"], one["patient"])) in found}
    others = {one["patient"] for one in findings if one["id"] not in own}
    names = {patient: identity(reader, patient) for patient in others}
    return {one["id"]: own.get(one["id"]) or names[one["patient"]] for one in findings}
