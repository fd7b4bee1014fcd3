"""Finds the writes in a FHIR request. They say what the record should hold afterwards."""

import base64
import re
from collections.abc import Mapping, Set
from typing import Any

from msgspec import Struct

from readback_rules.events import Action
from readback_rules.fhir import bodies, formats, nesting
from readback_rules.fhir.addresses import Base, segments, split_origin
from readback_rules.fhir.bodies import Resource, TooLarge, Unreadable, dig, text
from readback_rules.fhir.nesting import BundleTree
from readback_rules.fhir.types import RESOURCE_TYPES
from readback_rules.fhir.values import version_in

ACTIONS: dict[str, Action] = {"POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}

MAX_ENTRIES = 5000

READ_ONLY_OPERATIONS = frozenset(
    """
    $care-gaps $collect-data $conforms $convert $cql $current-canonical $data-requirements $diff $docref $document
    $evaluate $evaluate-measure $everything $expand $export $find $find-matches $graph $graphql $implements $lastn
    $lookup $match $member-match $meta $populate $preferred-id $snapshot $stats $subset $subsumes $summary $transform
    $translate $validate $validate-code $versions
    """.split()  # noqa: SIM905
)

# Sign-in endpoints lie below the FHIR base if the base is the host's root, and on some servers under any base.
_SIGN_IN = re.compile(r"\.well-known|auth|authorize|connect|introspect|login|oauth2?|oidc|register|revoke|token")
_SECRET = rb"(?:grant_?type|client_?secret|client_?assertion|refresh_?token|password|api_?key)"
_SIGN_IN_BODY = re.compile(rb'(?:^|&)%b=|"%b"\s*+:' % (_SECRET, _SECRET), re.IGNORECASE)
_TYPES_IN_ANY_CASE = frozenset(name.lower() for name in RESOURCE_TYPES)


class Write(Struct, kw_only=True):
    """One intended change to one resource."""

    action: Action
    resource_type: str
    resource_id: str | None = None
    condition: str | None = None  # the search query of a conditional write
    if_match: str | None = None  # the version to which an update or patch may be applied
    resource: Resource | None = None
    patch: Any = None
    operation: str | None = None
    flaw: str | None = None  # why the request is invalid, or why Readback cannot read it
    is_too_large: bool = False  # the flaw is that it exceeds one of Readback's limits
    entry: int | None = None  # its index in the flattened Bundle
    full_url: str | None = None
    description: str = ""  # the write in plain words, if that has already been worked out


class Intent(Struct):
    """All the writes in one request."""

    writes: list[Write]
    nest: BundleTree | None = None  # the structure of a transaction or batch
    withheld: frozenset[int] = frozenset()  # entries that were not sent, since they are retries of stored writes
    recognised: dict[int, str] = {}  # the key of each entry's resource, where its content has shown that
    size: int = 0  # of the body, decompressed
    expects_a_job: bool = False  # the agent sent `Prefer: respond-async`, so it knows that a 202 is not the result

    @property
    def bundle(self) -> str | None:
        return self.nest.kind if self.nest else None

    @property
    def entries(self) -> int:
        """The number of entries in the Bundle, including reads."""
        return len(self.nest.numbers) if self.nest else 0


def is_sign_in(route: list[str], body: bytes) -> bool:
    """Whether a request under the base is really for an authorization server, and so holds secrets."""
    if route and (route[0].lower() in _TYPES_IN_ANY_CASE or route[0][0] == "$"):
        return False
    if any(_SIGN_IN.fullmatch(part.lower()) for part in route):
        return True
    is_fhir = b'"resourceType"' in body or formats.is_xml(body)
    return not is_fhir and _SIGN_IN_BODY.search(body[:65536]) is not None


def read_intent(
    method: str,
    route: list[str],
    query: str,
    headers: Mapping[str, str],
    body: bytes,
    base: Base,
    read_only: Set[str] = READ_ONLY_OPERATIONS,
) -> Intent:
    """Return the writes in a request. `route` is its path below the base, and `headers` has lower-case names."""
    if method not in ACTIONS or route[-1:] == ["_search"]:
        return Intent([])
    expects_a_job = "respond-async" in headers.get("prefer", "").lower()
    content: Any
    content, problem, size = (None, None, 0) if method == "DELETE" else _parse_body(route, headers, body)
    if method == "POST" and not route and (kind := nesting.kind_of(content)):
        entries, nest = nesting.flatten(content)
        if len(entries) > MAX_ENTRIES:
            flaw = f"the {kind} has more than {MAX_ENTRIES:,} entries"
            return Intent([Write(action="operation", resource_type="", operation=kind, flaw=flaw)])
        writes = (_write_in_entry(number, entry, base, read_only) for number, entry in enumerate(entries))
        return Intent([write for write in writes if write], nest, size=size, expects_a_job=expects_a_job)
    if route[-1:] == ["$graphql"] and content is None:
        content = body.decode(errors="replace")
    write = _write(method, route, query, headers.get("if-none-exist"), content, read_only)
    if write:
        write.if_match = version_in(headers.get("if-match"))
    if write and problem:
        write.flaw, write.is_too_large = f"the request's body {problem}", isinstance(problem, TooLarge)
    return Intent([write] if write else [], size=size, expects_a_job=expects_a_job)


def _parse_body(route: list[str], headers: Mapping[str, str], body: bytes) -> tuple[Any, Unreadable | None, int]:
    content_type = headers.get("content-type", "")
    try:
        body = bodies.decompress(body, headers.get("content-encoding", ""))
    except Unreadable as problem:
        return None, problem, 0
    may_be_native = route[:1] == ["Binary"] and body and "fhir" not in content_type
    try:
        content = formats.parse(body, content_type)
    except Unreadable as problem:
        if not may_be_native:
            return None, problem, len(body)
        content = None
    if may_be_native and dig(content, "resourceType") != "Binary":
        content = {"resourceType": "Binary", "data": base64.b64encode(body).decode()}
    return content, None, len(body)


def _write_in_entry(number: int, entry: Any, base: Base, read_only: Set[str]) -> Write | None:
    method, url = (text(entry, "request", "method") or "").upper(), text(entry, "request", "url") or ""
    if method in ("GET", "HEAD"):
        return None
    origin, target = split_origin(url)
    path, _, query = (base.target(url) or target if origin else url).partition("?")
    below = base.route(path) if origin or path.startswith("/") else None
    route = segments(path) if below is None else below
    if route[-1:] == ["_search"]:
        return None
    content = dig(entry, "resource")
    if method == "PATCH" and dig(content, "resourceType") == "Binary":
        content = unwrapped_patch(content)
    condition = text(entry, "request", "ifNoneExist")
    write = _write(method if method in ACTIONS else "POST", route, query, condition, content, read_only)
    if write:
        write.entry, write.full_url = number, text(entry, "fullUrl")
        write.if_match = version_in(text(entry, "request", "ifMatch"))
        if method not in ACTIONS:
            write.flaw = "the entry has no usable request method"
    return write


def unwrapped_patch(binary: Any) -> Any:
    """Return the JSON Patch inside a Binary, which is how a Bundle carries one."""
    try:
        return formats.parse(base64.b64decode(text(binary, "data") or ""))
    except (ValueError, Unreadable):
        return None


def _write(
    method: str, route: list[str], query: str, if_none_exist: str | None, content: Any, read_only: Set[str]
) -> Write | None:
    named = route[0] if route and route[0][0] != "$" else ""
    if operation := next((part for part in route if part[0] == "$"), None):
        if operation in read_only and not _is_asked_to_write(operation, query, content):
            return None
        instance = route[1] if route.index(operation) > 1 else None
        return Write(action="operation", resource_type=named, resource_id=instance, operation=operation)
    if method != "POST" and len(route) > 2:
        return Write(action="operation", resource_type=named, resource_id=route[1], operation="/".join(route[2:]))
    return _crud_write(ACTIONS[method], route, query, if_none_exist, content)


def _crud_write(action: Action, route: list[str], query: str, if_none_exist: str | None, content: Any) -> Write:
    """Read a create, update, patch or delete."""
    write = Write(action=action, resource_type=route[0] if route else "")
    if write.action == "create":
        write.condition = query_of(if_none_exist) if if_none_exist else None
    elif len(route) > 1:
        write.resource_id = route[1]
    else:
        write.condition = query or None

    if write.action == "patch":
        write.patch = content if isinstance(content, list | dict) else None
        write.flaw = "the request holds no patch" if write.patch is None else None
    elif write.action != "delete":
        _take_resource(write, content)
    if not route or (len(route) > 1 if write.action == "create" else not (write.resource_id or write.condition)):
        write.flaw = "the request went to an address that takes no such write"
    return write


def _take_resource(write: Write, content: Any) -> None:
    if not _is_resource(content):
        # A lenient server takes the type from the URL, so there may still be something to compare.
        write.resource = {**content, "resourceType": write.resource_type} if isinstance(content, dict) else None
        write.flaw = "the request holds no FHIR resource"
        return
    if not write.resource_type and content["resourceType"] == "Bundle" and content.get("type") != "collection":
        write.action, write.operation = "operation", "Bundle"  # such as a message
    elif content["resourceType"] != write.resource_type:
        write.flaw = "the resource's type is not the one in the address"
    write.resource, write.resource_type = content, content["resourceType"]


def _is_resource(content: Any) -> bool:
    return isinstance(content, dict) and text(content, "resourceType") is not None


def query_of(condition: str) -> str:
    """Return the query of If-None-Exist. Clients send it as a bare query, as `Type?query`, or as a whole URL."""
    before, mark, after = condition.partition("?")
    return after if mark and "=" not in before else condition


def _is_asked_to_write(operation: str, query: str, content: Any) -> bool:
    """Whether the arguments make an operation write, although it normally only reads."""
    if operation == "$graphql":
        return "mutation" in (content if isinstance(content, str) else text(content, "query") or "")
    if operation == "$document":
        persist = (p for p in bodies.dicts(dig(content, "parameter")) if p.get("name") == "persist")
        return "persist=true" in query or any(p.get("valueBoolean") for p in persist)
    return False
