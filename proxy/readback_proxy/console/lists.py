"""Gathers the console's lists: the inbox, orders, writes, runs, a run's timeline, suppressions and servers. It blocks.

No URL holds a patient's id or a run's name, since URLs end up in logs and browser histories. Each page is found by
Readback's own id of something that it shows. A page's `shown` lists the ids that the view log must record.
"""

import itertools
import time
from collections.abc import Callable, Mapping
from typing import get_args

from readback_proxy.console import patients
from readback_proxy.console.rendering import Page
from readback_proxy.ledger.queries import order_views, overviews, profiles, run_views, views, write_views
from readback_proxy.ledger.queries.filters import FINDINGS, ORDERS, WRITES
from readback_proxy.ledger.queries.views import Item
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_rules import events
from readback_rules.events import UNSETTLED, State
from readback_rules.fhir.values import iso
from readback_rules.findings.suppressions import Suppression
from readback_rules.servers import as_typed

PAGE_SIZE = 50
CAUSES_PER_PAGE = 20
FINDINGS_PER_CAUSE = 3
MAX_TIMELINE_ITEMS = 200  # of each kind

Query = Mapping[str, str]


def inbox(reader: Reader, query: Query) -> Page:
    """List findings by cause, or all the findings of one cause. Raise ValueError for an unknown filter value."""
    filters = {name: query[name] for name in ("severity", "kind", "agent", "cause", "state") if query.get(name)}
    page = _number(query, "page") or 1
    FINDINGS.filter({name: value for name, value in filters.items() if name != "agent"})  # only to check the values
    states = (filters["state"],) if "state" in filters else UNSETTLED
    equal = [(name, value) for name, value in filters.items() if name != "state"]
    causes = overviews.causes(reader, states, equal)
    if "cause" in filters:
        limit, offset = PAGE_SIZE, (page - 1) * PAGE_SIZE
        has_more = bool(causes) and causes[0].states.total() > page * PAGE_SIZE
    else:
        limit, offset = FINDINGS_PER_CAUSE, 0
        has_more = len(causes) > page * CAUSES_PER_PAGE
        causes = causes[(page - 1) * CAUSES_PER_PAGE : page * CAUSES_PER_PAGE]
    ids = [overviews.findings(reader, states, [*equal, ("cause", cause.id)], limit, offset) for cause in causes]
    found = {one["id"]: one for one in views.findings(reader, list(itertools.chain(*ids)))}
    groups = [(cause, [found[one] for one in its if one in found]) for cause, its in zip(causes, ids, strict=True)]
    choices = {"state": get_args(State), "severity": FINDINGS.choices["severity"], "agent": overviews.agents(reader)}
    return {
        "groups": [(cause, findings) for cause, findings in groups if findings],
        "located": patients.by_finding(reader, list(found.values())),
        "filters": filters,
        "choices": choices,
        "page": page,
        "has_more": has_more,
        "has_writes": bool(reader.writes(Filter(), 0, 1) or reader.orders(Filter(), 0, 1)),
        "shown": list(found),
    }


def writes(reader: Reader, query: Query, patient: str | None = None) -> Page:
    where = WRITES.filter({"verdict": query.get("verdict"), "patient": patient})
    ids, older = _newest(reader.writes, where, query)
    filters = {"verdict": query.get("verdict", ""), "verdicts": WRITES.choices["verdict"]}
    return filters | {"writes": views.writes(reader, ids), "older": older, "shown": ids}


def orders(reader: Reader, query: Query) -> Page:
    ids, older = _newest(reader.orders, ORDERS.filter({"outcome": query.get("outcome")}), query)
    return {"outcome": query.get("outcome", ""), "orders": order_views.items(reader, ids), "older": older, "shown": ids}


def patient(reader: Reader, subject: str, query: Query) -> Page | None:
    """List what concerns the patient of a write, order, finding or run. If it has several patients, `n` chooses one."""
    concerned, index = overviews.patients(reader, subject), _number(query, "n") or 0
    if index >= len(concerned):
        return None
    whose = concerned[index]
    ids = [finding for _, finding in reader.findings(Filter(patient=whose), 0, PAGE_SIZE // 2, newest=True)][::-1]
    page = writes(reader, query, whose)
    about: Page = {"patient": whose, "who": patients.identity(reader, whose), "findings": views.findings(reader, ids)}
    its_orders, has_older = ([], None) if query.get("before") else _newest(reader.orders, Filter(patient=whose), {})
    about |= {"orders": order_views.items(reader, its_orders), "has_older_orders": bool(has_older)}
    return page | about | {"shown": [*page["shown"], *its_orders, *ids]}


def search(reader: Reader, term: str) -> str | None:
    """Return the relative URL of the page for one of Readback's ids, a patient's FHIR id, or a run's name."""
    if views.findings(reader, [term]):
        return f"findings/{term}"
    if any(isinstance(entry.event, events.Intended) for entry in reader.about([term], ())):
        return f"writes/{term}"
    if order_views.items(reader, [term]):
        return f"orders/{term}"
    whose = as_typed(term)
    for find in (reader.writes, reader.orders, reader.findings):
        for _, subject in find(Filter(patient=whose), 0, 1, newest=True):
            concerned = overviews.patients(reader, subject)
            index = concerned.index(whose) if whose in concerned else len(concerned)
            return f"patients/{subject}?n={index}" if index else f"patients/{subject}"
    for find in (reader.runs, reader.writes, reader.orders):
        for _, subject in find(Filter(run=term), 0, 1, newest=True):
            return f"runs/{subject}"
    return None


def runs(reader: Reader, query: Query) -> Page:
    ids, older = _newest(reader.runs, Filter(), query)
    flagged = {events.exchange_of(row[0]) for row in reader.findings_in(ids) if row[3] == "critical"}
    return {"runs": run_views.runs(reader, ids), "flagged": flagged, "older": older, "shown": ids}


def run(reader: Reader, subject: str) -> Page | None:
    """List a run's timeline. `subject` is the run's id, or the id of one of its writes or orders."""
    if not (history := run_views.run_in_full(reader, subject) or _run_of(reader, subject)):
        return None
    listed = {kind: history[kind][-MAX_TIMELINE_ITEMS:] for kind in ("calls", "writes", "claims", "findings")}
    steps = [(one["time"], kind, one) for kind, items in listed.items() for one in items]
    same_task = overviews.runs_of_task(reader, history["task"], 2) if history["task"] else []
    return {
        "run": history,
        "steps": sorted(steps, key=lambda step: step[0]),
        "orders": history["orders"][-MAX_TIMELINE_ITEMS:],
        "reruns": same_task[0] if len(same_task) > 1 else None,
        "shown": [
            subject,
            *(one["id"] for one in (*listed["writes"], *history["orders"][-MAX_TIMELINE_ITEMS:], *listed["findings"])),
        ],
    }


def suppressions(reader: Reader, from_file: tuple[Suppression, ...]) -> Page:
    """List the active suppressions. Those from the file have no id, since the console cannot lift them."""
    made: list[tuple[str | None, list[Suppression]]] = [(None, [one]) for one in from_file if one.expires > time.time()]
    made += [
        (entry.event.subject, overviews.suppressions_in(entry)) for entry in overviews.suppressions(reader, time.time())
    ]
    return {"made": [(subject, its, iso(its[0].expires)) for subject, its in made if its]}


def servers(reader: Reader) -> Page:
    return {"profiles": profiles.latest(reader)[::-1][:PAGE_SIZE], "none_yet": profiles.NONE_YET}


def _run_of(reader: Reader, subject: str) -> Item | None:
    """A run whose conversation Readback did not see has no history of its own, so one is made of its parts."""
    part = write_views.write_in_full(reader, subject) or order_views.order_in_full(reader, subject)
    if not part or not part["run"]:
        return None
    named = Filter(run=part["run"])
    known = reader.runs(named, 0, 1, newest=True)
    if known and (history := run_views.run_in_full(reader, known[0][1])):
        return history
    no_conversation: Item = {"calls": [], "claims": [], "models": [], "ended_by": None, "has_only_writes": True}
    its_writes = views.writes(reader, [one for _, one in reader.writes(named, 0, MAX_TIMELINE_ITEMS, newest=True)])
    its_findings = views.findings(reader, [one for _, one in reader.findings(named, 0, PAGE_SIZE, newest=True)])
    its_orders = order_views.items(reader, [one for _, one in reader.orders(named, 0, MAX_TIMELINE_ITEMS, newest=True)])
    return (
        {"task": None} | part | no_conversation | {"writes": its_writes, "orders": its_orders, "findings": its_findings}
    )


def _newest(find: Callable[..., list[tuple[int, str]]], where: Filter, query: Query) -> tuple[list[str], int | None]:
    """Return one page of ids, the newest first, and the value of `before` for the next page if there is one."""
    found = find(where._replace(before=_number(query, "before")), 0, PAGE_SIZE + 1, newest=True)[::-1]
    return [one for _, one in found[:PAGE_SIZE]], found[PAGE_SIZE - 1][0] if len(found) > PAGE_SIZE else None


def _number(query: Query, name: str) -> int | None:
    given = query.get(name, "")
    if given and not (given.isascii() and given.isdigit() and len(given) < 15):
        raise ValueError(f"{name} must be a whole number")
    return int(given) if given else None
