"""Decides what may be sent to a shadow server, whether it is a separate server, and what its answers say of its ids."""

import base64
import re
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from typing import Any, Literal, NamedTuple
from urllib.parse import parse_qsl

from msgspec import Struct

from readback_rules.events import MirrorDetail, Verdict
from readback_rules.fhir import types, urls
from readback_rules.fhir.addresses import Base, segments, split_origin
from readback_rules.fhir.answers import Answer
from readback_rules.fhir.bodies import Resource, dicts, dump, text
from readback_rules.fhir.nesting import BundleTree
from readback_rules.fhir.references import conditionals_in
from readback_rules.fhir.resources import key_of, meanings, patient_of, version_of, what_is_ordered
from readback_rules.fhir.values import timestamp
from readback_rules.fhir.writes import Intent, Write, query_of, unwrapped_patch
from readback_rules.replay.ids import IdMap, patient_group
from readback_rules.verdicts.duplicates import STORED

NO_ANSWER = (0, 401, 403, 408, 429, 502, 503, 504)  # these say nothing of how a server treats a request
_CONTENT_REFUSALS = (400, 404, 405, 410, 415, 422)  # these do not depend on a credential, a version or timing
_PAGING = re.compile(r"(?i)_?(?:getpages\w*|offset|page\w*|cursor|ct|skip|continuation\w*|start_?index)")


class MirroredWrite(Struct, kw_only=True):
    """One write as the ledger recorded it, with what the record's server made of it."""

    id: str
    write: Write
    answer: Answer
    verdict: Verdict | None
    stored: Resource | None
    key: str  # `Type/id`; empty if the id is not known
    patient: str | None

    @property
    def took_effect(self) -> bool:
        return self.verdict in STORED or (self.answer.accepted and self.verdict != "not_stored")

    @property
    def is_new(self) -> bool:
        found_existing = self.verdict == "no_effect" or (self.write.condition and self.answer.status == 200)
        return (self.write.action == "create" and not found_existing) or self.answer.status == 201


class RecordedRequest(NamedTuple):
    """A request that the agent sent to the record's server."""

    method: str
    route: list[str]
    query: str
    headers: Mapping[str, str]
    content: Any
    intent: Intent
    writes: list[MirroredWrite]
    upstream: str
    run: str | None


def is_sampled(patient: str, share: float, salt: str) -> bool:
    """Whether a patient's traffic is mirrored. Sampling by patient means that an update is never without its create."""
    return share >= 1 or int.from_bytes(blake2b(f"{salt}{patient}".encode(), digest_size=4).digest()) < share * 2**32


def why_not_mirrored(original: RecordedRequest) -> str:
    """Return why a request must not be sent to the shadow, or an empty string if it may be."""
    if original.content is None and original.method != "DELETE":
        return "its body cannot be read"
    if original.intent.nest and any(isinstance(part, BundleTree) for part in original.intent.nest.parts):
        return "it nests one Bundle in another"
    if not original.writes or any(one.write.action == "operation" for one in original.writes):
        return "it is an operation, which might reach beyond the shadow"
    if any(map(_has_foreign_parameter, (condition for one in original.writes for condition in _conditions(one.write)))):
        return "a condition has a parameter that is not FHIR's, and could be the agent's credential"
    if all(one.took_effect or one.answer.status in _CONTENT_REFUSALS for one in original.writes):
        return ""
    return "the server neither took it nor refused its content"


def _conditions(write: Write) -> list[str]:
    references = [reference.partition("?")[2] for reference in conditionals_in(write.resource or {})]
    return [*filter(None, [write.condition]), *references]


def _has_foreign_parameter(query: str) -> bool:
    """Whether a search has a non-FHIR parameter. The shadow never gets those, so its search would differ."""
    return urls.lost_a_search_parameter(urls.redact_condition(query))


def is_comparable(route: list[str], query: str, status: int) -> bool:
    """Whether both servers should answer a read alike. Histories, operations and later pages are each server's own."""
    is_plain = len(route) in (1, 2) or (len(route) == 3 and route[2] in types.RESOURCE_TYPES)
    if not is_plain or route[0] not in types.RESOURCE_TYPES or any(part[0] in "$_" for part in route):
        return False
    if len(route) != 2 and _has_foreign_parameter(urls.without_credentials(query)):
        return False
    return status in (200, *_CONTENT_REFUSALS) and not any(_PAGING.fullmatch(name) for name, _ in parse_qsl(query))


def content_for(original: RecordedRequest, ids: IdMap) -> Any:
    """Return the body to send to the shadow, with the shadow's ids in place of the record's."""
    if not original.intent.bundle:
        return _for_put(ids.for_shadow(original.content), original.method, ids)
    base, entries = Base(original.upstream), []
    for entry in dicts(original.content.get("entry")):
        url, method = text(entry, "request", "url") or "", (text(entry, "request", "method") or "").upper()
        path, mark, query = split_origin(url)[1].partition("?")
        route = (base.route(path) if url.startswith(("http", "/")) else None) or segments(path)
        kind, mapped = "".join(route[:1]), ids.for_shadow(entry)
        request = {
            "method": method,
            "url": "/".join(ids.route(route)) + mark + ids.query(kind, urls.standard_parameters(query)),
        }
        if condition := text(entry, "request", "ifNoneExist"):
            request["ifNoneExist"] = ids.query(kind, urls.standard_parameters(query_of(condition)))
        if method == "PATCH" and text(entry, "resource", "data") and (patch := unwrapped_patch(entry["resource"])):
            mapped["resource"]["data"] = base64.b64encode(dump(ids.for_shadow(patch))).decode()
        if "resource" in mapped:
            mapped["resource"] = _for_put(mapped["resource"], method, ids)
        if method != "POST" and len(route) > 1 and not str(mapped.get("fullUrl")).startswith("urn:"):
            mapped.pop("fullUrl", None)  # it names the record's id
        entries.append(mapped | {"request": request})
    return original.content | {"entry": entries}


def proof(one: MirroredWrite, status: int, found: Resource | None) -> Literal["same", "separate"] | None:
    """Judge whether the shadow is really the record's server, from its answer to a read of a write's id in the record.

    A newer version or a 410 proves nothing, since the record may have changed after the write.
    """
    recorded = one.stored or one.write.resource or {}
    is_confirmed = one.stored is not None and one.write.action != "delete"
    if found is None:
        return "separate" if status == 404 and is_confirmed else None
    if is_confirmed and _cannot_follow(recorded, found, one.is_new):
        return "separate"
    is_same_order = meanings(what_is_ordered(recorded)) == meanings(what_is_ordered(found))
    is_same_version = one.verdict in STORED and _updated(recorded) is not None and _updated(recorded) == _updated(found)
    is_same = is_same_order and patient_of(recorded) == patient_of(found) and (one.is_new or is_same_version)
    return "same" if is_same else None


def _cannot_follow(recorded: Resource, found: Resource, is_new: bool) -> bool:
    """Whether `found` is neither `recorded` nor a later version of it, so that another server must hold it."""
    ours, theirs = _updated(recorded), _updated(found)
    has_same_version = version_of(found) is not None and version_of(found) == version_of(recorded)
    if ours and theirs and (theirs < ours or (theirs > ours and has_same_version)):
        return True
    return is_new and patient_of(recorded) != patient_of(found) and version_of(found) in ("1", None)


def _updated(resource: Resource) -> float | None:
    return timestamp(text(resource, "meta", "lastUpdated"))


def unsent(writes: Iterable[MirroredWrite], may_have_arrived: bool = False) -> MirrorDetail:
    """Return what to leave out of later comparisons, because the shadow did not get these writes."""
    changed = [one for one in writes if one.verdict not in ("rejected", "no_effect") and not one.answer.never_left]
    unidentified = [one for one in changed if one.is_new and (may_have_arrived or not one.key)]
    return MirrorDetail(
        missing=tuple(one.key for one in changed if one.key and one.is_new),
        differing=tuple(one.key for one in changed if one.key and not one.is_new),
        blurred=tuple(patient_group(one.write.resource_type, one.patient) for one in unidentified),
    )


def learned(pairs: Iterable[tuple[MirroredWrite, Answer]]) -> MirrorDetail:
    """Return the ids that the shadow gave, and where the servers now differ, from its answer to each write."""
    detail = MirrorDetail()
    for one, answer in pairs:
        shadow_key = f"{one.write.resource_type}/{answer.resource_id}" if answer.resource_id else ""
        keys = (one.key,) if one.key else ()
        if _is_unclear(one, answer):
            detail.blurred += (patient_group(one.write.resource_type, one.patient),)
            detail.missing += keys if one.is_new else ()
        elif one.took_effect and answer.accepted:
            detail.ids |= {one.key: shadow_key} if one.key and shadow_key else {}
        elif one.took_effect and one.is_new:
            detail.missing += keys
        elif one.key and (one.took_effect or answer.accepted):
            detail.differing += keys
        elif answer.accepted and shadow_key:
            detail.extra += (shadow_key,)
    return detail


def _is_unclear(one: MirroredWrite, answer: Answer) -> bool:
    """Whether the shadow may have stored a write, and its id on one of the servers is not known."""
    if answer.status is None:
        return True
    if not answer.accepted or one.write.resource_id or one.write.action == "delete":
        return False
    if one.took_effect:
        return not one.key or (one.is_new and not answer.resource_id)
    return not answer.resource_id


def _for_put(content: Any, method: str, ids: IdMap) -> Any:
    """Give the body of a PUT the shadow's id, and drop the record's version and time from it."""
    if method != "PUT" or not isinstance(content, dict):
        return content
    meta = {k: v for one in dicts(content.get("meta")) for k, v in one.items() if k not in ("versionId", "lastUpdated")}
    named = {"id": ids.shadow_key(key_of(content)).partition("/")[2]} if content.get("id") else {}
    return {name: value for name, value in content.items() if name != "meta"} | named | ({"meta": meta} if meta else {})
