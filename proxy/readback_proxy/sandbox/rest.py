"""FHIR's REST interactions on a store. It validates no profile, and runs no operation."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

from readback_proxy.sandbox import faults
from readback_proxy.sandbox.store import MemoryStore
from readback_rules.changes import patches
from readback_rules.changes.fhirpath_patch import Inapplicable
from readback_rules.fhir import searching
from readback_rules.fhir.bodies import Resource, text
from readback_rules.fhir.resources import key_of, version_of
from readback_rules.fhir.types import ORDERS, RESOURCE_TYPES

_PAGE_SIZE = 50
DESCRIPTION = "Readback's sandbox"


class RestRequest(NamedTuple):
    method: str
    route: list[str]
    query: str = ""
    content: Any = None
    headers: Mapping[str, str] = {}  # They are looked up by their lower-case names.
    new_id: str | None = None  # A transaction assigns ids in advance, so that its entries can refer to each other.


class RestResponse(NamedTuple):
    status: int
    content: Resource | None = None
    location: str | None = None


class RestError(Exception):
    def __init__(self, status: int, why: str) -> None:
        issue = {"severity": "error", "code": "not-found" if status == 404 else "processing", "diagnostics": why}
        self.response = RestResponse(status, {"resourceType": "OperationOutcome", "issue": [issue]})


class RestApi:
    def __init__(self, store: MemoryStore, base: str, fault: str = "none") -> None:
        self.store, self.base, self.fault = store, base, fault

    def answer(self, request: RestRequest) -> RestResponse:
        try:
            return self._route(request)
        except RestError as refusal:
            return refusal.response

    def matches(self, kind: str, query: str) -> list[Resource]:
        try:
            searching.check(asked := parse_qsl(query))
            return searching.sort((one for one in self.store.all(kind) if searching.matches(one, asked)), asked)
        except searching.UnsupportedParameter as error:
            raise RestError(400, f"The sandbox cannot search by {error}.") from error

    def _route(self, request: RestRequest) -> RestResponse:
        if request.route == ["metadata"] and request.method == "GET":
            return RestResponse(200, _CAPABILITIES)
        if not request.route or request.route[0] not in RESOURCE_TYPES:
            raise RestError(404, "There is no such resource type.")
        if request.method in ("GET", "HEAD") or request.route[1:] == ["_search"]:
            if self.fault == "write-only":
                raise RestError(403, "This caller may not read.")
            return self._read(request)
        if self.fault == "reject":
            raise RestError(422, "The pharmacy system refused this.")
        mark = self.store.mark()
        response = self._write(request)
        if self.fault == "lose":
            self.store.undo(mark)
        if self.fault == "fail-after-store":
            raise RestError(500, "The server failed.")
        return response

    def _read(self, request: RestRequest) -> RestResponse:
        kind, *rest = request.route
        if rest in ([], ["_search"]):
            return RestResponse(200, self._page("searchset", kind, request.query, self.matches(kind, request.query)))
        versions = self.store.versions(kind, rest[0])
        if versions and rest[1:] == ["_history"]:
            history = [version.resource for version in reversed(versions) if version.resource]
            return RestResponse(200, self._page("history", "/".join(request.route), request.query, history))
        if len(rest) > 1:
            versions = [version for version in versions if rest[1:] == ["_history", version.name]]
        if not versions or not versions[-1].resource:
            raise RestError(410, "It was deleted.") if versions else RestError(404, "There is no such resource.")
        return RestResponse(200, versions[-1].resource)

    def _page(self, kind: str, path: str, query: str, resources: list[Resource]) -> Resource:
        paging = {name: value for name, value in parse_qsl(query) if value.isdecimal() and len(value) < 9}
        start = int(paging.get("_offset", 0))
        end = start + int(paging.get("_count", _PAGE_SIZE))
        links = [{"relation": "self", "url": f"{self.base}/{path}?{query}"}]
        if start < end < len(resources):
            following = [pair for pair in parse_qsl(query) if pair[0] != "_offset"] + [("_offset", str(end))]
            links.append({"relation": "next", "url": f"{self.base}/{path}?{urlencode(following)}"})
        entries = [{"fullUrl": f"{self.base}/{key_of(found)}", "resource": found} for found in resources[start:end]]
        page = {"resourceType": "Bundle", "type": kind, "total": len(resources), "link": links}
        return page | {"entry": entries} if entries else page

    def _write(self, request: RestRequest) -> RestResponse:
        method, (kind, *rest), content = request.method, request.route, request.content
        if method not in ("POST", "PUT", "PATCH", "DELETE") or len(rest) > (0 if method == "POST" else 1):
            raise RestError(405, "The sandbox does not offer this.")
        if method in ("POST", "PUT") and (not isinstance(content, dict) or content.get("resourceType") != kind):
            raise RestError(400, f"The body cannot be read as a {kind}, in JSON or XML.")
        prior = self._prior_state(request)
        if (wanted := request.headers.get("if-match")) and wanted.strip('W/"') != version_of(prior):
            raise RestError(412, "The resource has another version.")

        if method == "DELETE":
            if prior:
                self.store.put(kind, prior["id"], None, self._lag)
            return RestResponse(204)
        if method == "POST" and prior:
            return self._located(200, prior)
        if method == "PATCH":
            content = _patched(prior, content)
        name = prior["id"] if prior else rest[0] if rest else request.new_id or self.store.new_id(kind)
        stored = self.store.put(kind, name, faults.damaged(content, self.fault), self._lag).resource or {}
        return self._located(200 if prior else 201, content | {"id": name, "meta": stored["meta"]})

    def _prior_state(self, request: RestRequest) -> Resource | None:
        """Return the existing resource that a write names by its id or by its condition."""
        kind, *rest = request.route
        if rest:
            return self.store.current(kind, rest[0])
        condition = request.headers.get("if-none-exist", "") if request.method == "POST" else request.query
        if request.method != "POST" and not condition:
            raise RestError(400, "Give an id or a condition.")
        matched = self.matches(kind, condition) if condition else []
        if len(matched) > 1:
            raise RestError(412, "The condition matches several resources.")
        return matched[0] if matched else None

    @property
    def _lag(self) -> float:
        return faults.LAG if self.fault == "lag" else 0.0

    def _located(self, status: int, resource: Resource) -> RestResponse:
        return RestResponse(status, resource, f"{self.base}/{key_of(resource)}/_history/{version_of(resource)}")


def _patched(prior: Resource | None, patch: Any) -> Resource:
    if prior is None:
        raise RestError(404, "There is no such resource.")
    if not isinstance(patch, list | dict):
        raise RestError(400, "The body is no patch.")
    try:
        result = patches.apply(patch, prior, prior)
    except Inapplicable as problem:
        raise RestError(422, f"The patch {problem}.") from problem
    if text(result, "resourceType") != prior["resourceType"]:
        raise RestError(422, "A patch cannot change the type.")
    return result


_INTERACTIONS = ("read", "vread", "update", "patch", "delete", "history-instance", "create", "search-type")
_CAPABILITIES = {
    "resourceType": "CapabilityStatement",
    "status": "active",
    "date": "2026-12-25",
    "kind": "instance",
    "implementation": {"description": DESCRIPTION},
    "fhirVersion": "4.0.1",
    "format": ["json"],
    "rest": [
        {
            "mode": "server",
            "documentation": f"Takes any resource type. Search parameters: {', '.join(searching.PARAMETERS)}.",
            "interaction": [{"code": "transaction"}, {"code": "batch"}],
            "resource": [
                {"type": kind, "interaction": [{"code": code} for code in _INTERACTIONS]}
                for kind in sorted(ORDERS - {"ProcedureRequest", "ReferralRequest"} | {"Observation", "Patient"})
            ],
        }
    ],
}
