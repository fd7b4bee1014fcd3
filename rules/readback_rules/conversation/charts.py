"""Searches the chart, for what cannot be called missing on the traffic alone."""

import contextlib
from collections.abc import Collection, Sequence

from readback_rules.conversation import results
from readback_rules.conversation.matching import types_of
from readback_rules.conversation.run_history import Chart, Sent, Step, drug_of
from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import text
from readback_rules.fhir.resources import key_of, numbers_of, patient_of, version_number, version_of
from readback_rules.fhir.types import ORDERS
from readback_rules.verdicts import capabilities, dating, observe, reading, searches
from readback_rules.verdicts.case import Case, Doubt, Steps
from readback_rules.verdicts.reading import Age, Incomplete, NoRoute, Refused, Seen

MAX_PATIENTS = 10
STALE_AFTER = 30 * 86400.0
_MAX_PAGES = 10
_MAX_DRUGS = 50
_MAX_CITED = 20
_IN_STU3 = {"ServiceRequest": ("ProcedureRequest", "ReferralRequest")}


def read(
    case: Case,
    patients: list[str],
    types: Collection[str],
    keys: Collection[str],
    writes: list[Sent],
    by_api: Sequence[Step] = (),
) -> Steps[Chart]:
    """`keys` are resources to read by id, as is any `Type/id` among `types`. `case` dates from the run's start."""
    chart, keys = Chart(), {*keys, *types}
    called = {one.patient: None for step in by_api for one in step.requested_writes if one.patient not in patients}
    for given in list(filter(None, called))[:MAX_PATIENTS]:
        chart.patients_called[given] = yield from _patients_called(case, given)
    further = (patient for given, found in chart.patients_called.items() for patient in found or [given])
    patients = list(dict.fromkeys([*patients, *further]))
    for resource_type in sorted(name for name in types if "/" not in name):
        try:
            if len(patients) > MAX_PATIENTS:
                raise Doubt(f"the run has more than {MAX_PATIENTS} patients")
            for patient in patients if resource_type != "Patient" else ():
                hits, gap = yield from _in_any_version(case, resource_type, patient)
                _add(chart, [hit for hit in hits if patient_of(hit.resource) == patient], case.sent_at)
                chart.was_searched = True
                if gap:
                    chart.unread[resource_type] = str(gap)
            for key in (key for key in sorted(keys) if key.startswith(f"{resource_type}/")):
                if isinstance(seen := (yield from reading.read(case, *key.split("/", 1))), Seen):
                    _add(chart, [seen], case.sent_at)
        except Doubt as doubt:
            chart.unread[resource_type] = str(doubt)
    chart.resources = list({key_of(resource): resource for resource in chart.resources}.values())
    charted = set(map(patient_of, chart.resources))
    chart.patients_called |= {given: [given] for given in charted if given and chart.patients_called.get(given) == []}
    yield from _read_cited(case, chart, by_api)
    if by_api:
        yield from _read_first_versions(case, chart)
    chart.ahead = case.ahead

    orders = [sent.stored or sent.resource or {} for sent in writes] + [
        one for one in chart.resources if one.get("status") == "active" or (by_api and key_of(one) in chart.new)
    ]
    orders += chart.cited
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


def _patients_called(case: Case, given: str) -> Steps[list[str]]:
    """Return the patients who have what a call gave as their id, or as one of their numbers."""
    found = yield from _called(case, "Patient", given.partition("/")[2])
    return list(dict.fromkeys(key_of(seen.resource) for seen in found))[:2]


def _read_cited(case: Case, chart: Chart, by_api: Sequence[Step]) -> Steps[None]:
    """Look up the ids that calls and results give, and that no search has listed. They may be the EHR's own."""
    listed = {number for resource in chart.resources for number in numbers_of(resource)}
    cited = {
        (resource_type, number): number == requested.resource_id
        for step in by_api
        for requested in step.requested_writes
        for number in (requested.resource_id, *results.order_ids(step.result))
        for resource_type in sorted(types_of(requested))
        if number and number not in listed
    }
    for (resource_type, number), may_be_old in list(cited.items())[-_MAX_CITED:]:
        found = yield from _called(case, resource_type, number)
        chart.cited += [seen.resource for seen in found if may_be_old or seen.age is not Age.OLDER]


def _read_first_versions(case: Case, chart: Chart) -> Steps[None]:
    """An edit makes an old order look new, and a new one look wrong. A version that is no number may be any."""
    recent = (*(one for one in chart.resources if key_of(one) in chart.new), *chart.cited)
    changed = [one for one in recent if one["resourceType"] in ORDERS and version_of(one) not in (None, "1")]
    for order in changed[:_MAX_CITED] if case.profile.has_history is not False else ():
        case.write.resource_type = order["resourceType"]
        with contextlib.suppress(Doubt):
            versions = yield from observe.history(case, str(order["id"]))
            if versions and version_number(version_of(versions[0].resource)) in (None, 1):
                chart.first_versions[key_of(order)] = versions[0].resource


def _called(case: Case, resource_type: str, number: str) -> Steps[list[Seen]]:
    """Return the resources that have a number as their id or as an identifier. A refusal of either shows nothing."""
    found = []
    with contextlib.suppress(Doubt):
        seen = yield from reading.read(case, resource_type, number)
        if isinstance(seen, Seen):
            found.append(seen)
        elif seen.deleted and resource_type != "Patient":
            found.append(Seen({"resourceType": resource_type, "id": number, "status": "cancelled"}, Age.OLDER))
    with contextlib.suppress(Doubt):
        search = reading.search(case, resource_type, reading.query(("identifier", reading.token("", number))), pages=1)
        hits, _ = yield from reading.as_far_as_listed(search)
        found += [hit for hit in hits if number in numbers_of(hit.resource)]
    return found


def _add(chart: Chart, found: list[Seen], since: float) -> None:
    for seen in found:
        key, updated = key_of(seen.resource), reading.last_updated(seen.resource)
        chart.resources.append(seen.resource)
        if seen.age is not Age.OLDER:
            (chart.undated if updated is None else chart.new).add(key)
        elif (written := dating.written_by(seen.resource)) and max(written, updated or 0) < since - STALE_AFTER:
            chart.stale.add(key)


def _in_any_version(case: Case, resource_type: str, patient: str) -> Steps[tuple[list[Seen], Incomplete | None]]:
    """If the server refuses a type that its FHIR version lacks, search the types that stand for it there."""
    try:
        return (yield from _of_patient(case, resource_type, patient))
    except Refused as refused:
        if resource_type not in _IN_STU3 or refused.status not in (400, 404) or isinstance(refused, NoRoute):
            raise
        version = case.profile.fhir_version or text((yield from capabilities.read(case)), "fhirVersion") or ""
        if not version.startswith("3."):
            raise
    found, first_gap = list[Seen](), None
    for older_type in _IN_STU3[resource_type]:
        hits, gap = yield from _of_patient(case, older_type, patient)
        found, first_gap = found + hits, first_gap or gap
    return found, first_gap


def _of_patient(case: Case, resource_type: str, patient: str) -> Steps[tuple[list[Seen], Incomplete | None]]:
    """Of a chart that is too long to read, return what is live or new."""

    def search(since: float | None, status: str | None, pages: int) -> Steps[tuple[list[Seen], Incomplete | None]]:
        return reading.as_far_as_listed(searches.of_patient(case, resource_type, patient, since, status, pages))

    hits, gap = yield from search(None, None, _MAX_PAGES)
    if not (gap and gap.is_too_long):
        return hits, gap
    recent, gap = yield from search(case.sent_at - 86400, None, reading.MAX_PAGES)
    if not resource_type.endswith("Request"):
        return hits + recent, gap
    live, gap_in_live = yield from search(None, "active", reading.MAX_PAGES)
    return hits + recent + live, gap or gap_in_live
