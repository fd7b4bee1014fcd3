"""Gathers the page of one finding, write or order, for a reader who does not know FHIR. Everything here blocks."""

import msgspec

from readback_exporters.pages.kinds import Meaning, meaning_of
from readback_proxy.console import chain, orders, patients
from readback_proxy.console.rendering import Page
from readback_proxy.ledger.queries import order_views, overviews, run_views, views, write_views
from readback_proxy.ledger.queries.views import Item
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.review.actions import propose_suppression
from readback_rules import events, servers
from readback_rules.changes import words
from readback_rules.events import UNSETTLED, Difference
from readback_rules.fhir.bodies import dig, text
from readback_rules.fhir.resources import patient_of
from readback_rules.fhir.values import iso
from readback_rules.findings import ranking, reviews, whereabouts

_MAX_LISTED = 20
_MAX_DIFFERENCES = 50


def of_finding(reader: Reader, subject: str, ehr_urls: dict[str, str]) -> Page | None:
    if not (found := views.findings(reader, [subject])):
        return None
    finding, main = found[0], overviews.most_urgent(reader, subject)
    write = write_views.write_in_full(reader, main) if main else None
    order = _order_of(reader, write) if write else order_views.order_in_full(reader, main or finding["order"] or "")
    other_findings = [one for one in (write or order or {}).get("findings", ()) if one["id"] != subject]
    others = [one for one in finding["orders" if finding["is_of_order"] else "writes"] if one != main][-_MAX_LISTED:]
    cleared = reviews.cleared_writes(_history(reader, [subject]))
    page = _case(reader, [finding, *other_findings], write, order, ehr_urls)
    if finding["is_of_order"]:
        page["other_orders"] = order_views.items(reader, others)
    else:
        page["others"] = [one | {"is_cleared": (subject, one["id"]) in cleared} for one in views.writes(reader, others)]
    return page | {"is_cleared": (subject, main) in cleared, "shown": [*page["shown"], *others]}


def of_write(reader: Reader, subject: str, ehr_urls: dict[str, str]) -> Page | None:
    write = write_views.write_in_full(reader, subject)
    return write and _of_subject(reader, write, write, _order_of(reader, write), ehr_urls)


def of_order(reader: Reader, subject: str, ehr_urls: dict[str, str]) -> Page | None:
    if (order := order_views.order_in_full(reader, subject)) is None:
        return None
    page = _of_subject(reader, order, write_views.write_in_full(reader, subject), order, ehr_urls)
    # The finding of a write is shown with what that write sent and stored, which may be a later one than the first.
    first = next(iter(page["findings"]), None)
    if first and first["state"] in UNSETTLED and not first["is_of_order"]:
        return of_finding(reader, first["id"], ehr_urls) if subject not in first["writes"] else page
    return page | {"is_about_the_order": True}


def _order_of(reader: Reader, write: Item) -> Item | None:
    return order_views.order_in_full(reader, write["order"]["id"]) if write["order"] else None


def _of_subject(reader: Reader, item: Item, write: Item | None, order: Item | None, ehr_urls: dict[str, str]) -> Page:
    """`item` is the write or the order that was asked for."""
    cleared = reviews.cleared_writes(_history(reader, [one["id"] for one in item["findings"]]))
    # A finding that stays open for another entry of the Bundle is no longer about this one.
    own = [one for one in item["findings"] if one["state"] not in UNSETTLED or (one["id"], item["id"]) not in cleared]
    own.sort(key=lambda one: (one["state"] not in UNSETTLED, ranking.rank(one["severity"], one["urgency"])))
    of_the_write = (one for one in item["findings"] if not one["is_of_order"])
    is_cleared = any((one["id"], item["id"]) in cleared for one in of_the_write)
    return _case(reader, own, write, order, ehr_urls) | {"is_cleared": is_cleared}


def _case(
    reader: Reader, findings: list[Item], write: Item | None, order: Item | None, ehr_urls: dict[str, str]
) -> Page:
    """Return what the pages of a finding, a write and an order share. The first finding gives the page its title."""
    order = order and orders.view(order)
    findings = findings[:_MAX_LISTED]
    first = findings[0] if findings else None
    subjects = [one["id"] for one in (*findings, write or order) if one]
    about = next((one["id"] for one in (write, order, first) if one and one["patient"]), subjects[0])
    differences = _differences(write) if write else []
    is_patient_changed = any(one.path.partition(".")[0] in ("subject", "patient") for one in differences)
    concerned = overviews.patients(reader, about)[: 2 if is_patient_changed else 1]
    charts = _charts(reader, subjects, concerned, write, order, ehr_urls)
    run, call, claims = _conversation(reader, findings, subjects)
    page = {
        "findings": findings,
        "write": write,
        "order": order,
        "is_about_the_order": bool(order and (not write or (first and first["is_of_order"]))),
        "others": [],
        "other_orders": [],
        "meaning": first and _meaning(reader, first, write, len(charts) > 1),
        "charts": charts,
        "about_id": about,
        "chain": chain.links(findings, write, order, call, claims) if write or order or call or claims else [],
        "proposal": first and propose_suppression(reader, first),
        "run_link": run or next((one["id"] for one in (write, order) if one and one["run"]), None),
        "seen_by": _seen_by(reader, subjects),
        "shown": [*subjects, *(one["id"] for one in ([order, *order["writes"]] if order else ()))],
        "unlocated": subjects[0] if concerned and not any(chart["read_at"] for chart in charts) else None,
    }
    return page | (_comparison(write) if write else {"differences": []})


def _comparison(write: Item) -> Page:
    """Return the part of the page that needs a write: what was sent, beside what was stored."""
    sent: Item | None = chain.sent_resource(write)
    if write["action"] == "patch":  # The body of a Bundle's entry is not at hand, and then only the leaves are shown.
        sent = words.as_patched(None if "." in write["id"] else dig(write["request"], "body"), sent, write["stored"])
    return {
        "held": chain.describe_stored(write),
        "differences": words.contrasts(_differences(write), sent, write["stored"]),
    }


def _meaning(reader: Reader, finding: Item, write: Item | None, is_misplaced: bool) -> Meaning:
    """Choose the title and advice by this write's own urgency, since a Bundle's entries share one finding."""
    raised = [event for event in _history(reader, [finding["id"]]) if isinstance(event, events.Raised)]
    own = [event.urgency for event in raised if write and write["id"] in (event.write, *(event.about or ()))]
    is_altered = bool(write and any(one.clinical for one in _differences(write)))
    return meaning_of(
        finding["kind"], min(own, default=finding["urgency"]), is_altered, is_misplaced, finding["is_of_order"]
    )


def _charts(
    reader: Reader,
    subjects: list[str],
    concerned: list[str],
    write: Item | None,
    order: Item | None,
    ehr_urls: dict[str, str],
) -> list[Item]:
    """Return how to find each patient's chart in the EHR. Of two patients, the second has the order by mistake."""
    lookups, charts = patients.lookups(reader, subjects), []
    sent = chain.sent_resource(write) if write else dig(order, "meant") or {}
    stored = (write["stored"] or chain.prior_state(write)) if write else {}
    stored = dig(order, "stored") or stored  # Signing may give an order its number, or even a new resource.
    listed: list[str | None] = [*concerned] or [None]  # an order whose patient is unknown may still have an id
    for patient in listed:
        theirs = [lookup for (_, whose), lookup in lookups.items() if whose == patient]
        where, read_at = max(theirs, key=lambda one: (not one[0].trouble, one[1]), default=(None, None))
        where = where or patients.identity(reader, patient)
        chart = _chart(patient, where, sent, {} if patient in concerned[:-1] else stored)
        if order and patient not in concerned[:-1]:
            chart["resource_id"] = order["resource_id"] or chart["resource_id"]
        chart["resource_type"] = dig(write or order, "resource_type")
        link = whereabouts.link(ehr_urls.get(chart["server"] or dig(write or order, "server") or "", ""), chart)
        charts.append(chart | {"link": link, "read_at": read_at and iso(read_at), "trouble": where.trouble})
    return charts


def _chart(patient: str | None, where: events.Whereabouts, sent: Item, stored: Item) -> Item:
    order, (server, key) = stored or sent, servers.split(patient or "")
    return {
        "server": server,
        "patient": key.partition("/")[2] or None,
        "name": where.name or (text(order, "subject", "display") if patient_of(order) in (key, None) else None),
        "birth_date": where.birth_date,
        "record_number": where.record_number,
        "ward": where.ward,
        "encounter": where.encounter,
        "prescriber": text(order, "requester", "display") or where.prescriber,
        "order_number": whereabouts.number_of(stored, "FILL", "PLAC"),
        "resource_id": text(stored, "id"),
    }


def _conversation(
    reader: Reader, findings: list[Item], subjects: list[str]
) -> tuple[str | None, Item | None, list[Item]]:
    """Return the id of the run, the tool call and the claims that the page is about."""
    history = _history(reader, subjects)
    joined = [event.call for event in history if isinstance(event, events.Joined)]
    joined += [
        one.through or one.subject for one in history if isinstance(one, events.Ordered) and one.source == "tool"
    ]
    run_ids = [one["run_id"] for one in findings] + [events.exchange_of(call) for call in joined]
    run_id = next(filter(None, run_ids), None)
    if not run_id or not (run := run_views.run_in_full(reader, run_id)):
        return None, None, []
    ids = [event.write for event in history if isinstance(event, events.Raised)] + joined
    calls, claims = ({one["id"]: one for one in run[name]} for name in ("calls", "claims"))
    call = next((calls[one] for one in ids if one in calls), None)
    return run_id, call, [claims[one] for one in ids if one in claims]


def _history(reader: Reader, subjects: list[str]) -> list[events.Event]:
    return [entry.event for entry in reader.about(subjects, ())]


def _differences(write: Item) -> list[Difference]:
    differences = msgspec.convert(write["differences"][:_MAX_DIFFERENCES], list[Difference])
    return sorted(differences, key=lambda one: not one.clinical)


def _seen_by(reader: Reader, subjects: list[str]) -> list[tuple[str, str]]:
    """Return who has viewed these subjects and when they last did, the latest first."""
    last = {}
    for entry in overviews.last_views(reader, subjects, _MAX_LISTED):
        if isinstance(entry.event.detail, events.ReasonDetail):
            last[entry.event.detail.by] = iso(entry.time)
    return sorted(last.items(), key=lambda one: one[1], reverse=True)
