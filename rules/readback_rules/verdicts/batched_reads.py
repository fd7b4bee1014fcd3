"""Reads many resources of one type with one search, `Type?_id=a,b,c`, and says when a hit may stand in for a read.

A search can abridge its hits, lag behind the writes, or ignore the list. So hits stand in for reads only for a type
whose hits have been compared with single reads, and have never differed. Even then they can only confirm a write.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from readback_rules.events import Profile
from readback_rules.fhir import formats
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.bodies import Resource, Unreadable, dicts, dig, dump, text
from readback_rules.fhir.resources import entries_of, version_of
from readback_rules.fhir.types import RESOURCE_TYPES
from readback_rules.verdicts import reading
from readback_rules.verdicts.case import Case, Doubt, Read, Reply, Steps

MIN_WRITES = 10  # A smaller Bundle has little to gain.
MAX_IDS = 50  # The query then has under 2,000 characters if the ids are UUIDs. Some gateways allow only 2,048.
_MAX_QUERY = 1900
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9.-]{0,63}")  # Other ids would need escaping, which servers get wrong.
_NOT_OFFERED = (400, 404, 405, 414, 422, 501)


class NotOffered(Exception):
    """The server refuses a search by a list of ids, or ignores the list."""


class Hit(Struct):
    resource: Resource
    reply: Reply  # what a read of it would have got


class Search(Struct):
    resource_type: str
    cases: list[Case]


def plan(cases: Iterable[Case]) -> list[Search]:
    """Return the searches that find these writes' resources. A resource that would be alone in one is left out."""
    by_type = defaultdict[str, list[Case]](list)
    for case in cases:
        if case.write.resource_type in RESOURCE_TYPES and _ID.fullmatch(case.resource_id or ""):
            by_type[case.write.resource_type].append(case)
    searches = []
    for resource_type, group in by_type.items():
        size = min(MAX_IDS, _MAX_QUERY // max(len(case.resource_id or "") + 1 for case in group))
        searches += [Search(resource_type, group[start : start + size]) for start in range(0, len(group), size)]
    return [search for search in searches if len(search.cases) > 1]


def find(base: Base, resource_type: str, ids: Sequence[str]) -> Steps[dict[str, Hit | None]]:
    """Return the hit for each id, or None if the search had none. An id whose search failed is left out.

    If the server cuts the page, the ids that are left are asked for again, so no paging link needs to be trusted.
    """
    hits: dict[str, Hit | None] = {}
    while left := [name for name in dict.fromkeys(ids) if name not in hits]:
        reply: Reply = yield Read(f"{base.path}/{resource_type}?_id={','.join(left)}&_count={len(left)}")
        page = _content(reply)
        found = {str(one.get("id")): one for one in entries_of(page) if one.get("resourceType") == resource_type}
        if reply.status in _NOT_OFFERED or found.keys() - left:
            raise NotOffered
        if page.get("resourceType") != "Bundle":
            break
        headers = {"content-type": formats.JSON, "date": reply.headers.get("date", "")}
        hits |= {name: Hit(one, replace(reply, headers=headers, body=dump(one))) for name, one in found.items()}
        if not (found and any(link.get("relation") == "next" for link in dicts(page.get("link")))):
            return dict.fromkeys(left) | hits
    return hits


def read_singly(case: Case) -> Steps[tuple[dict[str, Reply], Resource | None]]:
    """Read the resource that an answer names: its version, or else as it is now. Return the reply by its target."""
    resource_type, resource_id = case.write.resource_type, case.resource_id or ""
    for version in dict.fromkeys((case.answer.version, None)):
        try:
            target = reading.target(case, resource_type, resource_id, version)
        except Doubt:
            continue
        reply: Reply = yield Read(target)
        if (resource := _content(reply)).get("resourceType") == resource_type:
            return {target: reply}, resource
        if reply.failure or reply.status in (401, 408, 429) or reply.status > 501:
            break
    return {}, None


def is_whole(hit: Hit) -> bool:
    return all(text(tag, "code") != "SUBSETTED" for tag in dicts(dig(hit.resource, "meta", "tag")))


def is_the_named_version(case: Case, hit: Hit) -> bool:
    return is_whole(hit) and version_of(hit.resource) == case.answer.version


def stand_ins(case: Case, hit: Hit) -> dict[str, Reply]:
    """Return the replies that a hit gives, by target: to a read of the resource, and of the version in the answer."""
    versions = (case.answer.version, None)
    return {reading.target(case, case.write.resource_type, case.resource_id or "", one): hit.reply for one in versions}


def agrees(case: Case, hit: Hit | None, read: Resource) -> bool | None:
    """Whether a search showed a write as a single read then did. None if they say nothing about each other."""
    is_later = hit and (reading.last_updated(hit.resource) or 0) > (reading.last_updated(read) or 0)
    if is_later or version_of(read) != case.answer.version:
        return None
    return hit is not None and hit.resource == read


def after_a_search(profile: Profile, resource_type: str, has_agreed: bool) -> Profile:
    """Return the profile after a search was compared with reads. One disagreement outweighs all agreements."""
    known = profile.searches_like_reads
    return replace(profile, searches_like_reads=known | {resource_type: has_agreed and known.get(resource_type, True)})


def _content(reply: Reply) -> Resource:
    try:
        content = reply.content() if reply.status == 200 else None
    except Unreadable:
        return {}
    return content if isinstance(content, dict) else {}
