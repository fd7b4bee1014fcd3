"""One order's story, for someone who does not know FHIR. Everything here blocks."""

from typing import Any, Literal, NamedTuple

import msgspec

from readback_exporters.pages.kinds import KINDS
from readback_proxy.admin import suppressing
from readback_proxy.ledger import overviews, run_views, views
from readback_proxy.ledger.reader import Filter, Reader
from readback_proxy.ledger.views import Item
from readback_rules import events
from readback_rules.conversation.told import quoted
from readback_rules.events import Difference, Whereabouts
from readback_rules.fhir import words
from readback_rules.fhir.bodies import dicts, dig, text
from readback_rules.fhir.values import iso
from readback_rules.findings import ranking, whereabouts

Page = dict[str, Any]

_MOST = 20
_NO_TAP = "Readback did not see the agent's conversation."
_NO_ANSWER = {
    "unreachable": "The EHR could not be reached, so it was not sent.",
    "dropped": "The connection to the EHR was lost before it answered.",
    "timeout": "The EHR did not answer in time.",
    "withheld": "Readback did not send it, since it repeats an earlier one.",
}


class Link(NamedTuple):
    name: str
    words: str
    state: Literal["sound", "broken", "doubted", "unseen"] = "sound"


def of_finding(reader: Reader, subject: str, ehr_url: str) -> Page | None:
    if not (found := views.findings(reader, [subject])):
        return None
    writes = found[0]["writes"]
    write = views.story(reader, writes[-1]) if writes else None
    others = [one for one in write["findings"] if one["id"] != subject] if write else []
    return _case(reader, [*found, *others], write, ehr_url) | {"others": views.writes(reader, writes[-_MOST:-1])}


def of_write(reader: Reader, subject: str, ehr_url: str) -> Page | None:
    if (write := views.story(reader, subject)) is None:
        return None
    ranked = sorted(
        write["findings"],
        key=lambda one: (one["state"] not in events.UNSETTLED, ranking.rank(one["severity"], one["urgency"])),
    )
    return _case(reader, ranked, write, ehr_url) | {"others": []}


def located(reader: Reader, subjects: list[str]) -> dict[str, tuple[Whereabouts, float]]:
    """With when it was read. A later read that failed does not take the place of an earlier one."""
    found: dict[str, tuple[Whereabouts, float]] = {}
    for entry in reader.about(subjects):
        if isinstance(detail := entry.event.detail, Whereabouts) and not (
            detail.trouble and entry.event.subject in found
        ):
            found[entry.event.subject] = detail, entry.time
    return found


def of_patient(reader: Reader, patient: str | None) -> Whereabouts:
    """Who they are, from any finding of theirs. Where they were then says nothing of now."""
    ids = [finding for _, finding in reader.findings(Filter(patient=patient), 0, _MOST, newest=True)] if patient else []
    known = [one for one, _ in located(reader, ids).values() if one.name or one.record_number]
    last = known[-1] if known else Whereabouts()
    return Whereabouts(name=last.name, birth_date=last.birth_date, record_number=last.record_number)


def _case(reader: Reader, findings: list[Item], write: Item | None, ehr_url: str) -> Page:
    findings, first = findings[:_MOST], next(iter(findings), None)
    patient = (write and write["patient"]) or (first and first["patient"]) or None
    subjects = [one["id"] for one in (*findings, *filter(None, [write]))]
    reads = sorted(located(reader, subjects).values(), key=lambda one: (not one[0].trouble, one[1]))
    where, read_at = reads[-1] if reads else (of_patient(reader, patient), None)
    sent = _sent(write) if write else {}
    order = (write and write["stored"]) or next(iter(dicts(write and write["earlier"])), None) or sent
    is_held = bool(write and (write["stored"] or write["earlier"]))
    place = {
        "patient": patient and patient.partition("/")[2],
        "name": where.name or text(order, "subject", "display"),
        "birth_date": where.birth_date,
        "record_number": where.record_number,
        "ward": where.ward,
        "encounter": where.encounter,
        "prescriber": where.prescriber or text(order, "requester", "display"),
        "order_number": whereabouts.number_of(order, "FILL", "PLAC") if is_held else None,
        "resource_type": write["resource_type"] if write else None,
        "resource_id": text(order, "id") if is_held else None,
    }
    run, call, claims = _conversation(reader, findings, write)
    return {
        "findings": findings,
        "write": write,
        "place": place
        | {"link": whereabouts.link(ehr_url, place), "read_at": read_at and iso(read_at), "trouble": where.trouble},
        "held": write and _held(write),
        "differences": [
            (words.element_name(one.path), *words.sides(one, sent, write["stored"]), one.clinical)
            for one in _differences(write)
        ]
        if write
        else [],
        "chain": _chain(findings, write, call, claims) if write or call or claims else [],
        "proposal": suppressing.proposal(reader, first) if first else None,
        "run_link": run or (write["id"] if write and write["run"] else None),
        "seen_by": _seen_by(reader, subjects),
        "shown": subjects,
        "unlocated": subjects[0] if patient and not reads else None,
    }


def _conversation(
    reader: Reader, findings: list[Item], write: Item | None
) -> tuple[str | None, Item | None, list[Item]]:
    """The run, the call and the claims that a case is about."""
    about = [entry.event for entry in reader.about([one["id"] for one in (*findings, *filter(None, [write]))], ())]
    subjects = [event.write for event in about if isinstance(event, events.Raised)]
    subjects += [event.call for event in about if isinstance(event, events.Joined)]
    joined = (events.exchange_of(event.call) for event in about if isinstance(event, events.Joined))
    run_id = next(filter(None, (*(one["run_id"] for one in findings), *joined)), None)
    if not run_id or not (run := run_views.story(reader, run_id)):
        return None, None, []
    calls, claims = ({one["id"]: one for one in run[name]} for name in ("calls", "claims"))
    return (
        run_id,
        next((calls[one] for one in subjects if one in calls), None),
        [claims[one] for one in subjects if one in claims],
    )


def _chain(findings: list[Item], write: Item | None, call: Item | None, claims: list[Item]) -> list[Link]:
    """The first link that a finding blames is the broken one. Those after it may only repeat it."""
    if write:
        links = [Link("sent", write["description"]), Link("answered", _answered(write)), Link("stored", _held(write))]
    else:
        links = [
            Link("sent", "No write passed Readback for this.", "unseen"),
            *(Link(name, "", "unseen") for name in ("answered", "stored")),
        ]
    corrected = " Readback corrected that for the model." if call and call["correction"] else ""
    if call and call["result"] is not None:
        reported = {"success": "that it worked", "error": "that it failed"}.get(call["reported"], "neither yes nor no")
        links.append(Link("told", f"The agent was told {reported}: {quoted(call['result'])}{corrected}"))
    else:
        links.append(Link("told", "" if claims else _NO_TAP, "unseen"))
    said = " ".join(dict.fromkeys(quoted(claim["quote"]) for claim in claims[:3]))
    links.append(
        Link("claimed", f"In its {claims[0]['where']}: {said}")
        if claims
        else Link("claimed", "No claim is in question." if call else _NO_TAP, "unseen")
    )
    blamed = [one for one in findings if one["kind"] in KINDS and one["state"] != "retracted" and not one["repeats"]]
    broken = {KINDS[one["kind"]].link for one in blamed if one["kind"] != "unverifiable"}
    is_unsure = write is not None and write["verdict"] in ("unverifiable", "pending")
    return [
        link._replace(state="broken")
        if link.name in broken
        else link._replace(state="doubted")
        if is_unsure and link.name == "stored"
        else link
        for link in links
    ]


def _answered(write: Item) -> str:
    answer = write["answer"]
    if answer is None:
        return "No answer is recorded."
    if answer["status"] is None:
        return _NO_ANSWER.get(answer["failure"], "Readback did not send it.")
    is_entry, hold = "." in write["id"], answer["hold"] or {}
    is_accepted = (
        write["verdict"] not in ("rejected", "stored_despite_error")
        if is_entry and answer["status"] < 300
        else answer["status"] < 300
    )
    why = text(answer["body"], "issue", "diagnostics") or text(answer["body"], "issue", "details", "text")
    said = (
        "The EHR said that it was saved."
        if is_accepted
        else f"The EHR answered with an error{f': {quoted(why)}' if why else '.'}"
    )
    heard = " The agent had stopped waiting." if answer["handed"] is None else ""
    return said + (" Readback told the agent what the record holds instead." if hold.get("corrected") else heard)


def _held(write: Item) -> str:
    verdict, earlier = write["verdict"], next(iter(dicts(write["earlier"])), None)
    if write["stored"] and verdict != "unverifiable":
        return words.describe(write["stored"])
    if verdict in ("not_stored", "rejected"):
        return f"Still as before: {words.describe(earlier)}" if earlier else "Nothing new"
    if verdict == "unverifiable":
        return f"Not known: {write['reason'] or 'it could not be read'}"
    return "Not checked yet" if verdict == "pending" else "It is gone" if write["action"] == "delete" else views.GONE


def _sent(write: Item) -> Item:
    body, (_, is_entry, place) = dig(write["request"], "body"), write["id"].partition(".")
    if write["action"] == "patch":
        return next(iter(dicts(write["earlier"])), {})
    body = next(iter(dicts(dig(body, "entry"))[int(place) :]), {}).get("resource") if is_entry else body
    return body if isinstance(body, dict) else {}


def _differences(write: Item) -> list[Difference]:
    return sorted(msgspec.convert(write["differences"][:50], list[Difference]), key=lambda one: not one.clinical)


def _seen_by(reader: Reader, subjects: list[str]) -> list[tuple[str, str]]:
    seen = overviews.last_views(reader, subjects, _MOST)
    last = {
        detail.by: iso(entry.time) for entry in seen if isinstance(detail := entry.event.detail, events.ReasonDetail)
    }
    return sorted(last.items(), key=lambda one: one[1], reverse=True)
