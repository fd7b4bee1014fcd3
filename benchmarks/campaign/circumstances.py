"""How the server words its answers, and how it treats the reads that go with a write."""

import asyncio
import re
import time
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

import changes
import wire
from faults import LOGIN_PAGE
from messages import Reply

LAG = 0.6  # below the settle time, as Readback's manual demands
READ_TIMEOUT = 3.0  # the proxy's


class Read(NamedTuple):
    kind: str  # read, vread, history, search or job
    key: str  # the resource, or for a search the type
    number: int  # among the attempt's reads since its write; 0 before it
    may_be_cached: bool
    fetch: Callable  # from the server, with more for the query


async def _as_it_is(read):
    return await read.fetch()


class Circumstance(NamedTuple):
    answer: Callable = lambda reply, rng: None  # changes a success in place
    read: Callable = _as_it_is  # gives the reply, or None to cut the connection
    lags: Callable = lambda read, age: False  # whether a read, by anyone, still misses a write of that age
    fits: Callable = lambda request: True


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


async def exponents(read):
    reply = await read.fetch()
    for node in changes.nodes(reply.resource):
        if "unit" in node:
            node["value"] = Decimal(node["value"]).normalize()
    return reply


def failing(answer, when=lambda read: True):
    async def reply_to(read):
        return answer() if when(read) else await read.fetch()

    return reply_to


def slow(seconds, number):
    async def reply_to(read):
        await asyncio.sleep(seconds if read.number == number else 0)
        return await read.fetch()

    return reply_to


def lagging(*kinds):
    return lambda read, age: age < LAG and read.kind in kinds


def _at_first(read):
    return 0 < read.number <= 2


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
    "decimals with exponents": Circumstance(read=exponents),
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
    "searches get 403": Circumstance(read=failing(lambda: Reply.outcome(403), lambda read: read.kind == "search")),
    "all reads get 403": Circumstance(read=failing(lambda: Reply.outcome(403, "forbidden"))),
    "token expires after the write": Circumstance(read=failing(lambda: Reply.outcome(401), lambda read: read.number)),
    "all reads get 500": Circumstance(read=failing(lambda: Reply.outcome(500))),
    "all reads get a login page": Circumstance(read=failing(lambda: Reply(200, LOGIN_PAGE))),
    "all reads get a gateway's 404": Circumstance(read=failing(lambda: Reply(404, b"no route"))),
}
PLAIN = Circumstance()


def of(request):
    return CIRCUMSTANCES.get(request.circumstance, PLAIN)


def as_before(call, read, reply):
    """A reply as it would be from a replica that has not had this call yet."""
    if (
        call.stored_at is None
        or read.kind == "job"
        or not of(call.request).lags(read, time.monotonic() - call.stored_at)
    ):
        return reply

    def rewound(resource):
        if resource.get("meta", {}).get("source") not in call.stamps:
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
    return Reply(200, held) if (held := rewound(reply.resource)) else Reply.outcome(404, "not-found")
