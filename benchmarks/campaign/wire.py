"""Writes as HTTP requests."""

import base64
import codecs
import gzip
from urllib.parse import quote
from xml.sax.saxutils import quoteattr

from messages import FHIR_JSON, dump, load

JSON_PATCH = "application/json-patch+json"
_METHODS = {"create": "POST", "update": "PUT", "patch": "PATCH", "delete": "DELETE"}


def entry_of(write):
    request = {"method": _METHODS[write.action], "url": write.type if write.action == "create" else write.key}
    resource = write.resource
    if write.condition and write.action == "create":
        request["ifNoneExist"] = write.condition
    elif write.condition:
        request["url"] = f"{write.type}?{quote(write.condition, safe='=')}"
    elif write.action == "update":
        resource = resource | {"id": write.id}
    if write.if_match:
        request["ifMatch"] = write.if_match
    entry = {"fullUrl": write.full_url} if write.full_url else {}
    if write.action != "delete":
        entry["resource"] = as_binary(write.patch) if write.patch else resource
    return entry | {"request": request}


def as_binary(patch):
    return {"resourceType": "Binary", "contentType": JSON_PATCH, "data": base64.b64encode(dump(patch)).decode()}


def patch_in(entry):
    return load(base64.b64decode(entry["resource"]["data"]))


def bundle_of(kind, entries):
    return {"resourceType": "Bundle", "type": kind, "entry": entries}


def leaves(bundle):
    """A request's or a response's entries, with those of a Bundle inside in its place."""
    for entry in bundle.get("entry", []):
        inner = entry.get("resource", {})
        yield from leaves(inner) if inner.get("resourceType") == "Bundle" else [entry]


def whole(request):
    """The request as one entry, which may hold a Bundle."""
    if not request.bundle:
        return entry_of(request.writes[0])
    entries = [entry_of(write) for write in request.writes if not write.is_nested]
    if nested := [entry_of(write) for write in request.writes if write.is_nested]:
        entries.append({"resource": bundle_of("transaction", nested), "request": {"method": "POST", "url": "/"}})
    return {"resource": bundle_of(request.bundle, entries), "request": {"method": "POST", "url": ""}}


def encode(entry, form):
    """The method, the path below the base, the headers and the body."""
    request, body = entry["request"], None
    named = {"If-None-Exist": request.get("ifNoneExist"), "If-Match": request.get("ifMatch"), "Accept": FHIR_JSON}
    headers = {name: value for name, value in named.items() if value}
    if request["method"] == "PATCH":
        headers["Content-Type"], body = JSON_PATCH, dump(patch_in(entry))
    elif "resource" in entry and form == "XML":
        headers["Content-Type"], body = "application/fhir+xml", _xml(entry["resource"]).encode()
    elif "resource" in entry:
        headers["Content-Type"], body = FHIR_JSON, dump(entry["resource"])
    if form == "asynchronous":
        headers["Prefer"] = "respond-async"
    if body and form == "gzip":
        headers["Content-Encoding"], body = "gzip", gzip.compress(body, mtime=0)
    elif body and form == "byte order mark":
        body = codecs.BOM_UTF8 + body
    return request["method"], request["url"] and f"/{request['url']}", headers, body


def _xml(resource):
    kind = resource["resourceType"]
    inside = "".join(_element(name, value) for name, value in resource.items() if name != "resourceType")
    return f'<{kind} xmlns="http://hl7.org/fhir">{inside}</{kind}>'


def _element(name, value):
    if isinstance(value, list):
        return "".join(_element(name, item) for item in value)
    if not isinstance(value, dict):
        return f"<{name} value={quoteattr(value if isinstance(value, str) else dump(value).decode())}/>"
    if "resourceType" in value:
        return f"<{name}>{_xml(value)}</{name}>"
    if name == "extension":
        return f"<extension url={quoteattr(value['url'])}>{_element('valueString', value['valueString'])}</extension>"
    return f"<{name}>{''.join(_element(*field) for field in value.items())}</{name}>"
