"""How the server words its answers, and how it treats the reads that go with a write."""

import asyncio
import copy
import math
import re
import time
from collections.abc import Callable
from typing import NamedTuple

import facades
import wire
from faults import LOGIN_PAGE
from messages import Reply, dump
from record import stamp_of

LAG = 0.6  # below the settle time, as Readback's manual demands
READ_TIMEOUT = 3.0  # the proxy's
LATER_LOOKS = (7, 13)  # the proxy's rechecks, which stand for 5 and 60 minutes
# How long reads fail, and how often: past the first check, past the first recheck, or for good.
OUTAGES = {5.5: 45, 10.0: 40, math.inf: 15}
TOKEN_EXPIRES = "outage: token expires after the write"


class Read(NamedTuple):
    kind: str  # read, vread, history, search or job
    key: str  # the resource, or for a search the type
    number: int  # among the attempt's reads since its write; 0 before it
    may_be_cached: bool
    parameters: set[str]  # the names in its query
    is_in_outage: bool
    has_its_token: bool  # the one with which the write was sent
    fetch: Callable  # from the server


async def _as_it_is(read):
    return await read.fetch()


class Circumstance(NamedTuple):
    answer: Callable = lambda reply, rng: None  # changes a success in place
    read: Callable = _as_it_is  # gives the reply, or None to cut the connection
    lags: Callable = lambda read, age: False  # whether a read, by anyone, still misses a write of that age
    fits: Callable = lambda request: True
    shows: Callable | None = None  # changes each resource in an answer or a reply; it is also given the server
    shuffles: bool = False  # the entries of a Bundle's answer
    is_outage: bool = False


def _entries(reply):
    return list(wire.leaves(reply.resource)) if reply.resource.get("type", "").endswith("-response") else []


def no_id(reply, rng):
    reply.headers.clear()
    for entry in (entries := _entries(reply)):
        entry["response"] = {"status": entry["response"]["status"]}
        entry.pop("resource", None)
        entry.pop("fullUrl", None)
    reply.content = reply.content if entries else None


def id_elsewhere(reply, rng):
    location = reply.headers.pop("Location", None)
    reply.headers.pop("ETag", None)
    if location and rng.random() < 0.7:
        relative = re.search(r"[A-Z][a-z]\w+/.*", location)[0]
        spelling = rng.choice((location, relative, f"/{relative}", location.partition("/_history")[0]))
        reply.headers[rng.choice(("Location", "Content-Location"))], reply.content = spelling, None


def version_zero(reply, rng):
    reply.headers |= {"ETag": 'W/"0"', "Content-Type": "text/html"}
    if "Location" in reply.headers:
        reply.headers["Location"] = reply.headers["Location"].partition("/_history")[0]


def _internal(url):
    return re.sub(r"^http://[^/]+/fhir(/R4)?", "https://fhir.internal.example:8443/api", url)


def internal_host(reply, rng):
    for holder, name in [(reply.headers, "Location"), *((entry["response"], "location") for entry in _entries(reply))]:
        if name in holder:
            holder[name] = _internal(holder[name])


async def internal_pages(read):
    reply = await read.fetch()
    for link in reply.resource.get("link", ()):
        link["url"] = _internal(link["url"])
    return reply


def entry_missing(reply, rng):
    if entries := _entries(reply):
        reply.content["entry"].remove(rng.choice(entries))


def failing(answer, when=lambda read: True):
    async def reply_to(read):
        return answer() if when(read) else await read.fetch()

    return reply_to


def outage(answer, when=lambda read: True):
    return Circumstance(read=failing(answer, lambda read: read.is_in_outage and when(read)), is_outage=True)


def facade(rewrite, fits=lambda request: True):
    """It fits where the rewrite changes something that is sent."""

    def changes(write):
        rewrite(shown := copy.deepcopy(write.resource))
        return write.action != "delete" and dump(shown) != dump(write.resource)

    async def shows(resource, server):
        rewrite(resource)

    return Circumstance(shows=shows, fits=lambda request: fits(request) and any(map(changes, request.writes)))


def withheld():
    issue = {"severity": "warning", "code": "suppressed", "details": {"text": "This client may not see all results."}}
    notice = {"resource": {"resourceType": "OperationOutcome", "issue": [issue]}, "search": {"mode": "outcome"}}
    return Reply(200, wire.bundle_of("searchset", [notice]) | {"total": 0})


def slow(seconds, number):
    async def reply_to(read):
        await asyncio.sleep(seconds if read.number == number else 0)
        return await read.fetch()

    return reply_to


def lagging(*kinds):
    return lambda read, age: age < LAG and read.kind in kinds


def _at_first(read):
    return 0 < read.number <= 2


def _is_search(read):
    return read.kind == "search"


def _is_too_wide(read):
    return _is_search(read) and not read.parameters & {"_id", "_getpages", "identifier", "status", "code", "date"}


def _has_no_patch(request):
    """A patch gives a number without its unit, so it needs a server that stores the units that it shows."""
    return not any(write.patch for write in request.writes)


def _of_versions(read):
    return read.kind in ("vread", "history")


_ALL = ("read", "vread", "history", "search")
CIRCUMSTANCES = {
    "no id in the answer": Circumstance(no_id),
    "no id, and searches lag": Circumstance(no_id, lags=lagging("search")),
    "no id, and searches are cached": Circumstance(no_id, lags=lambda read, age: read.may_be_cached),
    "id in another place or spelling": Circumstance(id_elsewhere, fits=lambda request: not request.bundle),
    "version 0, typed as HTML": Circumstance(version_zero, fits=lambda request: not request.bundle),
    "links name an internal host": Circumstance(internal_host, internal_pages),
    "answer lacks an entry": Circumstance(entry_missing, fits=lambda request: request.bundle == "transaction"),
    "answer in another order": Circumstance(shuffles=True, fits=lambda request: len(request.writes) > 1),
    "facade: decimals with exponents": facade(facades.decimals_with_exponents),
    "facade: decimals as doubles": facade(facades.decimals_as_doubles),
    "facade: units converted": facade(facades.units_converted, _has_no_patch),
    "facade: schedules respelt": facade(facades.days_as_hours),
    "facade: dosage text written anew": facade(facades.text_written_anew),
    "facade: code systems as OIDs": facade(facades.systems_as_oids),
    "facade: drug in a contained Medication": facade(facades.drug_contained),
    "facade: cancelled as stopped": facade(facades.cancelled_as_stopped),
    "facade: dates gain midnight": facade(facades.dates_at_midnight),
    "facade: patient named by record number": Circumstance(shows=facades.patient_by_number),
    "facade: no lastUpdated": Circumstance(shows=facades.undated),
    "facade: searches need more than a patient": Circumstance(
        read=failing(lambda: Reply.outcome(400, "required"), _is_too_wide)
    ),
    "facade: searches withhold their results": Circumstance(read=failing(withheld, _is_search)),
    "all reads lag": Circumstance(lags=lagging(*_ALL)),
    "plain reads are stale": Circumstance(lags=lagging("read")),
    "no vread or history": Circumstance(read=failing(lambda: Reply.outcome(404, "not-supported"), _of_versions)),
    "earlier state too slow": Circumstance(
        read=slow(0.5, 0), fits=lambda r: any(w.action != "create" for w in r.writes)
    ),
    "first read hangs": Circumstance(read=slow(READ_TIMEOUT + 0.2, 1)),
    "first reads get 503": Circumstance(read=failing(lambda: Reply.outcome(503), _at_first)),
    "first reads are cut": Circumstance(read=failing(lambda: None, _at_first)),
    "first read gets 429": Circumstance(
        read=failing(lambda: Reply.outcome(429, "throttled", **{"Retry-After": "1"}), lambda read: read.number == 1)
    ),
    "outage: searches get 403": outage(lambda: Reply.outcome(403), _is_search),
    "outage: all reads get 403": outage(lambda: Reply.outcome(403, "forbidden")),
    "outage: all reads get 500": outage(lambda: Reply.outcome(500)),
    "outage: all reads get a login page": outage(lambda: Reply(200, LOGIN_PAGE)),
    "outage: all reads get a gateway's 404": outage(lambda: Reply(404, b"no route")),
    # The old token never works again. The agent comes back with a new one when the outage ends.
    TOKEN_EXPIRES: Circumstance(
        read=failing(lambda: Reply.outcome(401), lambda read: read.has_its_token), is_outage=True
    ),
}
PLAIN = Circumstance()


def of(request):
    return CIRCUMSTANCES.get(request.circumstance, PLAIN)


async def as_shown(request, reply, server):
    """Rewrite the resources in a reply as the request's facade shows them. A filed Bundle's own entries stay."""
    if reply and (shows := of(request).shows):
        waiting = [reply.resource]
        for resource in waiting:
            if resource.get("type") != "transaction":
                waiting += [entry["resource"] for entry in resource.get("entry", ()) if "resource" in entry]
                if "entry" not in resource:
                    await shows(resource, server)
    return reply


def shuffled(reply, rng):
    """Return a Bundle's answer with its entries in another order, or None if it has no entries."""
    entries = reply.resource.get("entry", [])
    other = rng.sample(entries, len(entries))
    return (
        Reply(reply.status, reply.resource | {"entry": other[::-1] if other == entries else other}) if entries else None
    )


def as_before(call, read, reply):
    """A reply as it would be from a replica that has not had this call yet."""
    if (
        call.stored_at is None
        or read.kind == "job"
        or not of(call.request).lags(read, time.monotonic() - call.stored_at)
    ):
        return reply

    def rewound(resource):
        if stamp_of(resource) not in call.stamps:
            return resource
        is_current = read.kind in ("read", "search")
        return call.attempt.before.get(f"{resource['resourceType']}/{resource['id']}") if is_current else None

    if read.kind in ("history", "search"):
        if entries := reply.resource.get("entry"):
            found = [entry | {"resource": rewound(entry.get("resource", {}))} for entry in entries]
            reply.content["entry"] = [entry for entry in found if entry["resource"]]
            reply.content.pop("total", None)
        return reply
    if reply.status in (404, 410) and read.kind == "read" and (before := call.attempt.before.get(read.key)):
        return Reply(200, before)
    if reply.status != 200:
        return reply
    if (held := rewound(reply.resource)) is reply.resource:
        return reply  # It is not this call's, so it keeps its ETag.
    return Reply(200, held) if held else Reply.outcome(404, "not-found")
