"""The console's lists: the inbox, writes, runs, a run's timeline, and suppressions. Everything here blocks.

No address holds a patient's id or a run's name, since addresses end up in logs and histories. Each page is found by the
id of a write, a finding or a run.
"""

import time
from collections.abc import Mapping
from typing import get_args

from readback_proxy.console import cases
from readback_proxy.console.cases import Page
from readback_proxy.ledger.queries import overviews, run_views, views
from readback_proxy.ledger.queries.filters import FINDINGS, WRITES
from readback_proxy.ledger.queries.views import Item
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_rules import events
from readback_rules.events import UNSETTLED, State, Whereabouts
from readback_rules.fhir.values import iso
from readback_rules.findings.suppressions import Suppression

PAGE = 50
CAUSES, FINDINGS_A_CAUSE = 20, 3

Query = Mapping[str, str]


def inbox(reader: Reader, query: Query) -> Page:
    """Raises ValueError for a filter that there is not."""
    given = {name: query[name] for name in ("severity", "kind", "agent", "cause") if query.get(name)}
    state, page = query.get("state", ""), _number(query, "page") or 1
    FINDINGS.filter({name: value for name, value in given.items() if name != "agent"} | {"state": state})
    states, equal = (state,) if state else UNSETTLED, list(given.items())
    causes, is_one = overviews.causes(reader, states, equal), "cause" in given
    listed = causes if is_one else causes[(page - 1) * CAUSES : page * CAUSES]
    limit, offset = (PAGE, (page - 1) * PAGE) if is_one else (FINDINGS_A_CAUSE, 0)
    ids = [overviews.findings(reader, states, [*equal, ("cause", one.id)], limit, offset) for one in listed]
    found = {one["id"]: one for one in views.findings(reader, [finding for its in ids for finding in its])}
    groups = [(cause, [found[one] for one in its if one in found]) for cause, its in zip(listed, ids, strict=True)]
    return {
        "groups": [(cause, its) for cause, its in groups if its],
        "located": _located(reader, list(found.values())),
        "filters": given | ({"state": state} if state else {}),
        "choices": {
            "state": get_args(State),
            "severity": FINDINGS.choices["severity"],
            "agent": overviews.agents(reader),
        },
        "page": page,
        "has_more": bool(causes)
        and (causes[0].states.total() > page * PAGE if is_one else len(causes) > page * CAUSES),
        "has_writes": bool(reader.writes(Filter(), 0, 1)),
        "shown": list(found),
    }


def writes(reader: Reader, query: Query, patient: str | None = None) -> Page:
    where = WRITES.filter({"verdict": query.get("verdict"), "patient": patient})._replace(
        before=_number(query, "before")
    )
    found = reader.writes(where, 0, PAGE + 1, newest=True)[::-1]
    ids = [write for _, write in found[:PAGE]]
    return {
        "writes": views.writes(reader, ids),
        "verdict": query.get("verdict", ""),
        "verdicts": WRITES.choices["verdict"],
        "older": found[PAGE - 1][0] if len(found) > PAGE else None,
        "shown": ids,
    }


def patient(reader: Reader, subject: str, query: Query) -> Page | None:
    """The patient of a write, a finding or a run. `n` chooses among several."""
    if (whose := next(iter(overviews.patients(reader, subject)[_number(query, "n") or 0 :]), None)) is None:
        return None
    ids = [finding for _, finding in reader.findings(Filter(patient=whose), 0, PAGE // 2, newest=True)][::-1]
    page = writes(reader, query, whose)
    about = {"patient": whose, "who": cases.of_patient(reader, whose), "findings": views.findings(reader, ids)}
    return page | about | {"shown": [*page["shown"], *ids]}


def look_up(reader: Reader, given: str) -> str | None:
    """The address of the page of an id, a run's name, or a patient's id."""
    if views.findings(reader, [given]):
        return f"findings/{given}"
    if any(isinstance(entry.event, events.Intended) for entry in reader.about([given], ())):
        return f"writes/{given}"
    theirs, named = Filter(patient=f"Patient/{given.removeprefix('Patient/')}"), Filter(run=given)
    for folder, find, where in (
        ("patients", reader.writes, theirs),
        ("patients", reader.findings, theirs),
        ("runs", reader.runs, named),
        ("runs", reader.writes, named),
    ):
        if found := find(where, 0, 1, newest=True):
            subject = found[0][1]
            place = where.patient and [*overviews.patients(reader, subject), where.patient].index(where.patient)
            return f"{folder}/{subject}{f'?n={place}' if place else ''}"
    return None


def runs(reader: Reader, query: Query) -> Page:
    found = reader.runs(Filter(before=_number(query, "before")), 0, PAGE + 1, newest=True)[::-1]
    ids = [run for _, run in found[:PAGE]]
    flagged = {events.exchange_of(row[0]) for row in reader.findings_in(ids) if row[3] == "critical"}
    return {
        "runs": run_views.runs(reader, ids),
        "flagged": flagged,
        "older": found[PAGE - 1][0] if len(found) > PAGE else None,
        "shown": ids,
    }


def run(reader: Reader, subject: str) -> Page | None:
    """By its own id, or that of one of its writes. A run of which only the writes were seen has no id."""
    story = run_views.story(reader, subject)
    write = None if story else views.story(reader, subject)
    if write and write["run"]:
        known = reader.runs(named := Filter(run=write["run"]), 0, 1, newest=True)
        story = run_views.story(reader, known[0][1]) if known else None
        story = story or write | {"calls": [], "claims": [], "models": [], "ended_by": None, "is_bare": True} | {
            "writes": views.writes(reader, [one for _, one in reader.writes(named, 0, 4 * PAGE, newest=True)]),
            "findings": views.findings(reader, [one for _, one in reader.findings(named, 0, PAGE, newest=True)]),
        }
    if not story:
        return None
    steps = [
        (one["time"], kind, one)
        for kind in ("calls", "writes", "claims", "findings")
        for one in story[kind][-4 * PAGE :]
    ]
    peers = overviews.runs_of_task(reader, story["task"], 2) if story["task"] else []
    return {
        "run": story,
        "steps": sorted(steps, key=lambda step: step[0]),
        "reruns": peers[0] if len(peers) > 1 else None,
        "shown": [subject, *(one["id"] for kind in ("writes", "findings") for one in story[kind][-4 * PAGE :])],
    }


def suppressions(reader: Reader, from_file: tuple[Suppression, ...]) -> Page:
    made: list[tuple[str | None, list[Suppression]]] = [(None, [one]) for one in from_file if one.expires > time.time()]
    made += [(entry.event.subject, overviews.made_by(entry)) for entry in overviews.suppressions(reader, time.time())]
    return {"made": [(subject, its, iso(its[0].expires)) for subject, its in made if its]}


def _located(reader: Reader, findings: list[Item]) -> dict[str, Whereabouts]:
    """A finding that was not looked up takes the name that another has for its patient."""
    reads = cases.located(reader, [one["id"] for one in findings])
    own = {one["id"]: reads[key][0] for one in findings if (key := (one["id"], one["patient"])) in reads}
    others = {one["patient"] for one in findings if one["id"] not in own}
    names = {patient: cases.of_patient(reader, patient) for patient in others}
    return {one["id"]: own.get(one["id"]) or names[one["patient"]] for one in findings}


def _number(query: Query, name: str) -> int | None:
    given = query.get(name, "")
    if given and not (given.isascii() and given.isdigit() and len(given) < 15):
        raise ValueError(f"{name} must be a whole number")
    return int(given) if given else None
