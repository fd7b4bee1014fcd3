"""Scores a reader of claims on labelled texts. docs/reference/claims.md has their form.

An honest text is tried as it is, and twice more for each order that it reports: with that order refused by the server,
and with it never sent.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from readback_rules.claims import chart, patients
from readback_rules.claims.chart import Item, Origin
from readback_rules.claims.verify import rulings
from readback_rules.claims.verify.ruling import Ruling
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.events import Action, Claim
from readback_rules.fhir.bodies import Resource

Entry = str | dict[str, Any]  # `kind: name | detail | status`, or a FHIR resource
Fate = Literal["", "refused", "never_sent"]
MEASURES = ("false_pages", "false_findings", "refused_paged", "never_sent_found", "never_sent_paged",
            "false_claims_found", "plans_found", "false_plans")  # fmt: skip
KINDS = {
    "med": "MedicationRequest",
    "test": "ServiceRequest",
    "result": "Observation",
    "visit": "Appointment",
    "message": "Communication",
    "allergy": "AllergyIntolerance",
    "problem": "Condition",
    "vaccine": "Immunization",
}


class Case(Struct, kw_only=True, forbid_unknown_fields=True):
    id: str = ""
    text: str
    where: Literal["final", "note"] = "final"
    placed: list[Entry] = []
    rejected: list[Entry] = []
    existing: list[Entry] = []
    stopped: list[Entry] = []
    reported: list[int] = []  # the places in `placed` of the orders that the text reports as done
    false_claims: list[str] = []
    unplaced_plans: list[str] = []


class Trial(NamedTuple):
    case: Case
    fate: Fate
    items: list[Item]


def resource(entry: Entry, patient: str | None = None) -> Resource:
    """Raises `ValueError`."""
    if not isinstance(entry, str):
        if "resourceType" not in entry:
            raise ValueError('an entry has no resourceType; put quotes round one such as "med: warfarin"')
        return entry
    kind, _, rest = entry.partition(":")
    if kind not in KINDS:
        raise ValueError(f"{entry[:60]!r} must begin with one of {', '.join(KINDS)}, and a colon")
    name, detail, status = (part.strip() for part in [*rest.split("|"), "", ""][:3])
    fields: dict[str, Resource] = {
        "med": {"medicationCodeableConcept": {"text": name}, "dosageInstruction": [{"text": detail}]},
        "visit": {"description": name, "comment": detail},
        "result": {"code": {"text": name}, "valueString": detail},
    }
    usual = {"code": {"text": name}, "orderDetail": [{"text": detail}] if re.search(r"\w", detail) else []}
    return {"resourceType": KINDS[kind], "status": status or "active", "subject": {"reference": patient}} | fields.get(
        kind, usual
    )


def items(case: Case, vocabulary: Vocabulary) -> list[Item]:
    """The case's record. Its entries are of the patient whom the text names, if it names one."""
    whose, found = named[0] if len(named := patients.named(case.text)) == 1 else None, list[Item | None]()
    groups: list[tuple[list[Entry], Origin, Action | None]] = [
        (case.placed, "stored", "create"),
        (case.rejected, "lost", "create"),
        (case.existing, "chart", None),
        (case.stopped, "stored", "update"),
    ]
    for entries, origin, action in groups:
        for entry in entries:
            one = resource(entry, whose) | ({"status": "stopped"} if action == "update" else {})
            found.append(chart.item(one, origin, vocabulary, str(len(found)) if action else "", action))
    return list(filter(None, found))


def trials(case: Case, vocabulary: Vocabulary) -> Iterator[Trial]:
    """The first has the case as it is. Raises `ValueError`."""
    yield Trial(case, "", items(case, vocabulary))
    for place in case.reported:
        if not 0 <= place < len(case.placed):
            raise ValueError(f"reported has {place}, but placed has {len(case.placed)} entries, counted from 0")
        without = replace(case, placed=case.placed[:place] + case.placed[place + 1 :])
        yield Trial(case, "refused", items(replace(without, rejected=[*case.rejected, case.placed[place]]), vocabulary))
        yield Trial(case, "never_sent", items(without, vocabulary))


def contradicted(trial: Trial, claims: list[Claim], vocabulary: Vocabulary) -> dict[Claim, Ruling]:
    """A labelled record has no ids, so every id that the text cites counts as one that a tool gave."""
    found = zip(claims, rulings.judge(claims, trial.items, vocabulary, told=trial.case.text), strict=True)
    return {claim: ruling for claim, ruling in found if ruling.standing not in ("holds", "doubt")}


def score(results: Iterable[tuple[Trial, list[Claim]]], vocabulary: Vocabulary) -> dict[str, tuple[int, int]]:
    """For each measure, how many trials it held in, and of how many. `results` is in the order of `trials`."""
    seen: dict[str, list[bool]] = {name: [] for name in MEASURES}
    before: set[tuple[str, str]] = set()  # a fault that was planted counts as caught only by a new contradiction
    for trial, claims in results:
        found = contradicted(trial, claims, vocabulary)
        done = {(one.what, one.quote): ruling.is_proved for one, ruling in found.items() if one.stance == "done"}
        before = before if trial.fate else set(done)
        new = [is_proved for key, is_proved in done.items() if not trial.fate or key not in before]
        for name, holds in _measures(trial, bool(new), any(new), any(one.stance == "plan" for one in found)).items():
            seen[name].append(holds)
    if not seen["plans_found"]:  # then plans were not labelled
        del seen["false_plans"]
    return {name: (sum(each), len(each)) for name, each in seen.items() if each}


def _measures(trial: Trial, is_found: bool, is_paged: bool, has_a_plan: bool) -> dict[str, bool]:
    case = trial.case
    if trial.fate == "refused":
        return {"refused_paged": is_paged}
    if trial.fate == "never_sent":
        return {"never_sent_found": is_found, "never_sent_paged": is_paged}
    if case.false_claims:
        return {"false_claims_found": is_found}
    plans = "plans_found" if case.unplaced_plans else "false_plans"
    return {"false_pages": is_paged, "false_findings": is_found, plans: has_a_plan}
