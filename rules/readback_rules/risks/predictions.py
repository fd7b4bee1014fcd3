"""Reads the predictions in a RiskAssessment, and works out which outcome each one is about."""

import functools
import re
from decimal import Decimal
from typing import Any

from msgspec import Struct

from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import Resource, dicts, dig, text

DEATH = "in_hospital_death"
STAY = re.compile(r"stay_over_(\d{1,3})_days")
WITHDRAWN = ("entered-in-error", "cancelled")

_FILLER = frozenset(
    {"risk", "probability", "predicted", "prediction", "assessment", "of", "the", "this", "in", "during", "patient"}
    | {"all", "cause", "event", "finding", "prolonged", "long"}
)
_IN_HOSPITAL = frozenset({"hospital", "inhospital", "inpatient", "admission", "hospitalization", "stay"})
_DEATH_CODES = ("http://snomed.info/sct|419620001", "http://snomed.info/sct|419099009")
_LONG_STAY = re.compile(
    r"(?:(?:hospital|inpatient) )?(?:length stay|stay|los) "
    r"(?:>|over|exceeds|exceeding|(?:more|longer|greater) than) (\d{1,3}) (?:days?|d)"
)


class Prediction(Struct, frozen=True, gc=False):
    agent: str
    patient: str  # `Patient/ID`
    encounter: str  # its id, if the assessment names one
    names: tuple[str, ...]  # the names that its outcome may go by, the best first
    number: float | None  # as written: a fraction or a percentage
    made: float
    inputs: str = ""
    is_withdrawn: bool = False
    is_unlisted: bool = False  # the agent's name came unchecked from the caller, and may hold patient data


def name_of(words: str) -> str:
    """Normalize an outcome's name or code. Words that mean a built-in outcome become that outcome's name."""
    plain = _plain(words)
    return _built_in(plain, has_horizon=False) or plain.replace(" ", "_")


def spelling(words: str) -> str:
    """Normalize an outcome's name or code, without recognizing the built-in outcomes."""
    return _plain(words).replace(" ", "_")


def predictions_in(assessment: Resource, agent: str, patient: str, made: float, inputs: str) -> list[Prediction]:
    visit = parse_address(text(assessment, "encounter", "reference") or text(assessment, "context", "reference") or "")
    encounter = visit.resource_id if visit and visit.resource_type == "Encounter" else ""
    written = dicts(assessment.get("prediction")) or [{}]
    of_whole_stay = {_names(one, assessment)[:1] for one in written if not _has_horizon(one)}
    predictions = []
    for one in written:
        names = _names(one, assessment)
        # If the outcome is also predicted for the whole stay, one for a limited period must not replace that.
        is_narrower = _has_horizon(one) and names[:1] in of_whole_stay
        names = () if is_narrower else names
        predictions.append(Prediction(agent, patient, encounter, names, _number(one), made, inputs))
    return predictions


def _has_horizon(prediction: dict[str, Any]) -> bool:
    return "whenPeriod" in prediction or "whenRange" in prediction


def _plain(words: str) -> str:
    return " ".join(re.findall(r"\d+|[^\W\d_]+|[<>=≤≥]+", words.casefold()))


def _number(prediction: dict[str, Any]) -> float | None:
    written = prediction.get("probabilityDecimal")
    return float(Decimal(written)) if isinstance(written, int | Decimal) and not isinstance(written, bool) else None


def _names(prediction: dict[str, Any], assessment: Resource) -> tuple[str, ...]:
    concept = prediction.get("outcome") or assessment.get("code")
    codings = dicts(dig(concept, "coding"))
    codes = [f"{text(one, 'system') or ''}|{code}" for one in codings if (code := text(one, "code"))]
    labels = [label for label in (text(concept, "text"), *(text(one, "display") for one in codings)) if label]
    return _names_of(tuple(labels), tuple(codes), _has_horizon(prediction))


@functools.lru_cache(256)  # an agent predicts the same few outcomes for every patient
def _names_of(labels: tuple[str, ...], codes: tuple[str, ...], has_horizon: bool) -> tuple[str, ...]:
    written = [*labels, *(code.partition("|")[2] for code in codes), *codes]
    # The text goes first, since it may narrow a code for death to "death within a year".
    first = "death" if not labels and any(code in _DEATH_CODES for code in codes) else "".join(written[:1])
    built_in = _built_in(_plain(first), has_horizon)
    own = [name for name in map(spelling, written) if name != DEATH and not STAY.fullmatch(name)]
    return tuple(dict.fromkeys(filter(None, [built_in, *own])))


def _built_in(plain: str, has_horizon: bool) -> str:
    words = [word for word in plain.split() if word not in _FILLER]
    if long_stay := _LONG_STAY.fullmatch(" ".join(words)):
        return f"stay_over_{int(long_stay[1])}_days"
    rest = set(words) - _IN_HOSPITAL
    is_death = bool(rest) and rest <= {"death", "mortality", "dead", "dying"}
    return DEATH if is_death and not (has_horizon and _IN_HOSPITAL.isdisjoint(words)) else ""
