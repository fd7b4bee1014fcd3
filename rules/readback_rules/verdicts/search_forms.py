"""The forms in which a server may want a search for one patient's resources, and which of them to try next.

A form may add a filter that the server demands. The filter then asks for every value. A resource must have a status
and an intent, so those filters leave nothing out. It need not have a date or a category, so those may.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from readback_rules.events import SearchForm

Parameter = tuple[str, str]

_REQUEST = "active on-hold draft completed revoked entered-in-error unknown"
_STU3_REQUEST = "active suspended draft completed cancelled entered-in-error unknown"
_ORDER_INTENTS = "order original-order reflex-order filler-order instance-order plan proposal option"
# Each filter's values by type, in FHIR R4. The commonest value is first, since it shows whether the form is accepted.
_VALUES = {
    "status": {
        "MedicationRequest": "active on-hold draft completed stopped cancelled entered-in-error unknown",
        **dict.fromkeys(("ServiceRequest", "DeviceRequest", "NutritionOrder", "CommunicationRequest"), _REQUEST),
        "CarePlan": _REQUEST,
        **dict.fromkeys(("ProcedureRequest", "ReferralRequest"), _STU3_REQUEST),
        "MedicationStatement": "active completed intended stopped on-hold not-taken entered-in-error unknown",
        "MedicationAdministration": "completed in-progress not-done on-hold stopped entered-in-error unknown",
        "Appointment": "booked proposed pending arrived checked-in fulfilled waitlist cancelled noshow "
        "entered-in-error",
        "Observation": "final registered preliminary amended corrected cancelled entered-in-error unknown",
        "DiagnosticReport": "final registered partial preliminary amended corrected appended cancelled "
        "entered-in-error unknown",
        "Encounter": "in-progress planned arrived triaged onleave finished cancelled entered-in-error unknown",
        **dict.fromkeys(
            ("Procedure", "Communication"),
            "completed preparation in-progress not-done on-hold stopped entered-in-error unknown",
        ),
        "Immunization": "completed not-done entered-in-error",
        "DocumentReference": "current superseded entered-in-error",
        "Task": "requested draft received accepted rejected ready cancelled in-progress on-hold failed completed "
        "entered-in-error",
    },
    "intent": {
        "MedicationRequest": _ORDER_INTENTS,
        **dict.fromkeys(("ServiceRequest", "DeviceRequest"), f"{_ORDER_INTENTS} directive"),
        "CarePlan": "plan proposal order option",
    },
    "category": {
        "Observation": "laboratory vital-signs social-history imaging procedure survey exam therapy activity",
        "Condition": "problem-list-item encounter-diagnosis health-concern",
        "MedicationRequest": "inpatient outpatient community discharge",
        "ServiceRequest": "108252007 363679005 409063005 409073007 387713003",  # as SNOMED CT codes
        "AllergyIntolerance": "medication food environment biologic",
        "DiagnosticReport": "LAB RAD",
        "DocumentReference": "clinical-note",
        "CarePlan": "assess-plan",
    },
    "clinical-status": {
        "Condition": "active recurrence relapse inactive remission resolved",
        "AllergyIntolerance": "active inactive resolved",
    },
}
_LEAVE_NOTHING_OUT = ("status", "intent")
_OWN_DATE = {
    "MedicationRequest": "authoredon",
    "ServiceRequest": "authored",
    "DeviceRequest": "authored-on",
    "Task": "authored-on",
    "Condition": "recorded-date",
    "Communication": "sent",
}
_ALL_DATES = ("ge1900-01-01T00:00:00Z", "lt2200-01-01T00:00:00Z")
_PATIENT_NAMES = {
    "AdverseEvent": ("subject", "patient"),
    "Appointment": ("patient", "actor", "subject"),
    "Coverage": ("patient", "beneficiary"),
}
_DEMANDS = re.compile(r"requir|must|missing|mandatory|need|at least|expect|without")


def usual(resource_type: str) -> SearchForm:
    return SearchForm(patient=_patient_names(resource_type)[0])


def may_leave_out(form: SearchForm) -> list[str]:
    """Return the form's filters by which a resource can be missed."""
    return [name for name in form.filters if name not in _LEAVE_NOTHING_OUT]


def filters(form: SearchForm, resource_type: str) -> list[list[Parameter]]:
    """Return the filters of each request that the form takes. The first filter that has values is the one to split."""
    requests, is_to_split = [list[Parameter]()], form.is_one_by_one
    for name in form.filters:
        values = _VALUES.get(name, {}).get(resource_type, "").split()
        if values and is_to_split:
            requests, is_to_split = [[*requests[0], (name, value)] for value in values], False
        else:
            added = [(name, ",".join(values))] if values else [(name, bound) for bound in _ALL_DATES]
            requests = [request + added for request in requests]
    return requests


def amended(form: SearchForm, resource_type: str, refusal: str) -> Iterator[SearchForm]:
    """Yield the forms that mend what a refusal's text complains of, the likeliest first."""
    words = set(re.findall(r"[a-z_][a-z_-]*", refusal))
    if not form.is_plain and words & {"_lastupdated", "_count"}:
        yield replace(form, is_plain=True)
    if _DEMANDS.search(refusal):
        wanted = [name for name in _filter_names(resource_type) if name in words and name not in form.filters]
        yield from (replace(form, filters=tuple(sorted((*form.filters, name)))) for name in wanted)
    if any(name in words for name in form.filters if name in _VALUES):
        yield replace(form, is_one_by_one=True)
    yield from (replace(form, patient=name) for name in _patient_names(resource_type) if name in words)
    if form.filters:  # The server may have accepted the filter, and now object to something else.
        yield replace(form, is_plain=True)
        yield replace(form, is_plain=True, is_bare=True)


def respelt(resource_type: str) -> list[SearchForm]:
    """Return the forms that ask for the patient alone."""
    first, *others = _patient_names(resource_type)
    spellings = [(first, False), (first, True), *((name, False) for name in others)]
    return [SearchForm(patient=name, is_bare=is_bare, is_plain=True) for name, is_bare in spellings]


def guessed(resource_type: str, declared: Sequence[str]) -> list[SearchForm]:
    """Return the forms to try when refusals do not say what is wanted. `declared` has the server's parameters."""

    def rank(name: str) -> tuple[bool, int]:
        return name not in _LEAVE_NOTHING_OUT, declared.index(name) if name in declared else len(declared)

    patient = min(_patient_names(resource_type), key=lambda name: name not in declared)
    form = SearchForm(patient=patient, is_bare=patient == "patient", is_plain=True)
    return [replace(form, filters=(name,)) for name in sorted(_filter_names(resource_type), key=rank)]


def _patient_names(resource_type: str) -> tuple[str, ...]:
    return _PATIENT_NAMES.get(resource_type, ("patient", "subject"))


def _filter_names(resource_type: str) -> list[str]:
    coded = [name for name, by_type in _VALUES.items() if resource_type in by_type]
    return list(dict.fromkeys((*coded, _OWN_DATE.get(resource_type, "date"), "date")))
