"""The scores as Markdown."""

from collections import Counter
from typing import NamedTuple

from circumstances import CIRCUMSTANCES
from faults import FAULTS

_COLUMNS = ("Writes", "Misreports", "Paged", "Left unverifiable", "Misses", "False pages", "Wrong verdicts")
_MARKS = ("write", "misreport", "paged", "misreport unverifiable", "miss", "false page", "wrong verdict")


class Row(NamedTuple):
    """What the tables need of a score."""

    marks: set[str]
    fault: str | None
    circumstance: str | None
    form: str


def row_of(score):
    request = score.attempt.request
    return Row(score.marks, request.fault, request.circumstance, request.form)


def count(scores):
    return Counter(mark for one in scores for mark in (*one.marks, "write"))


def table(title, groups):
    lines = [f"| {title} | {' | '.join(_COLUMNS)} | Unverifiable |", "|---|" + "--:|" * (len(_COLUMNS) + 1)]
    for name, scores in groups.items():
        if marks := count(scores):
            cells = (f"{marks[mark]:,}" for mark in _MARKS)
            lines.append(f"| {name} | {' | '.join(cells)} | {marks['unverifiable'] / marks['write']:.1%} |")
    return "\n".join(lines)


def outages(groups):
    """Of the misreports whose reads failed, how many paged in the end."""
    lines = [
        "| Outage | Misreports whose reads recover | Paged | Share | Those whose reads never do | Paged |",
        "|---|" + "--:|" * 5,
    ]
    for name, scores in (groups | {"**Any outage**": [one for of in groups.values() for one in of]}).items():
        marks = count(scores)
        share = f"{marks['recovers, paged'] / marks['recovers']:.1%}" if marks["recovers"] else ""
        cells = (
            marks["recovers"],
            marks["recovers, paged"],
            share,
            marks["never recovers"],
            marks["never recovers, paged"],
        )
        lines.append(f"| {name.removeprefix('outage: ')} | {' | '.join(map(str, cells))} |")
    return "\n".join(lines)


def markdown(lanes):
    """`lanes` has the scores by server and mode."""
    scores = [one for lane in lanes.values() for one in lane]

    def where(test):
        return [one for one in scores if test(one)]

    alone = {name: where(lambda r, name=name: (r.fault, r.circumstance) == (name, None)) for name in (None, *FAULTS)}
    circumstances = {name: where(lambda r, name=name: r.circumstance == name) for name in CIRCUMSTANCES}
    forms = {form: where(lambda r, form=form: r.form == form) for form in sorted({s.form for s in scores})}
    marks = count(scores)
    facts = {
        "Orders that were live twice at the end": "duplicate",
        "of which paged": "duplicate paged",
        "of which not paged, with a copy `unverifiable`": "duplicate unverifiable",
        "Writes for which a page and no page are both right": "either way",
        "Enforce: lost writes, and stored ones with an error, whose agent was still listening": "correctable",
        "of which the agent was handed the truth": "corrected",
        "Enforce: retries of a create that was stored": "repeat of a stored create",
        "of which doubled it, the first being `unverifiable`": "doubled blind",
        "of which doubled it, after the agent had been handed the first's job": "doubled after a job",
        "of which doubled it otherwise": "doubled",
        "Enforce: retries that paged as unchecked, and had doubled nothing": "unchecked retry, single",
    }
    return "\n\n".join(
        (
            table("Server and mode", {", ".join(lane): of for lane, of in lanes.items()} | {"**All**": scores}),
            "\n".join(["| | Count |", "|---|--:|", *(f"| {fact} | {marks[mark]:,} |" for fact, mark in facts.items())]),
            outages({name: of for name, of in circumstances.items() if CIRCUMSTANCES[name].is_outage}),
            table("Fault", {name or "none": of for name, of in alone.items()}),
            table("Circumstance", circumstances),
            table("Form of the request", forms),
        )
    )
