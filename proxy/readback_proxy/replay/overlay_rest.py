"""Answers FHIR requests from an overlay. A request that cannot be answered correctly is refused with 501.

A search that no change affects gets the server's own page. For any other, the server's hits are merged with the
changes. Everything here may raise `PageNeeded`, and the request is then started over.
"""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from readback_proxy.replay.chart import Page
from readback_proxy.replay.overlay_store import ID_PREFIX, OverlayStore
from readback_proxy.sandbox.rest import RestApi, RestError, RestRequest, RestResponse
from readback_rules.fhir import searching
from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.resources import key_of, patient_of
from readback_rules.fhir.searching import Parameters
from readback_rules.fhir.types import RESOURCE_TYPES

PAGES = "_page"  # the route of the server's paging links
MAX_PAGES = 100

_SEGMENT = re.compile(r"[\w$.-]{1,256}", re.ASCII)
_TERMINOLOGY = ("$expand", "$lookup", "$subsumes", "$translate", "$validate-code")
_READ_OPERATIONS = ("$everything", "$lastn", "$stats")
_APPLIED_AFTER_MERGE = ("_count", "_offset", "_summary", "_elements")
_INCLUDES = ("_include", "_revinclude")


class _Hits(NamedTuple):
    matches: list[Resource]
    included: list[Resource]
    page_size: int | None = None


class OverlayRest(RestApi):
    store: OverlayStore

    def __init__(self, store: OverlayStore) -> None:
        super().__init__(store, store.chart.base.url)
        self.refused: list[str] = []
        self.left_out: set[str] = set()  # keys that a read matched on the server, but that the overlay replaced or hid
        self._chart = store.chart

    def matches(self, kind: str, query: str) -> list[Resource]:
        return self._merged([kind], kind, parse_qsl(query.rpartition("?")[2]), []).matches

    def refuse(self, what: str) -> RestError:
        self.refused.append(what)
        return RestError(501, f"A rerun's overlay cannot emulate {what}. Nothing was sent to the server.")

    def _route(self, request: RestRequest) -> RestResponse:
        route = request.route
        is_read = request.method in ("GET", "HEAD") or (request.method == "POST" and route[-1:] == ["_search"])
        self._check_request(request, is_read)
        if is_read:
            return self._read(request._replace(route=[part for part in route if part != "_search"]))
        if not route or route[0] not in RESOURCE_TYPES or len(route) > 2:
            raise self.refuse(f"this {request.method}, which is no create, update, patch or delete")
        if request.method == "PUT" and route[1:] and text(request.content, "id") not in (None, route[1]):
            raise RestError(400, "The resource's id is not the one in the address.")
        return self._write(request)

    def _check_request(self, request: RestRequest, is_read: bool) -> None:
        asked = dict(parse_qsl(request.query))
        if not all(_SEGMENT.fullmatch(part) for part in request.route):
            raise RestError(400, "The path is not a FHIR address.")
        if "xml" in asked.get("_format", "") or "_method" in asked:
            raise self.refuse("XML" if "_method" not in asked else "a method override")
        operation = next((part for part in request.route if part[0] == "$"), None)
        if operation and not (is_read and operation in (*_TERMINOLOGY, *_READ_OPERATIONS)):
            raise self.refuse(f"the operation {operation}")

    def _read(self, request: RestRequest) -> RestResponse:
        route, asked = request.route, parse_qsl(request.query)
        kind, last, key = "".join(route[:1]), "".join(route[-1:]), "/".join(route[:2])
        if kind == PAGES and (target := self._chart.links.get(last)):
            return self._relayed(self._chart.page(target), [])
        if kind not in (*RESOURCE_TYPES, "", "metadata", ".well-known", "_history"):
            raise RestError(404, "There is no such resource type.")
        if kind in RESOURCE_TYPES and len(route) == 1:
            return self._search(route, kind, asked, [])
        if kind == "Patient" and len(route) == 3 and (last in RESOURCE_TYPES or (last == "$everything" and not asked)):
            return self._search(route, last if last in RESOURCE_TYPES else "", asked, [("patient", key)])
        if kind in RESOURCE_TYPES and route[1][0] not in "$_" and route[2:3] in ([], ["_history"]):
            return self._read_resource(request, key, asked)
        if self.store.changes and kind not in ("metadata", ".well-known") and last not in _TERMINOLOGY:
            what = last if last.startswith(("$", "_")) else "a search of several types"
            raise self.refuse(f"{what} once the chart has changed")
        return self._relayed(self._chart.page(self._target(route, asked)), route)

    def _read_resource(self, request: RestRequest, key: str, asked: Parameters) -> RestResponse:
        route = request.route
        if key in self.store.changes or f"/{ID_PREFIX}" in key:
            self.left_out.add(key)
            return super()._read(request)
        page = self._chart.resource(key) if len(route) == 2 else self._chart.page(self._target(route, asked))
        return self._relayed(page, route)

    def _search(self, route: list[str], kind: str, asked: Parameters, implied: Parameters) -> RestResponse:
        changed = {key.partition("/")[0] for key in self.store.changes}
        for name, value in asked:
            self._check_parameter(name, value, changed)
        if not (kind in changed if kind else changed) and ID_PREFIX not in str([route, asked]):
            return self._relayed(self._chart.page(self._target(route, asked)), route)
        hits, given = self._merged(route, kind, asked, implied), dict(asked)
        size = [] if "_count" in given else [("_count", str(hits.page_size or len(hits.matches)))]
        page = self._page("searchset", "/".join(route), urlencode([*asked, *size]), hits.matches)
        if given.get("_summary") == "count":
            self.left_out |= set(map(key_of, hits.matches))
            return RestResponse(200, {name: page[name] for name in ("resourceType", "type", "total")})
        entries = [entry | {"search": {"mode": "match"}} for entry in page.get("entry", ())]
        for resource in self._included(hits, [entry["resource"] for entry in entries], asked):
            url = f"{self.base}/{key_of(resource)}"
            entries.append({"fullUrl": url, "resource": resource, "search": {"mode": "include"}})
        return RestResponse(200, page | {"entry": entries} if entries else page)

    def _check_parameter(self, name: str, value: str, changed_types: set[str]) -> None:
        """Refuse a parameter that depends on resources of a changed type, since the server has not seen the changes."""
        links = re.split("[.:]", name)[:-1] if "." in name else []
        if changed_types & {"Patient" if link == "subject" else link.title() for link in links}:
            raise self.refuse("a chained search through a type that has changed")
        if name.startswith(("_revinclude", "_has:")):
            source = name if name.startswith("_has:") else value
            if changed_types & set(source.split(":")) or (changed_types and source == "*"):
                raise self.refuse(f"{name.partition(':')[0]} of a type that has changed")

    def _merged(self, route: list[str], kind: str, asked: Parameters, implied: Parameters) -> _Hits:
        held, changes = self._all_pages(route, kind, asked), self.store.changes
        found, tests = {key_of(resource): resource for resource in held.matches}, None
        for key, resource in changes.items():
            if kind in ("", key.partition("/")[0]):
                tests = tests or [*implied, *map(self._unchained, asked)]
                if resource and self._is_a_hit(resource, tests, was_a_hit=key in found):
                    found[key] = resource
                elif found.pop(key, None):
                    self.left_out.add(key)
        try:
            return held._replace(matches=searching.sort(found.values(), asked))
        except searching.UnsupportedParameter as unknown:
            if found.keys() - set(map(key_of, held.matches)) and len(found) > 1:
                raise self.refuse(f"a search with {unknown}") from unknown
            return held._replace(matches=list(found.values()))

    def _is_a_hit(self, resource: Resource, tests: Parameters, was_a_hit: bool) -> bool:
        """Whether a changed resource matches. For elements that did not change, the server's result stands."""
        if resource["resourceType"] == "Patient" and ("patient", patient_of(resource)) in tests:
            return True
        tests = [test for test in tests if not test[0].startswith(_INCLUDES)]
        if (before := self.store.in_chart(key_of(resource))) and ID_PREFIX not in str(tests):
            touched = [test for test in tests if not searching.is_untouched(before, resource, test[0])]
            if not touched:
                return was_a_hit
            tests = touched if was_a_hit else tests
        try:
            return searching.matches(resource, tests)
        except searching.UnsupportedParameter as unknown:
            raise self.refuse(f"a search by {unknown} over a resource that has changed") from unknown

    def _unchained(self, parameter: tuple[str, str]) -> tuple[str, str]:
        """Resolve a chain through the patient, so that `patient.identifier=7` becomes `patient=Patient/a`."""
        if chain := re.fullmatch(r"(?:patient|subject)(?::Patient)?\.([\w:-]+)", parameter[0]):
            patients = self.matches("Patient", urlencode([(chain[1], parameter[1])]))
            return "patient", ",".join(map(key_of, patients)) or "Patient/"
        return parameter

    def _all_pages(self, route: list[str], kind: str, asked: Parameters) -> _Hits:
        more = [("_count", "200")] if "_count" in dict(asked) else []
        target, hits = (
            self._target(route, [*(one for one in asked if one[0] not in _APPLIED_AFTER_MERGE), *more]),
            _Hits([], []),
        )
        for _ in range(MAX_PAGES):
            page = self._chart.page(target)
            if page.status != 200:
                if ID_PREFIX in target:  # the server may reject a search for an id that only the overlay has
                    return hits
                why = text(page.content, "issue", "diagnostics") or "The server refused this search."
                raise RestError(page.status, why)
            for entry in dicts(dig(page.content, "entry")):
                resource, mode = next(iter(dicts(entry.get("resource"))), {}), text(entry, "search", "mode")
                if text(resource, "id") and mode != "outcome":
                    is_match = mode != "include" and kind in ("", resource.get("resourceType"))
                    (hits.matches if is_match else hits.included).append(resource)
            links = dicts(dig(page.content, "link"))
            if not (url := next((text(link, "url") for link in links if link.get("relation") == "next"), None)):
                return hits
            if not (name := self._chart.link(url, route)):
                raise self.refuse("a search whose next page is on another server")
            target, hits = self._chart.links[name], hits._replace(page_size=hits.page_size or len(hits.matches))
        raise self.refuse(f"a search of more than {MAX_PAGES} pages once the chart has changed")

    def _included(self, hits: _Hits, shown: list[Resource], asked: Parameters) -> list[Resource]:
        changes = self.store.changes
        found = {key: changes.get(key, resource) for resource in hits.included if (key := key_of(resource))}
        for parameter in (value for name, value in asked if name.startswith("_include")):
            for resource in (resource for resource in shown if key_of(resource) in changes):
                try:
                    keys = searching.references_of(resource, "".join(parameter.split(":")[1:2]))
                except searching.UnsupportedParameter as unknown:
                    raise self.refuse(f"_include={parameter} for a resource that has changed") from unknown
                valid = (key for key in keys if _SEGMENT.fullmatch(key.replace("/", "-", 1)))
                found |= {key: self.store.current(*key.split("/", 1)) for key in valid}
        return [resource for resource in found.values() if resource]

    def _relayed(self, page: Page, route: list[str]) -> RestResponse:
        """Return the server's page, with changed resources as they are now and links that lead here."""
        if text(page.content, "type") not in ("searchset", "history") or page.content.get("resourceType") != "Bundle":
            return RestResponse(page.status, page.content)
        changes = self.store.changes if page.content["type"] == "searchset" else {}
        entries, links = list[Resource](), list[Resource]()
        for entry in dicts(page.content.get("entry")):
            key = key_of(next(iter(dicts(entry.get("resource"))), {}))
            self.left_out |= {key} & changes.keys()
            if key not in changes:
                entries.append(entry)
            elif changes[key]:
                entries.append(entry | {"resource": changes[key]})
        for link in dicts(page.content.get("link")):
            if name := self._chart.link(text(link, "url") or "", route):
                links.append(link | {"url": f"{self.base}/{PAGES}/{name}"})
        content = page.content | {"entry": entries, "link": links}
        return RestResponse(page.status, {name: value for name, value in content.items() if value != []})

    def _target(self, route: list[str], asked: Parameters) -> str:
        query = urlencode(sorted(asked, key=lambda parameter: parameter[0]), safe="/:,$")
        return f"{self._chart.base.path}/{'/'.join(route)}?{query}".removesuffix("?")
