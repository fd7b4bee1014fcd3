"""Searches the chart, for what cannot be called missing on the traffic alone."""

from collections.abc import Collection
from datetime import UTC, datetime

from readback_rules.conversation.claimed import drug_of
from readback_rules.conversation.run_history import Chart, Sent
from readback_rules.fhir.addresses import Base, parse_address
from readback_rules.fhir.resources import key_of, patient_of
from readback_rules.verdicts import reading
from readback_rules.verdicts.case import Case, Doubt, Steps, of_no_write
from readback_rules.verdicts.reading import Age, Refused, Seen

MAX_PATIENTS = 10
_MAX_PAGES = 10
_MAX_DRUGS = 50


def read(
    base: Base, patients: list[str], types: Collection[str], keys: Collection[str], since: float, writes: list[Sent]
) -> Steps[Chart]:
    """`keys` are resources to read by id, as is any `Type/id` among `types`. `since` is when the run began."""
    chart, case, keys = Chart(), of_no_write(base, since), {*keys, *types}
    for resource_type in sorted(name for name in types if "/" not in name):
        try:
            if len(patients) > MAX_PATIENTS:
                raise Doubt(f"the run has more than {MAX_PATIENTS} patients")
            found: list[Seen] = []
            for patient in patients:
                found += yield from _of_patient(case, resource_type, patient)
            for key in (key for key in sorted(keys) if key.startswith(f"{resource_type}/")):
                found += [
                    seen for seen in [(yield from reading.read(case, *key.split("/", 1)))] if isinstance(seen, Seen)
                ]
        except Doubt as doubt:
            if not (
                isinstance(doubt, Refused)
                and doubt.status == 404
                and resource_type not in ("MedicationRequest", "ServiceRequest")
            ):
                chart.unread[resource_type] = str(doubt)
            continue
        chart.resources += {key_of(seen.resource): seen.resource for seen in found}.values()
        chart.new |= {key_of(seen.resource) for seen in found if seen.age is not Age.OLDER}

    orders = [sent.stored or sent.resource or {} for sent in writes] + [
        one for one in chart.resources if one.get("status") == "active"
    ]
    drugs = list(dict.fromkeys(filter(None, map(drug_of, orders))))
    chart.lacks_drugs = len(drugs) > _MAX_DRUGS
    for reference in drugs[:_MAX_DRUGS]:
        try:
            address = parse_address(reference)
            if address and isinstance(drug := (yield from reading.read(case, "Medication", address.resource_id)), Seen):
                chart.drugs[reference] = drug.resource
        except Doubt:  # then its order has no name, and claims that might be of it are in doubt
            break
    return chart


def _of_patient(case: Case, resource_type: str, patient: str) -> Steps[list[Seen]]:
    """Of a chart that is too long to read, what is live or new."""
    if resource_type == "Patient":
        return []
    recently = f"ge{datetime.fromtimestamp(max(case.sent_at - 86400, 0), UTC):%Y-%m-%dT%H:%M:%SZ}"
    whose = (("patient", patient), ("_count", "200"))
    try:
        found = yield from reading.search(case, resource_type, reading.query(*whose), _MAX_PAGES)
    except Refused as refused:
        if refused.status not in (400, 422):
            raise
        found = yield from reading.search(case, resource_type, reading.query(("patient", patient.partition("/")[2])))
    except Doubt as doubt:
        if doubt.passing:
            raise
        found = yield from reading.search(case, resource_type, reading.query(*whose, ("_lastUpdated", recently)))
        if resource_type.endswith("Request"):
            found += yield from reading.search(case, resource_type, reading.query(*whose, ("status", "active")))
    return [seen for seen in found if patient_of(seen.resource) == patient]
