"""Transactions and batches, run entry by entry."""

from http import HTTPStatus
from typing import Any

from readback_proxy.sandbox.rest import Refusal, Request, Response, Rest
from readback_rules.fhir.addresses import segments
from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.references import conditional
from readback_rules.fhir.resources import key_of, version_of
from readback_rules.fhir.writes import unwrapped_patch


def run(rest: Rest, bundle: Any) -> Response:
    kind = text(bundle, "type")
    mark = rest.store.mark()
    try:
        if dig(bundle, "resourceType") != "Bundle" or kind not in ("transaction", "batch"):
            raise Refusal(400, "The base takes only a transaction or a batch.")
        entries = dicts(bundle.get("entry"))
        requests = [_request(rest, entry) for entry in entries]
        if kind == "transaction":
            places = {
                url: _place(rest, r) for e, r in zip(entries, requests, strict=True) if (url := text(e, "fullUrl"))
            }
            requests = [request._replace(content=_resolved(rest, request.content, places)) for request in requests]
    except Refusal as refusal:
        return refusal.response
    responses = [run(rest, r.content) if r.method == "POST" and not r.route else rest.answer(r) for r in requests]
    if kind == "transaction" and (failure := next((r for r in responses if r.status >= 400), None)):
        if rest.fault != "fail-after-store":
            rest.store.undo(mark)
        return failure
    return Response(200, {"resourceType": "Bundle", "type": f"{kind}-response", "entry": list(map(_entry, responses))})


def _request(rest: Rest, entry: Resource) -> Request:
    method, content = text(entry, "request", "method") or "", entry.get("resource")
    path, _, query = (text(entry, "request", "url") or "").removeprefix(rest.base).partition("?")
    route = segments(path)
    if method == "PATCH" and dig(content, "resourceType") == "Binary":
        content = unwrapped_patch(content)
    given = {"if-none-exist": text(entry, "request", "ifNoneExist"), "if-match": text(entry, "request", "ifMatch")}
    new_id = rest.store.new_id(route[0]) if len(route) == 1 and method in ("POST", "PUT") else None
    return Request(method, route, query, content, {name: value for name, value in given.items() if value}, new_id)


def _place(rest: Rest, request: Request) -> str:
    """Where an entry's resource will be."""
    if len(request.route) != 1:
        return "/".join(request.route)
    condition = request.headers.get("if-none-exist") or request.query
    matched = rest.matches(request.route[0], condition) if condition else []
    return key_of(matched[0]) if matched else f"{request.route[0]}/{request.new_id}"


def _resolved(rest: Rest, node: Any, places: dict[str, str]) -> Any:
    if isinstance(node, list):
        return [_resolved(rest, item, places) for item in node]
    if not isinstance(node, dict):
        return node
    node = {name: _resolved(rest, value, places) for name, value in node.items()}
    reference = text(node, "reference") or ""
    if condition := conditional(reference):
        if len(matched := rest.matches(*condition)) != 1:
            raise Refusal(412, "A conditional reference does not match exactly one resource.")
        return node | {"reference": key_of(matched[0])}
    return node | {"reference": places[reference]} if reference in places else node


def _entry(response: Response) -> Resource:
    said: Resource = {"status": f"{response.status} {HTTPStatus(response.status).phrase}"}
    if response.location:
        said |= {"location": response.location, "etag": f'W/"{version_of(response.content)}"'}
    if response.status >= 400:
        return {"response": said | {"outcome": response.content}}
    return {"resource": response.content, "response": said} if response.content else {"response": said}
