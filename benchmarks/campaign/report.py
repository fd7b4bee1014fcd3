"""The scores as Markdown, and a failure in full."""

from collections import Counter

import wire
from circumstances import CIRCUMSTANCES
from faults import FAULTS
from messages import dump

_COLUMNS = ("Writes", "Misreports", "Paged", "Left unverifiable", "Misses", "False pages", "Wrong verdicts")
_MARKS = ("write", "misreport", "paged", "misreport unverifiable", "miss", "false page", "wrong verdict")


def count(scores):
    return Counter(mark for one in scores for mark in (*one.marks, "write"))


def table(title, groups):
    lines = [f"| {title} | {' | '.join(_COLUMNS)} | Unverifiable |", "|---|" + "--:|" * (len(_COLUMNS) + 1)]
    for name, scores in groups.items():
        if marks := count(scores):
            cells = (f"{marks[mark]:,}" for mark in _MARKS)
            lines.append(f"| {name} | {' | '.join(cells)} | {marks['unverifiable'] / marks['write']:.1%} |")
    return "\n".join(lines)


def markdown(lanes):
    """`lanes` has the scores by server and mode."""
    scores = [one for lane in lanes.values() for one in lane]

    def where(test):
        return [one for one in scores if test(one.attempt.request)]

    alone = {name: where(lambda r, name=name: (r.fault, r.circumstance) == (name, None)) for name in (None, *FAULTS)}
    circumstances = {name: where(lambda r, name=name: r.circumstance == name) for name in CIRCUMSTANCES}
    forms = {
        form: where(lambda r, form=form: r.form == form) for form in sorted({s.attempt.request.form for s in scores})
    }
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
            table("Fault", {name or "none": of for name, of in alone.items()}),
            table("Circumstance", circumstances),
            table("Form of the request", forms),
        )
    )


def in_full(one, oracle):
    attempt, request, seen = one.attempt, one.attempt.request, one.seen
    write = request.writes[one.place]
    lines = {
        "write": f"{attempt.id}, {one.place + 1} of {len(request.writes)}: {write.action} {write.type}, {request.form}",
        "met": f"{request.fault} (write {request.victim + 1}); {request.circumstance}",
        "answered": f"{attempt.said and attempt.said.status}, and handed {attempt.handed and attempt.handed.status}",
        "truth": one.truth,
        "verdict": f"{seen['verdict']}: {seen['reason']} {seen['differences']}",
        "pages": [finding["summary"] for finding in one.pages],
        "sent": dump(write.patch or wire.entry_of(write)).decode(),
        "stored": dump(oracle.stored(attempt, one.place)).decode(),
    }
    return "\n".join([", ".join(sorted(one.marks)).upper(), *(f"  {name}: {said}" for name, said in lines.items())])
