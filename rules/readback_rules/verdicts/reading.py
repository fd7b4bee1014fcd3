"""Follow-up reads, and what their replies prove. A reply that proves nothing raises `Doubt`.

What a reply shows of the server itself is added to `Case.lessons`, from which its profile is learnt.
"""

from collections.abc import Iterable
from enum import Enum, auto
from typing import Any
from urllib.parse import quote

from msgspec import Struct

from readback_rules.events import Layer
from readback_rules.fhir import bodies, urls
from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import Resource, Unreadable, dicts, dig, text
from readback_rules.fhir.resources import version_of
from readback_rules.fhir.values import http_date, timestamp
from readback_rules.verdicts import dating, gaps
from readback_rules.verdicts.case import Case, Doubt, Read, Reply, Steps
from readback_rules.verdicts.profiling import Ability, Lesson

ELSEWHERE = "the record shows nothing, but the agent's headers are gone, so Readback may be reading another tenant"
NOT_KEPT = "a part of {} could be a credential, and was not kept"
MAX_PAGES = 50
STAMP_GRAIN = 0.002
_MAX_REFUSAL = 16384  # bytes of a refusal that are read for what the server wants
CLOCK_SLACK = 0.5  # seconds by which clocks that seem to agree may still differ
OWN_STAMP = 60.0  # a change that comes later than this after a write is somebody's repair, and not the write itself
GREY_ZONE = 5.0  # seconds around an exchange in which a timestamp proves nothing


class Age(Enum):
    """When a resource was last written, relative to the exchange."""

    OLDER = auto()
    UNCLEAR = auto()
    NEW = auto()
    LATER = auto()


class Seen(Struct):
    resource: Resource
    age: Age
    is_dated_before: bool = False  # the request, if only by less than clocks may differ
    since: float | None = None  # seconds from the request to its `lastUpdated`, by the server's clock
    read_after: float = 0.0  # seconds from the request to the reply that showed it


class Absent(Struct):
    deleted: bool


class Deletion(Struct):
    resource_id: str
    age: Age


class Refused(Doubt):
    """The server does not offer this read, or not to this caller."""

    def __init__(self, reason: str, status: int, said: str = "") -> None:
        super().__init__(reason)
        self.status, self.is_locked_out = status, status in (401, 403)
        self.said = said  # the server's own words, in lower case; they may name a patient, so they are never stored


class Incomplete(Doubt):
    """A search may have more results than it listed. Its `hits` are in the record, but it shows no absence."""

    def __init__(self, reason: str, is_too_long: bool = False) -> None:
        super().__init__(reason)
        self.hits: list[Seen] = []
        self.is_too_long = is_too_long  # a narrower search may be complete


class NoRoute(Refused):
    """A search got a 404 that did not come from a FHIR server, so a read's 404 shows no absence either."""


class Unanswered(Doubt):
    """The server is away or overloaded, so another kind of read would fare no better."""

    def __init__(self, reason: str, is_locked_out: bool) -> None:
        super().__init__(reason, passing=True, layer="proxy" if is_locked_out else "server")
        self.is_locked_out = is_locked_out


def target(case: Case, resource_type: str, resource_id: str, version: str | None) -> str:
    current = f"{case.base.path}/{segment(resource_type)}/{segment(resource_id)}"
    return f"{current}/_history/{segment(version)}" if version else current


def read(case: Case, resource_type: str, resource_id: str, version: str | None = None) -> Steps[Seen | Absent]:
    reply: Reply = yield Read(target(case, resource_type, resource_id, version))
    if version and reply.status in (400, 404, 405, 422, 501):
        _note(case, "has_vread", resource_type, resource_id, False)
    if reply.status in (404, 410) and not bodies.is_web_page(reply.body):  # a gateway's 404 page is no answer
        if case.may_be_elsewhere:
            raise Doubt(ELSEWHERE, layer="proxy")
        if version is None and _is_bare_404(reply):
            yield from _rule_out_no_route(case, resource_type, resource_id)
        return Absent(reply.status == 410)
    resource = _content(reply, "read")
    if resource.get("resourceType") != resource_type or str(resource.get("id", resource_id)) != resource_id:
        raise Doubt("the follow-up read returned something other than the resource")
    resource.setdefault("id", resource_id)
    if version or version_of(resource) is None:
        _note(case, "has_vread", resource_type, resource_id, version is not None and version_of(resource) == version)
    _note_stamp(case, resource)
    return _seen(resource, case, reply)


def search(case: Case, resource_type: str, query: str, pages: int = MAX_PAGES) -> Steps[list[Seen]]:
    """Every hit of the type, on every page. Servers ignore parameters, so callers recheck each hit."""
    hits, gap = yield from _listing(case, [segment(resource_type)], f"?{query}", pages)
    for hit in hits[:1]:
        _note_stamp(case, hit.resource)
    if case.write.action == "create" and not case.lacks_dates:  # A change leaves a resource's own dates as they were.
        for hit in (hit for hit in hits if last_updated(hit.resource) is None):
            if dating.is_older(hit.resource, case.write.resource or {}, case.sent_at, hit.read_after):
                hit.age, hit.is_dated_before = Age.OLDER, True
    if gap and not any(query == f"_id={hit.resource['id']}" for hit in hits):  # An id has no further hit to withhold.
        gap.hits = hits
        raise gap
    return hits


def as_far_as_listed(searching: Steps[list[Seen]]) -> Steps[tuple[list[Seen], Incomplete | None]]:
    """Return a search's hits, and the doubt to raise if what is looked for is not among them."""
    try:
        return (yield from searching), None
    except Incomplete as gap:
        return gap.hits, gap


def metadata(case: Case) -> Steps[Resource]:
    return _content((yield Read(f"{case.base.path}/metadata")), "read")


def history(case: Case, resource_type: str, resource_id: str, query: str = "") -> Steps[list[Seen]]:
    """A resource's versions, oldest first. Servers list them in either order."""
    route = [segment(resource_type), segment(resource_id), "_history"]
    try:
        versions, gap = yield from _listing(case, route, query, MAX_PAGES)
    except Refused as refused:
        if not refused.is_locked_out:
            _note(case, "has_history", resource_type, resource_id, False)
        raise
    _note(case, "has_history", resource_type, resource_id, bool(versions))
    if gap:
        raise gap
    versions.reverse()  # for those of one instant: the usual order is newest first
    return sorted(versions, key=lambda seen: last_updated(seen.resource) or 0)


def deletions(case: Case, route: list[str], query: str = "") -> Steps[list[Deletion]]:
    """The deletes that the history of a resource or a type lists."""
    found = []
    entries, gap = yield from _entries(case, [*map(segment, route), "_history"], query, MAX_PAGES)
    if gap:
        raise gap
    for entry, reply in entries:
        address = parse_address(text(entry, "request", "url") or text(entry, "fullUrl") or "")
        if address and text(entry, "request", "method") == "DELETE":
            stamp = {"meta": {"lastUpdated": dig(entry, "response", "lastModified")}}
            found.append(Deletion(address.resource_id, _seen(stamp, case, reply).age))
    return found


def query(*parameters: tuple[str, str]) -> str:
    return "&".join(f"{name}={quote(value, safe='')}" for name, value in parameters)


def as_sent(condition: str) -> str:
    """An agent's own query, with only what cannot stand in a request target escaped."""
    if urls.lost_a_search_parameter(condition):
        raise Doubt(NOT_KEPT.format("the condition"), final=True, layer="proxy")
    if urls.is_redacted(condition):
        condition = urls.without_credentials(condition)
    return quote(condition, safe="%&=+:/,$!'()*;@?")


def token(system: str, value: str) -> str:
    escaped = ("".join(f"\\{c}" if c in "\\|,$" else c for c in part) for part in (system, value))
    return "|".join(escaped).removeprefix("|")


def last_updated(resource: Resource | None) -> float | None:
    return timestamp(dig(resource, "meta", "lastUpdated"))


def is_stamped_within(case: Case, resource: Resource | None) -> bool:
    """Between the request and its answer, if the clocks agree."""
    return 0 <= (last_updated(resource) or 0) - case.sent_at <= case.lasted


def segment(value: str) -> str:
    if not value.strip("."):
        raise Doubt("the write names no resource that could be read", final=True, layer="agent")
    return value if value.isalnum() and value.isascii() else quote(value, safe="")


def _listing(case: Case, route: list[str], query: str, pages: int) -> Steps[tuple[list[Seen], Incomplete | None]]:
    entries, gap = yield from _entries(case, route, query, pages)
    listed = ((hit, reply) for entry, reply in entries for hit in dicts([entry.get("resource")]))
    hits = [_seen(hit, case, reply) for hit, reply in listed if hit.get("resourceType") == route[0] and hit.get("id")]
    return hits, gap


def _entries(
    case: Case, route: list[str], query: str, pages: int
) -> Steps[tuple[list[tuple[dict[str, Any], Reply]], Incomplete | None]]:
    """The entries on every page, each with the reply that held it, and why there may be more."""
    page: str | None = f"{case.base.path}/{'/'.join(route)}{query}"
    found: list[tuple[dict[str, Any], Reply]] = []
    missing = None
    for number in range(pages):
        reply: Reply = yield Read(page or "")
        try:
            bundle = _content(reply, "search")
        except Refused as refused:
            if not number or refused.is_locked_out:
                raise
            return found, Incomplete(f"for its next page, {refused}", is_too_long=True)
        case.ahead = case.sent_at - _sent_by_server_clock(case, reply)
        if bundle.get("resourceType") != "Bundle":
            raise Doubt("the follow-up search returned something other than a Bundle")
        found += [(entry, reply) for entry in dicts(bundle.get("entry"))]
        missing = missing or gaps.in_page(bundle)
        if (link := _next(dicts(bundle.get("link")))) is None:
            if missing:
                return found, Incomplete(f"the follow-up search {missing}")
            if isinstance(total := bundle.get("total"), int) and total > len(found):
                why = "the follow-up search found more entries than it listed, and gave no next page"
                return found, Incomplete(why, is_too_long=True)
            return found, None
        if (page := case.base.page_target(link, route)) is None:
            why = "the next page of the follow-up search is not on the upstream; see upstream_aliases"
            return found, Incomplete(why, is_too_long=True)
    return found, Incomplete(f"the follow-up search has more than {pages} pages", is_too_long=True)


def _next(links: Iterable[dict[str, Any]]) -> str | None:
    return next((text(link, "url") for link in links if link.get("relation") == "next"), None)


def _is_bare_404(reply: Reply) -> bool:
    return reply.status == 404 and "content-encoding" not in reply.headers and b"OperationOutcome" not in reply.body


def _rule_out_no_route(case: Case, resource_type: str, resource_id: str) -> Steps[None]:
    """A server may give a bare 404 for a missing resource, but only a gateway gives one for a search."""
    try:
        hits = yield from search(case, resource_type, query(("_id", resource_id)), pages=1)
    except (NoRoute, Unanswered):
        raise
    except Doubt:
        return
    if any(str(hit.resource["id"]) == resource_id for hit in hits):
        raise Doubt("the follow-up read got a bare 404, although a search lists the resource", passing=True)


def _content(reply: Reply, what: str) -> Resource:
    if reply.failure or reply.status in (408, 429, 502, 503, 504):
        raise Unanswered(f"the follow-up {what} {reply.failure or f'got {reply.status}'}", reply.has_no_credential)
    if reply.status in (401, 403):
        why = "has expired or is refused" if reply.status == 401 else f"may not {what} this type"
        raise Refused(f"the follow-up {what} got {reply.status}: the credential {why}", reply.status, _said(reply))
    if reply.status >= 500 and reply.status != 501:
        raise Doubt(f"the follow-up {what} got {reply.status}", passing=True)
    if _is_bare_404(reply):
        why = "check the path in upstream, and that a gateway passes reads"
        raise NoRoute(f"the follow-up {what} got a 404 that did not come from a FHIR server; {why}", 404)
    if reply.status != 200:
        raise Refused(f"the follow-up {what} got {reply.status}", reply.status, _said(reply))
    if bodies.is_web_page(reply.body):
        raise Doubt(f"the follow-up {what} got a web page, perhaps a login page")
    try:
        content = reply.content()
    except Unreadable as problem:
        layer: Layer = "proxy" if isinstance(problem, bodies.TooLarge) else "server"
        raise Doubt(f"the body of the follow-up {what} {problem}", layer=layer) from problem
    return content if isinstance(content, dict) else {}


def _said(reply: Reply) -> str:
    """Return what a refusal says, whether that is an OperationOutcome or plain text."""
    if len(reply.body) > _MAX_REFUSAL:
        return ""
    try:
        issues = dicts(dig(reply.content(), "issue"))
    except Unreadable:
        issues = []
    parts = [
        issue.get(name) for issue in issues for name in ("code", "details", "diagnostics", "location", "expression")
    ]
    return (str(parts) if issues else reply.body.decode("latin-1")).lower()


def _note(case: Case, ability: Ability, resource_type: str, resource_id: str, is_shown: bool) -> None:
    case.lessons.append(Lesson(ability, resource_type, resource_id, is_shown))


def _note_stamp(case: Case, resource: Resource) -> None:
    stamp = text(resource, "meta", "lastUpdated")
    if stamp is None or stamp != text(case.write.resource, "meta", "lastUpdated"):  # or else it is the client's own
        _note(case, "has_last_updated", resource["resourceType"], str(resource["id"]), stamp is not None)


def _seen(resource: Resource, case: Case, reply: Reply) -> Seen:
    updated = last_updated(resource)
    if updated is None or updated == last_updated(case.write.resource):  # some servers keep the client's stamp
        return Seen(resource, Age.UNCLEAR, read_after=reply.ended)
    since, grain = updated - _sent_by_server_clock(case, reply), 1 if updated.is_integer() else 0
    return Seen(resource, _age(case, since, grain), since < -grain - STAMP_GRAIN, since, reply.ended)


def _age(case: Case, since: float, grain: float) -> Age:
    # A refusal is seldom false, so after one the slack goes to the server's word.
    slack = (STAMP_GRAIN if case.answer.refused else CLOCK_SLACK) + grain
    if since < -slack:
        return Age.OLDER if since < -GREY_ZONE else Age.UNCLEAR
    return Age.LATER if since > case.lasted + GREY_ZONE else Age.NEW


def _sent_by_server_clock(case: Case, reply: Reply) -> float:
    """The Date header shows the server's clock to within a second or two, which is enough to notice a skew."""
    if (date := http_date(reply.headers.get("date", ""))) is None:
        return case.sent_at
    earliest, latest = date - reply.ended, date + 2 - reply.began
    return case.sent_at if earliest - CLOCK_SLACK <= case.sent_at <= latest else earliest
