"""Reads predictions and their outcomes from a CSV file."""

import functools
import re
from decimal import Decimal
from pathlib import Path
from typing import get_args

from readback_proxy.base.errors import Problem
from readback_proxy.calibration.sheets import Sheet
from readback_rules.risks import inputs
from readback_rules.risks.joining import Joined, LeftOut, Scored
from readback_rules.risks.predictions import name_of

_COLUMNS = {
    "probability": ("probability", "predicted_probability", "prob"),
    "outcome": ("outcome",),
    "agent": ("agent",),
    "case": ("case", "case_id"),
    "inputs": ("inputs",),
    "outcome_name": ("outcome_name",),
}
_KIND = re.compile(r"[^\W\d]{1,24}(-[^\W\d]{1,15})?")
_NUMBER = re.compile(r"'?([+-]?(?:\d++[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d{1,3})?)\s*(%?)", re.ASCII)


def read(path: Path, only: str = "") -> Joined:
    """Read the rows to score. If `only` is set, keep only the rows with that outcome name."""
    sheet = Sheet(path, _COLUMNS, ("probability", "outcome"))
    rows, is_in_percent = [], "%" in sheet.headings["probability"]
    left_out: dict[LeftOut, int] = dict.fromkeys(get_args(LeftOut), 0)
    agents, names = dict[str, str](), dict[str, str]()  # the first spelling of each, since spreadsheets autocorrect
    for cells in sheet:
        probability = _probability(sheet, cells["probability"], is_in_percent)
        happened = sheet.outcome(cells["outcome"])
        if only and name_of(cells.get("outcome_name", "")) != only:
            continue
        if probability is None:
            left_out["no_probability"] += 1
        elif happened is None:
            left_out["outcome_unknown"] += 1
        else:
            agent, case, name = cells.get("agent", ""), cells.get("case", ""), cells.get("outcome_name", "")
            agent, name = agents.setdefault(_label(agent), agent), names.setdefault(name_of(name), name)
            rows.append(Scored(probability, happened, agent, case, _inputs(cells.get("inputs", "")), name))
    if not rows and not any(left_out.values()):
        what = f"whose outcome_name is {only}" if only else "below its header"
        raise Problem(f"{path} has no row {what}; give one for each prediction")
    notes = ["The heading has a % sign, so the probabilities are read as percentages."] if is_in_percent else []
    if unnamed := sum(row.inputs == "other" for row in rows):
        notes.append(f"Rows whose inputs count as `other`: {unnamed:,}. Give each kind as one word, as in labs+notes.")
    cases = [(row.agent, row.case, row.outcome) for row in rows if row.case]
    if repeats := len(cases) - len(set(cases)):
        notes.append(f"Rows that repeat an agent's case: {repeats:,}. All are scored, but the ensemble takes the last.")
    return Joined(rows, left_out, notes)


def _label(written: str) -> str:
    return " ".join(written.casefold().split()).rstrip(". ")


@functools.lru_cache(256)
def _inputs(written: str) -> str:
    """Normalize a list of kinds of input. Anything but single words may be text from the chart, and is "other"."""
    kinds = list(filter(None, map(_label, re.split(r"[+,;|&/]|\sand\s", written.casefold()))))
    if not kinds:
        return ""
    return inputs.in_words(kinds) if all(_KIND.fullmatch(kind) for kind in kinds) else "other"


def _probability(sheet: Sheet, written: str, is_in_percent: bool) -> float | None:
    if not written:
        return None
    if not (found := _NUMBER.fullmatch(" ".join(written.replace("\u2212", "-").split()))):
        raise sheet.problem(f"the probability {written[:40]!r} is not a number; write it as in 0.25 or 25%")
    number = Decimal(found[1].replace(",", ".")) / (100 if found[2] or is_in_percent else 1)
    if not 0 <= number <= 1:
        fix = "if these are percentages, head the column `probability (%)`" if 1 < number <= 100 else "correct it"
        if found[2] or is_in_percent:
            raise sheet.problem(f"the probability {written[:40]} is outside 0 to 100%; correct it")
        raise sheet.problem(f"the probability {written[:40]} is outside 0 to 1; {fix}")
    return abs(float(number))
