"""Whether an agent's numbers are percentages, as FHIR has it, or fractions, as many agents write."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from readback_rules.risks.predictions import Prediction

WHOLES = {"fraction": 1, "percent": 100}


def parse(given: Iterable[str]) -> dict[str, str]:
    """From `[AGENT=]SCALE`. The empty name stands for all other agents. Raises ValueError."""
    scales = {agent.strip(): scale.strip().lower() for agent, _, scale in (one.rpartition("=") for one in given)}
    for scale in scales.values():
        if scale not in WHOLES:
            raise ValueError(f"{scale!r} is no scale; give percent or fraction, or for one agent NAME=percent")
    return scales


def choose(predictions: Iterable[Prediction], given: Mapping[str, str]) -> tuple[dict[str, int], list[str]]:
    """What stands for certainty with each agent whose scale is clear, and a note for each that was not given."""
    sides, wholes, notes = defaultdict[str, set[bool]](set), {}, []
    for one in predictions:
        seen = sides[one.agent]
        if one.number is not None and 0 < one.number <= 100 and not one.is_withdrawn:
            seen.add(one.number > 1)
    for agent, seen in sorted(sides.items()):
        whose = f"The numbers of {agent or 'the unnamed agent'}"
        if scale := given.get(agent) or given.get(""):
            wholes[agent] = WHOLES[scale]
        elif len(seen) > 1:
            notes.append(
                f"{whose} lie on both sides of 1, so they are left out. Set risk_scale to percent or fraction."
            )
        elif True in seen:
            wholes[agent] = 100
            notes.append(f"{whose} are above 1, and are read as percentages.")
        else:
            wholes[agent] = 1
            fix = "FHIR means percentages; if this agent does too, set risk_scale to percent"
            notes += [f"{whose} are at most 1, and are read as fractions. {fix}."] * bool(seen)
    return wholes, notes
