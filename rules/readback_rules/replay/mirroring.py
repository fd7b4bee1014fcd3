"""What is sent to a shadow server, and whether it behaved as the record's server did."""

import base64
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple
from urllib.parse import parse_qsl

from msgspec import Struct

from readback_rules.changes import words
from readback_rules.changes.compare import compare
from readback_rules.changes.elements import without_indexes
from readback_rules.events import Difference, MirrorDetail, Verdict
from readback_rules.fhir import types, urls
from readback_rules.fhir.addresses import Base, segments, split_origin
from readback_rules.fhir.answers import Answer
from readback_rules.fhir.bodies import Resource, dicts, dump, text
from readback_rules.fhir.nesting import Nest
from readback_rules.fhir.references import References, conditionals_in
from readback_rules.fhir.resources import entries_of, key_of, meanings, patient_of, version_of, what_is_ordered
from readback_rules.fhir.values import same_value, timestamp
from readback_rules.fhir.writes import Intent, Write, query_of, unwrapped_patch
from readback_rules.findings import causes
from readback_rules.replay.ids import Ids, group
from readback_rules.verdicts.duplicates import STORED

NO_ANSWER = (0, 401, 403, 408, 429, 502, 503, 504)  # these say nothing of how a server treats a request
_ON_CONTENT = (400, 404, 405, 410, 415, 422)  # refusals that do not turn on a credential, a version or the moment
_PAGING = re.compile(r"(?i)_?(?:getpages\w*|offset|page\w*|cursor|ct|skip|continuation\w*|start_?index)")
_ALWAYS_IGNORED = ("text.div", "text.status")


class Written(Struct, kw_only=True):
    id: str
    write: Write
    answer: Answer
    verdict: Verdict | None
    stored: Resource | None
    key: str  # empty if it is not known
    patient: str | None

    @property
    def took_effect(self) -> bool:
        return self.verdict in STORED or (self.answer.accepted and self.verdict != "not_stored")

    @property
    def is_new(self) -> bool:
        is_create = (
            self.write.action == "create"
            and self.verdict != "no_effect"
            and not (self.write.condition and self.answer.status == 200)
        )
        return is_create or self.answer.status == 201


class Original(NamedTuple):
    method: str
    route: list[str]
    query: str
    headers: Mapping[str, str]
    content: Any
    intent: Intent
    writes: list[Written]
    upstream: str
    run: str | None


class Divergence(NamedTuple):
    summary: str
    cause: str  # with no patient data
    resource_type: str
    patient: str | None
    writes: tuple[str, ...] = ()


def why_not(original: Original) -> str:
    """Why a write cannot be compared; empty if it can."""
    if original.content is None and original.method != "DELETE":
        return "its body cannot be read"
    if original.intent.nest and any(isinstance(part, Nest) for part in original.intent.nest.parts):
        return "it nests one Bundle in another"
    if not original.writes or any(one.write.action == "operation" for one in original.writes):
        return "it is an operation, which might reach beyond the shadow"
    if any(map(_is_not_fhirs, (condition for one in original.writes for condition in _conditions(one.write)))):
        return "a condition has a parameter that is not FHIR's, and could be the agent's credential"
    if all(one.took_effect or one.answer.status in _ON_CONTENT for one in original.writes):
        return ""
    return "the server neither took it nor refused its content"


def _conditions(write: Write) -> list[str]:
    references = [reference.partition("?")[2] for reference in conditionals_in(write.resource or {})]
    return [*filter(None, [write.condition]), *references]


def _is_not_fhirs(query: str) -> bool:
    """Then the shadow cannot be asked the same: it gets only FHIR's parameters."""
    return urls.lacks_a_part(urls.cut_condition(query))


def is_comparable(route: list[str], query: str, status: int) -> bool:
    """Of a read. Versions and pages are each server's own."""
    is_plain = len(route) in (1, 2) or (len(route) == 3 and route[2] in types.RESOURCE_TYPES)
    is_paged = any(_PAGING.fullmatch(name) for name, _ in parse_qsl(query))
    is_plain = is_plain and route[0] in types.RESOURCE_TYPES and all(part[0] not in "$_" for part in route)
    is_plain = is_plain and (len(route) == 2 or not _is_not_fhirs(urls.without_credentials(query)))
    return is_plain and not is_paged and status in (200, *_ON_CONTENT)


def content_for(original: Original, ids: Ids) -> Any:
    if not original.intent.bundle:
        return _addressed(ids.for_shadow(original.content), original.method, original.route, ids)
    base, entries = Base(original.upstream), []
    for entry in dicts(original.content.get("entry")):
        url, method = text(entry, "request", "url") or "", (text(entry, "request", "method") or "").upper()
        path, mark, query = split_origin(url)[1].partition("?")
        route = (base.route(path) if url.startswith(("http", "/")) else None) or segments(path)
        kind, mapped = "".join(route[:1]), ids.for_shadow(entry)
        request = {"method": method, "url": "/".join(ids.route(route)) + mark + ids.query(kind, urls.only_fhirs(query))}
        if condition := text(entry, "request", "ifNoneExist"):
            request["ifNoneExist"] = ids.query(kind, urls.only_fhirs(query_of(condition)))
        if method == "PATCH" and text(entry, "resource", "data") and (patch := unwrapped_patch(entry["resource"])):
            mapped["resource"]["data"] = base64.b64encode(dump(ids.for_shadow(patch))).decode()
        if "resource" in mapped:
            mapped["resource"] = _addressed(mapped["resource"], method, route, ids)
        if method != "POST" and len(route) > 1 and not str(mapped.get("fullUrl")).startswith("urn:"):
            mapped.pop("fullUrl", None)  # it names the record's id
        entries.append(mapped | {"request": request})
    return original.content | {"entry": entries}


def proof(one: Written, status: int, found: Resource | None) -> Literal["same", "separate"] | None:
    """What the shadow's answer to a read of the record's own id shows. A newer version or a 410 shows nothing, since
    the record moves on."""
    held = one.stored or one.write.resource or {}
    is_confirmed = one.stored is not None and one.write.action != "delete"
    if found is None:
        return "separate" if status == 404 and is_confirmed else None
    ours, theirs = (timestamp(text(side, "meta", "lastUpdated")) for side in (held, found))
    if (
        is_confirmed
        and ours
        and theirs
        and (theirs < ours or (theirs > ours and version_of(held) == version_of(found) is not None))
    ):
        return "separate"
    if patient_of(held) != patient_of(found) and one.is_new and is_confirmed and version_of(found) in ("1", None):
        return "separate"
    is_same = meanings(what_is_ordered(held)) == meanings(what_is_ordered(found)) and patient_of(held) == patient_of(
        found
    )
    return (
        "same" if is_same and (one.is_new or (one.verdict in STORED and ours is not None and ours == theirs)) else None
    )


def unsent(writes: Iterable[Written], may_have_arrived: bool = False) -> MirrorDetail:
    """What to leave out of later comparisons."""
    changed = [one for one in writes if one.verdict not in ("rejected", "no_effect") and not one.answer.never_left]
    is_unknown = [one for one in changed if one.is_new and (may_have_arrived or not one.key)]
    return MirrorDetail(
        missing=tuple(one.key for one in changed if one.key and one.is_new),
        differing=tuple(one.key for one in changed if one.key and not one.is_new),
        blurred=tuple(group(one.write.resource_type, one.patient) for one in is_unknown),
    )


def learned(pairs: Iterable[tuple[Written, Answer]]) -> MirrorDetail:
    """From the shadow's answer to each write."""
    detail = MirrorDetail()
    for one, answer in pairs:
        there = f"{one.write.resource_type}/{answer.resource_id}" if answer.resource_id else ""
        is_named = bool(one.key if one.took_effect else there) and bool(
            there or one.write.resource_id or not one.is_new
        )
        if answer.status is None or (
            answer.accepted and not is_named and not one.write.resource_id and one.write.action != "delete"
        ):
            detail.blurred += (group(one.write.resource_type, one.patient),)
            detail.missing += (one.key,) * bool(one.key and one.is_new)
        elif one.took_effect and answer.accepted:
            detail.ids |= {one.key: there} if one.key and there else {}
        elif one.took_effect and one.is_new:
            detail.missing += (one.key,) * bool(one.key)
        elif one.key and (one.took_effect or answer.accepted):
            detail.differing += (one.key,)
        elif answer.accepted and there:
            detail.extra += (there,)
    return detail


def of_outcome(one: Written, answer: Answer, said: str) -> Divergence | None:
    if one.took_effect == answer.accepted:
        return None
    what, theirs = words.describe_write(one.write, one.stored), f"HTTP {answer.status}: {said}".removesuffix(": ")
    if one.took_effect:
        return _of_write(one, f"The record took {what}, and the shadow server refused it ({theirs}).", "refuses")
    return _of_write(
        one, f"The record refused {what} (HTTP {one.answer.status}), and the shadow server took it.", "takes"
    )


def of_stored(one: Written, held: Resource | None, ids: Ids, ignored: Sequence[str]) -> Divergence | None:
    """Servers add things of their own, so each is held against what was sent, and not against the other."""
    what = words.describe_write(one.write, one.stored)
    if one.write.action == "delete":
        is_kept = held is not None and one.verdict == "confirmed" and one.stored is None
        return _of_write(one, f"The shadow server accepted {what}, and still has it.", "ignores") if is_kept else None
    if held is None:
        return _of_write(one, f"The shadow server accepted {what}, and does not have it.", "loses")
    if one.stored is None:
        return None
    ours, theirs = ids.as_the_records(one.stored, False), ids.as_the_records(held, True)
    if one.write.resource is None:
        found = _between(ours, theirs, ignored)
    else:
        sent = ids.as_the_records(one.write.resource, False)
        mine, its = ({d.path: d for d in compare(sent, side, References())} for side in (ours, theirs))
        pairs = (
            (d, mine[path].stored if path in mine else d.sent, its[path].stored if path in its else d.sent)
            for path, d in (mine | its).items()
        )
        found = _kept(
            [Difference(d.path, a, b, d.clinical) for d, a, b in pairs if a != b and not same_value(a, b)],
            ours,
            ignored,
        )
    if not found:
        return None
    summary = f"The shadow server stored {what} otherwise. {_in_words(found, ours, theirs)}"
    return _of_write(one, summary, f"differs at {_paths(found)} in")


def of_read(
    asked: str,
    answers: tuple[tuple[int, Any], tuple[int, Any]],
    ids: Ids,
    ignored: Sequence[str],
    is_left_out: Callable[[str, str | None], bool],
) -> Divergence | None:
    """`answers` are the record's and the shadow's, each a status and its content. `is_left_out` is given a resource's
    key and its patient. A divergence speaks of one patient, so that erasure finds it."""
    (status, content), (its_status, its_content) = answers
    kind, path = types.label(asked.partition("?")[0].split("/")[::2][-1]), asked.partition("?")[0]
    ours, theirs = resources(content, ids, False), resources(its_content, ids, True)
    patients = {key: patient_of(resource) for key, resource in (theirs | ours).items()}
    keys = [key for key, whose in patients.items() if not is_left_out(key, whose) and not ids.is_unsure(key, whose)]
    if (status == 200) != (its_status == 200):
        if is_left_out(path, patients.get(path)) or ids.is_unsure(path, patients.get(path)):
            return None
        summary = f"For {asked[:200]}, the record answered HTTP {status}, and the shadow server {its_status}."
        return Divergence(
            summary, f"The shadow server answers {kind} reads with another status.", kind, patients.get(path)
        )
    if not (_is_partial(asked, content) or _is_partial(asked, its_content)):
        for has, lacks, whose in ((ours, theirs, "the record"), (theirs, ours, "the shadow server")):
            if only := [key for key in keys if key not in lacks]:
                patient = patients[only[0]]
                listed = words.listed(
                    [f"{words.describe(has[key])} ({key})" for key in only if patients[key] == patient]
                )
                summary = f"For {asked[:200]}, only {whose} gave {listed}."
                return Divergence(
                    summary, f"The shadow server finds other resources in {kind} searches.", kind, patient
                )
    for key in (key for key in keys if key in ours and key in theirs):
        if found := _between(ours[key], theirs[key], ignored):
            how = _in_words(found, ours[key], theirs[key])
            summary = f"The shadow server gave {words.describe(ours[key])} ({key}) otherwise. {how}"
            return Divergence(
                summary, f"The shadow server differs at {_paths(found)} in {kind} reads.", kind, patients[key]
            )
    return None


def resources(content: Any, ids: Ids, is_shadows: bool) -> dict[str, Resource]:
    found = entries_of(content) if text(content, "type") == "searchset" else dicts(content)
    mapped = (
        ids.as_the_records(one, is_shadows)
        for one in found
        if text(one, "id") and one.get("resourceType") != "OperationOutcome"
    )
    return {key_of(one): one for one in mapped}


def _addressed(content: Any, method: str, route: list[str], ids: Ids) -> Any:
    if method != "PUT" or not isinstance(content, dict):
        return content
    meta = {k: v for one in dicts(content.get("meta")) for k, v in one.items() if k not in ("versionId", "lastUpdated")}
    named = {"id": ids.there(key_of(content)).partition("/")[2]} if content.get("id") else {}
    return {name: value for name, value in content.items() if name != "meta"} | named | ({"meta": meta} if meta else {})


def _is_partial(asked: str, content: Any) -> bool:
    """Then two honest servers may show different parts of the same result."""
    given = dict(parse_qsl(asked.partition("?")[2]))
    count, links = given.get("_count", ""), dicts(content.get("link")) if isinstance(content, dict) else []
    is_cut = count.isdecimal() and isinstance(content, dict) and len(entries_of(content)) >= int(count[:9])
    return is_cut or "_lastUpdated" in given or any(link.get("relation") == "next" for link in links)


def _between(ours: Resource, theirs: Resource, ignored: Sequence[str]) -> list[Difference]:
    """What only the record has, and is not clinical, may be its server's own addition."""
    found = compare(ours, theirs, References())
    return _kept([one for one in found if one.clinical or one.stored is not None], ours, ignored)


def _kept(found: list[Difference], resource: Resource, ignored: Sequence[str]) -> list[Difference]:
    kind = str(resource.get("resourceType"))
    paths = [
        f"{without_indexes(path.replace('[]', '')).removeprefix(f'{kind}.')}." for path in (*ignored, *_ALWAYS_IGNORED)
    ]
    return [
        one for one in found if f"{kind}." not in paths and not f"{without_indexes(one.path)}.".startswith(tuple(paths))
    ]


def _in_words(found: list[Difference], ours: Resource, theirs: Resource) -> str:
    said = (words.describe_difference(one, ours, theirs, ("the record holds", "the shadow")) for one in found)
    joined = words.listed(list(dict.fromkeys(said)))
    return f"{joined[0].upper()}{joined[1:]}."


def _paths(found: list[Difference]) -> str:
    return ", ".join(sorted({causes.plain_path(one) for one in found})[:8])


def _of_write(one: Written, summary: str, does: str) -> Divergence:
    kind = types.label(one.write.resource_type)
    other = " that the record does not" * (does in ("refuses", "takes"))
    return Divergence(summary, f"The shadow server {does} {kind} writes{other}.", kind, one.patient, (one.id,))
