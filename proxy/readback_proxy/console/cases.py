"""One order's story, for someone who does not know FHIR. Everything here blocks."""

from typing import Any, Literal, NamedTuple

import msgspec

from readback_exporters.pages.kinds import KINDS, Meaning, meaning_of
from readback_proxy.ledger.queries import overviews, run_views, views
from readback_proxy.ledger.queries.views import Item
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_proxy.review import suppression_proposals
from readback_rules import events
from readback_rules.changes import words
from readback_rules.conversation.told import quoted
from readback_rules.events import UNSETTLED, Difference, Whereabouts
from readback_rules.fhir import nesting
from readback_rules.fhir.bodies import dicts, dig, text
from readback_rules.fhir.resources import patient_of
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
    shown = overviews.foremost_write(reader, subject)
    write = views.story(reader, shown) if shown else None
    beside = [one for one in write["findings"] if one["id"] != subject] if write else []
    others = [one for one in found[0]["writes"] if one != shown][-_MOST:]
    cleared = _cleared(reader, [subject])
    page = _case(reader, [*found, *beside], write, ehr_url)
    return page | {
        "others": [one | {"is_cleared": (subject, one["id"]) in cleared} for one in views.writes(reader, others)],
        "shown": [*page["shown"], *others],
    }


def of_write(reader: Reader, subject: str, ehr_url: str) -> Page | None:
    if (write := views.story(reader, subject)) is None:
        return None
    cleared = _cleared(reader, [one["id"] for one in write["findings"]])
    # A finding that stays open for another entry of the Bundle is no longer about this one.
    own = [one for one in write["findings"] if one["state"] not in UNSETTLED or (one["id"], subject) not in cleared]
    own.sort(key=lambda one: (one["state"] not in UNSETTLED, ranking.rank(one["severity"], one["urgency"])))
    is_cleared = any(one == subject for _, one in cleared)
    return _case(reader, own, write, ehr_url) | {"others": [], "is_cleared": is_cleared}


def located(reader: Reader, subjects: list[str]) -> dict[tuple[str, str], tuple[Whereabouts, float]]:
    """By subject and patient, with when it was read. A read that failed does not take the place of an earlier one."""
    found: dict[tuple[str, str], tuple[Whereabouts, float]] = {}
    for entry in reader.about(subjects):
        if isinstance(detail := entry.event.detail, Whereabouts):
            key = entry.event.subject, detail.patients[0]
            if not (detail.trouble and key in found):
                found[key] = detail, entry.time
    return found


def of_patient(reader: Reader, patient: str | None) -> Whereabouts:
    """Who they are, from any finding of theirs. Where they were then says nothing of now."""
    ids = [finding for _, finding in reader.findings(Filter(patient=patient), 0, _MOST, newest=True)] if patient else []
    theirs = (one for (_, whose), (one, _) in located(reader, ids).items() if whose == patient)
    last = next(reversed([one for one in theirs if one.name or one.record_number]), Whereabouts())
    return Whereabouts(name=last.name, birth_date=last.birth_date, record_number=last.record_number)


def _cleared(reader: Reader, findings: list[str]) -> set[tuple[str, str]]:
    """Pairs of a finding and a write that the record has since borne out."""
    found = set[tuple[str, str]]()
    for event in (entry.event for entry in reader.about(findings, ())):
        if isinstance(event, events.Cleared):
            found.add((event.subject, event.write))
        elif isinstance(event, events.Raised):
            found.discard((event.subject, event.write))
        elif isinstance(event, events.Reviewed) and event.state == "open":
            found = {pair for pair in found if pair[0] != event.subject}
    return found


def _case(reader: Reader, findings: list[Item], write: Item | None, ehr_url: str) -> Page:
    findings, first = findings[:_MOST], next(iter(findings), None)
    subjects = [one["id"] for one in (*findings, *filter(None, [write]))]
    about = next((one["id"] for one in (write, first) if one and one["patient"]), subjects[0])
    patients, reads = overviews.patients(reader, about)[: 2 if write else 1], located(reader, subjects)
    differences = _differences(write) if write else []
    if not any(one.path.partition(".")[0] in ("subject", "patient") for one in differences):
        patients = patients[:1]
    places = [_place(reader, reads, patient, write, patient == patients[-1], ehr_url) for patient in patients]
    run, call, claims = _conversation(reader, findings, write)
    sent = _sent(write) if write else {}
    return {
        "findings": findings,
        "write": write,
        "meaning": first and _meaning(reader, first, write, len(places) > 1),
        "places": places or [_place(reader, {}, None, write, True, ehr_url)],
        "about_id": about,
        "held": write and _held(write),
        "is_cleared": bool(first and write and (first["id"], write["id"]) in _cleared(reader, [first["id"]])),
        "differences": [
            (words.element_name(one.path), *words.sides(one, sent, write and write["stored"]), one.clinical)
            for one in differences
        ],
        "chain": _chain(findings, write, call, claims) if write or call or claims else [],
        "proposal": suppression_proposals.proposal(reader, first) if first else None,
        "run_link": run or (write["id"] if write and write["run"] else None),
        "seen_by": _seen_by(reader, subjects),
        "shown": subjects,
        "unlocated": subjects[0] if patients and not any(place["read_at"] for place in places) else None,
    }


def _meaning(reader: Reader, finding: Item, write: Item | None, is_misplaced: bool) -> Meaning:
    """By this write's own urgency, since the entries of a Bundle share a finding."""
    raised = [entry.event for entry in reader.about([finding["id"]], ()) if isinstance(entry.event, events.Raised)]
    own = [event.urgency for event in raised if write and write["id"] in (event.write, *(event.about or ()))]
    is_altered = bool(write and any(one.clinical for one in _differences(write)))
    return meaning_of(finding["kind"], min(own, default=finding["urgency"]), is_altered, is_misplaced)


def _place(
    reader: Reader,
    reads: dict[tuple[str, str], tuple[Whereabouts, float]],
    patient: str | None,
    write: Item | None,
    has_the_order: bool,
    ehr_url: str,
) -> Item:
    theirs = [read for (_, whose), read in reads.items() if whose == patient]
    where, read_at = max(theirs, key=lambda one: (not one[0].trouble, one[1]), default=(None, None))
    where = where or of_patient(reader, patient)
    held = (write["stored"] or next(iter(dicts(write["earlier"])), None)) if write and has_the_order else None
    order = held or (_sent(write) if write else {})
    place = {
        "patient": patient and patient.partition("/")[2],
        "name": where.name or (text(order, "subject", "display") if patient_of(order) in (patient, None) else None),
        "birth_date": where.birth_date,
        "record_number": where.record_number,
        "ward": where.ward,
        "encounter": where.encounter,
        "prescriber": text(order, "requester", "display") or where.prescriber,
        "order_number": whereabouts.number_of(held, "FILL", "PLAC"),
        "resource_type": write["resource_type"] if write else None,
        "resource_id": text(held, "id"),
    }
    link = whereabouts.link(ehr_url, place)
    return place | {"link": link, "read_at": read_at and iso(read_at), "trouble": where.trouble}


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
    if answer["status"] == 202 and not answer["job"]:
        return "The EHR took it on, to save it later, and gave no result."
    answer = answer | (answer["job"] or {})
    hold, is_accepted = answer["hold"] or {}, answer["status"] < 300
    if "." in write["id"] and is_accepted:
        own = str(dig(_entry(write, answer), "response", "status") or "")
        if not own[:1].isdigit() and write["told"] not in ("success", "error"):
            return "The EHR's answer says nothing of this entry."
        is_accepted = own.startswith("2") if own[:1].isdigit() else write["told"] == "success"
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
    body = dig(write["request"], "body")
    if write["action"] == "patch":
        return next(iter(dicts(write["earlier"])), {})
    body = _entry(write).get("resource") if "." in write["id"] else body
    return body if isinstance(body, dict) else {}


def _entry(write: Item, answer: Item | None = None) -> Item:
    """A write's entry in its request, or else in the answer to that."""
    request, place = dig(write["request"], "body"), int(write["id"].partition(".")[2])
    if not nesting.kind_of(request):
        return {}
    entries, nest = nesting.flat(request)
    if answer:
        entries = nesting.flat_answer(nest, answer["body"]) or []
    return next(iter(dicts(entries[place : place + 1])), {})


def _differences(write: Item) -> list[Difference]:
    return sorted(msgspec.convert(write["differences"][:50], list[Difference]), key=lambda one: not one.clinical)


def _seen_by(reader: Reader, subjects: list[str]) -> list[tuple[str, str]]:
    seen = overviews.last_views(reader, subjects, _MOST)
    last = {
        detail.by: iso(entry.time) for entry in seen if isinstance(detail := entry.event.detail, events.ReasonDetail)
    }
    return sorted(last.items(), key=lambda one: one[1], reverse=True)
