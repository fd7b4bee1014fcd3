"""Transactions and batches, run entry by entry."""

from http import HTTPStatus
from typing import Any

from readback_proxy.sandbox.rest import RestApi, RestError, RestRequest, RestResponse
from readback_rules.fhir.addresses import segments
from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.references import conditional
from readback_rules.fhir.resources import key_of, version_of
from readback_rules.fhir.writes import unwrapped_patch


def answer(rest: RestApi, request: RestRequest) -> RestResponse:
    """Answer any request. A POST to the base is a bundle."""
    return _run(rest, request.content) if request.method == "POST" and not request.route else rest.answer(request)


def _run(rest: RestApi, bundle: Any) -> RestResponse:
    kind = text(bundle, "type")
    mark = rest.store.mark()
    try:
        if dig(bundle, "resourceType") != "Bundle" or kind not in ("transaction", "batch"):
            raise RestError(400, "The base takes only a transaction or a batch.")
        entries = dicts(bundle.get("entry"))
        requests = [_request(rest, entry) for entry in entries]
        if kind == "transaction":
            urls = [text(entry, "fullUrl") for entry in entries]
            references = {url: _reference_to(rest, request) for url, request in zip(urls, requests, strict=True) if url}
            requests = [one._replace(content=_resolve_references(rest, one.content, references)) for one in requests]
    except RestError as refusal:
        return refusal.response
    responses = [answer(rest, request) for request in requests]
    if kind == "transaction" and (failure := next((r for r in responses if r.status >= 400), None)):
        if rest.fault != "fail-after-store":
            rest.store.undo(mark)
        return failure
    return RestResponse(
        200, {"resourceType": "Bundle", "type": f"{kind}-response", "entry": list(map(_entry, responses))}
    )


def _request(rest: RestApi, entry: Resource) -> RestRequest:
    method, content = text(entry, "request", "method") or "", entry.get("resource")
    path, _, query = (text(entry, "request", "url") or "").removeprefix(rest.base).partition("?")
    route = segments(path)
    if method == "PATCH" and dig(content, "resourceType") == "Binary":
        content = unwrapped_patch(content)
    given = {"if-none-exist": text(entry, "request", "ifNoneExist"), "if-match": text(entry, "request", "ifMatch")}
    new_id = rest.store.new_id(route[0]) if len(route) == 1 and method in ("POST", "PUT") else None
    return RestRequest(method, route, query, content, {name: value for name, value in given.items() if value}, new_id)


def _reference_to(rest: RestApi, request: RestRequest) -> str:
    """Return the `Type/id` that an entry's resource will have."""
    if len(request.route) != 1:
        return "/".join(request.route)
    condition = request.headers.get("if-none-exist") or request.query
    matched = rest.matches(request.route[0], condition) if condition else []
    return key_of(matched[0]) if matched else f"{request.route[0]}/{request.new_id}"


def _resolve_references(rest: RestApi, node: Any, references: dict[str, str]) -> Any:
    if isinstance(node, list):
        return [_resolve_references(rest, item, references) for item in node]
    if not isinstance(node, dict):
        return node
    node = {name: _resolve_references(rest, value, references) for name, value in node.items()}
    reference = text(node, "reference") or ""
    if condition := conditional(reference):
        if len(matched := rest.matches(*condition)) != 1:
            raise RestError(412, "A conditional reference does not match exactly one resource.")
        return node | {"reference": key_of(matched[0])}
    return node | {"reference": references[reference]} if reference in references else node


def _entry(response: RestResponse) -> Resource:
    result: Resource = {"status": f"{response.status} {HTTPStatus(response.status).phrase}"}
    if response.location:
        result |= {"location": response.location, "etag": f'W/"{version_of(response.content)}"'}
    if response.status >= 400:
        return {"response": result | {"outcome": response.content}}
    return {"resource": response.content, "response": result} if response.content else {"response": result}
