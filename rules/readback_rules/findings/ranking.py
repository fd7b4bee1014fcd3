"""Which findings a person should see first: a stop that failed, and then a drug with little room for error."""

import functools
import re
from collections.abc import Iterable
from typing import get_args

from readback_rules.changes import patches
from readback_rules.changes.elements import ENDED
from readback_rules.events import Severity, Urgency
from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.resources import what_is_ordered
from readback_rules.fhir.types import ORDERS
from readback_rules.verdicts.case import Case, Judgement

DEFAULT = "default"
# A starting point, and no clinical advice: anticoagulants and thrombolytics, insulins and sulfonylureas, opioids,
# sedatives, neuromuscular blockers, vasoactive and antiarrhythmic drugs, concentrated electrolytes, and chemotherapy.
HIGH_ALERT = (
    *"""
    warfarin heparin enoxaparin dalteparin fondaparinux apixaban rivaroxaban edoxaban dabigatran argatroban
    bivalirudin alteplase tenecteplase insulin glipizide glyburide glimepiride morphine hydromorphone fentanyl
    oxycodone hydrocodone methadone meperidine midazolam propofol ketamine dexmedetomidine succinylcholine rocuronium
    vecuronium cisatracurium epinephrine norepinephrine phenylephrine vasopressin dopamine dobutamine nitroprusside
    digoxin amiodarone oxytocin methotrexate cyclophosphamide cisplatin carboplatin doxorubicin fluorouracil
    capecitabine vincristine
    """.split(),  # noqa: SIM905
    "potassium chloride",
    "potassium phosphate",
    "magnesium sulfate",
)
_STOPS = (*ENDED, "on-hold")


def drugs(chosen: Iterable[str]) -> tuple[str, ...]:
    """Expand the user's list of high-alert drugs: `default` stands for `HIGH_ALERT`, and `-name` takes a name out."""
    names = [" ".join(name.casefold().split()) for name in chosen]
    wanted = (drug for name in names for drug in (HIGH_ALERT if name == DEFAULT else [name]) if drug[:1] not in "-")
    return tuple(drug for drug in dict.fromkeys(wanted) if f"-{drug}" not in names)


def urgency(case: Case, judgement: Judgement, high_alert: tuple[str, ...]) -> Urgency:
    missed = judgement.verdict in ("not_stored", "unverifiable") or any(
        difference.path in ("status", "doNotPerform") for difference in judgement.differences
    )
    if missed and _is_stop(case):
        return "failed_stop"
    resources = filter(None, (case.write.resource, case.before, judgement.stored))
    return (
        "high_alert" if high_alert and any(_is_high_alert(resource, high_alert) for resource in resources) else "usual"
    )


def of_resource(resource: Resource, high_alert: tuple[str, ...]) -> Urgency:
    """Return the urgency of an order that a tool result or a claim misreports."""
    if resource.get("resourceType") in ORDERS and text(resource, "status") in _STOPS:
        return "failed_stop"
    return "high_alert" if high_alert and _is_high_alert(resource, high_alert) else "usual"


def rank(severity: Severity, of_urgency: Urgency) -> tuple[int, int]:
    """Return a sort key that puts the most urgent finding first."""
    return get_args(Severity).index(severity), get_args(Urgency).index(of_urgency)


def _is_stop(case: Case) -> bool:
    write = case.write
    if write.resource_type not in ORDERS or write.action == "create" or text(case.before, "status") in ENDED:
        return False
    sent = write.resource or dict(patches.changes(write.patch))
    forbids = bool(sent.get("doNotPerform")) and not dig(case.before, "doNotPerform")
    return write.action == "delete" or forbids or text(sent, "status") in _STOPS


def _is_high_alert(resource: Resource, high_alert: tuple[str, ...]) -> bool:
    if not str(resource.get("resourceType")).startswith("Medication"):
        return False
    drug = what_is_ordered(resource)
    codings = dicts(dig(drug, "coding"))
    codes = {code.casefold() for c in codings for code in (f"{c.get('system')}|{c.get('code')}", str(c.get("code")))}
    labels = (drug, text(drug, "text"), text(drug, "display"), *(coding.get("display") for coding in codings))
    words = " ".join(" / ".join(label for label in labels if isinstance(label, str)).casefold().split())
    return not codes.isdisjoint(high_alert) or bool(_pattern(high_alert).search(words))


@functools.lru_cache(2)
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    words = "|".join(re.escape(name) for name in names if not name.isdigit()) or "(?!)"
    return re.compile(rf"(?<![^\W\d])(?:{words})(?![^\W\d])")
