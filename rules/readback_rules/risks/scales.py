"""Decides whether an agent's numbers are percentages, as FHIR specifies, or fractions, as many agents write."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from readback_rules.risks.predictions import Prediction

_MAXIMUMS = {"fraction": 1, "percent": 100}


def parse(given: Iterable[str]) -> dict[str, str]:
    """Parse settings of the form `[AGENT=]SCALE`. The empty name means all other agents. Raises ValueError."""
    scales = {agent.strip(): scale.strip().lower() for agent, _, scale in (one.rpartition("=") for one in given)}
    for scale in scales.values():
        if scale not in _MAXIMUMS:
            raise ValueError(f"{scale!r} is no scale; give percent or fraction, or for one agent NAME=percent")
    return scales


def choose(predictions: Iterable[Prediction], given: Mapping[str, str]) -> tuple[dict[str, int], list[str]]:
    """Return the number that means certainty for each agent whose scale is clear, and notes on the scales not given."""
    above_one, maximums, notes = defaultdict[str, set[bool]](set), {}, []
    for one in predictions:
        seen = above_one[one.agent]
        if one.number is not None and 0 < one.number <= 100 and not one.is_withdrawn:
            seen.add(one.number > 1)
    for agent, seen in sorted(above_one.items()):
        whose = f"The numbers of {agent or 'the unnamed agent'}"
        if scale := given.get(agent) or given.get(""):
            maximums[agent] = _MAXIMUMS[scale]
        elif seen == {True, False}:
            fix = "Set risk_scale to percent or fraction"
            notes.append(f"{whose} lie on both sides of 1, so they are left out. {fix}.")
        elif seen == {True}:
            maximums[agent] = 100
            notes.append(f"{whose} are above 1, and are read as percentages.")
        else:
            maximums[agent] = 1
            if seen:
                fix = "FHIR means percentages; if this agent does too, set risk_scale to percent"
                notes.append(f"{whose} are at most 1, and are read as fractions. {fix}.")
    return maximums, notes
