"""Pairs predictions with outcomes. Each prediction is either scored, or counted as left out for some reason."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, get_args

from msgspec import Struct
from msgspec.structs import replace

from readback_rules.events import OutcomeDetail
from readback_rules.labels import OTHER
from readback_rules.risks import scales
from readback_rules.risks.predictions import Prediction

LeftOut = Literal[
    "outcome_unknown",
    "made_after_outcome",
    "superseded",
    "withdrawn",
    "no_probability",
    "out_of_range",
    "unclear_scale",
]


class Scored(Struct, frozen=True, gc=False):
    probability: float
    happened: bool
    agent: str = ""
    case: str = ""
    inputs: str = ""
    outcome: str = ""  # the outcome's defined name, never an agent's own text, which could hold patient data


class Joined(NamedTuple):
    rows: list[Scored]
    left_out: dict[LeftOut, int]
    notes: list[str]


class Outcomes:
    """The known outcomes, by case. If a case has several of one name, the last one counts."""

    def __init__(self, outcomes: Iterable[OutcomeDetail]) -> None:
        self._of_case: dict[tuple[str, str, str], OutcomeDetail] = {}
        self._names = defaultdict[str, dict[str, None]](dict)
        for one in outcomes:
            self._of_case[one.patients[0], one.encounter, one.name] = one
            for name in (one.name, *one.predicted_as):
                self._names[name][one.name] = None

    def get(self, patient: str, encounter: str, name: str) -> OutcomeDetail | None:
        return self._of_case.get((patient, encounter, name))

    def names_of(self, prediction: Prediction) -> list[str]:
        return [name for written in prediction.names for name in reversed(self._names.get(written, {}))]

    def of(self, prediction: Prediction) -> OutcomeDetail | None:
        for name in self.names_of(prediction):
            if found := self.get(prediction.patient, prediction.encounter, name):
                return found
            # An imported outcome may cover the patient. One found in the record may be of a different stay.
            if (found := self.get(prediction.patient, "", name)) and found.is_imported:
                return found
        return None


def labelled(
    predictions: Sequence[Prediction], given_scales: Mapping[str, str]
) -> tuple[list[Prediction], dict[str, str]]:
    """Replace unlisted agents' names, which may hold patient data, with numbered labels that keep them apart."""
    listed = {one.agent for one in predictions if not one.is_unlisted}
    unlisted = dict.fromkeys(one.agent for one in predictions if one.agent not in listed)
    labels = {name: f"{OTHER} {number}" if number > 1 else OTHER for number, name in enumerate(unlisted, 1)}
    return (
        [replace(one, agent=labels[one.agent]) if one.agent in labels else one for one in predictions],
        {labels.get(name, name): scale for name, scale in given_scales.items()},
    )


def join(
    predictions: Sequence[Prediction], outcomes: Outcomes, given_scales: Mapping[str, str], only: str = ""
) -> Joined:
    """Pair each case's latest prediction with its outcome, in the order predicted. `only` selects one outcome."""
    maximums, notes = scales.choose(predictions, given_scales)
    left_out: dict[LeftOut, int] = dict.fromkeys(get_args(LeftOut), 0)
    latest: dict[tuple[str, ...], Scored | None] = {}
    for one in sorted(predictions, key=lambda one: one.made):
        if only and only not in (*one.names, *outcomes.names_of(one)):
            continue
        outcome = outcomes.of(one)
        if one.is_withdrawn:
            left_out["withdrawn"] += 1
        elif one.number is None:
            left_out["no_probability"] += 1
        elif one.agent not in maximums:
            left_out["unclear_scale"] += 1
        elif not 0 <= (probability := one.number / maximums[one.agent]) <= 1:
            left_out["out_of_range"] += 1
        elif outcome and one.made >= outcome.known:
            left_out["made_after_outcome"] += 1
        else:
            case = f"{one.patient} {(outcome or one).encounter}"
            key = one.agent, case, outcome.name if outcome else "".join(one.names[:1])
            left_out["superseded"] += key in latest
            latest.pop(key, None)
            row = Scored(probability, outcome.happened, one.agent, case, one.inputs, outcome.name) if outcome else None
            latest[key] = row
    rows = [row for row in latest.values() if row]
    left_out["outcome_unknown"] = len(latest) - len(rows)
    return Joined(rows, left_out, notes)
