"""Reads and writes FHIR bodies as JSON or XML, and chooses between the two."""

import codecs
import re
from typing import Any
from urllib.parse import parse_qsl

from readback_rules.fhir import bodies, xml
from readback_rules.fhir.bodies import Resource

JSON, XML = "application/fhir+json", "application/fhir+xml"
_FHIR_VERSION = re.compile(r'; *fhirVersion *= *"?(\w[\w.-]{0,19})', re.IGNORECASE | re.ASCII)


def parse(body: bytes, content_type: str = "", content_encoding: str = "") -> Any:
    """Parse a body as JSON or XML by its content, since media types are often wrong. This may raise `Unreadable`."""
    body = bodies.decompress(body, content_encoding)
    if not is_xml(body):
        return bodies.load(bodies.bounded(body), content_type)
    has_mark = body.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return xml.read(body.lstrip(), None if has_mark else bodies.charset_of(content_type))


def is_xml(body: bytes) -> bool:
    return body[:1024].lstrip(b" \t\r\n\x00\xef\xbb\xbf\xfe\xff")[:1] == b"<"


def serialise(resource: Resource, media_type: str) -> bytes:
    return xml.write(resource) if media_type == XML else bodies.dump(resource)


def response_type(query: str, accept: str, content_type: str) -> str:
    """Return the media type in which a request should be answered (FHIR R4, 3.1.0.1.9)."""
    if "_format=" in query and (named := dict(parse_qsl(query)).get("_format")):
        return XML if "xml" in named.lower() else JSON
    offers = [offer for offer in accept.lower().split(",") if "json" in offer or "xml" in offer]
    return XML if "xml" in max(offers, key=_quality, default=content_type.lower()) else JSON


def fhir_version(query: str, accept: str, content_type: str) -> str:
    """Return the `fhirVersion` that a request names, if any. Some servers keep a separate store for each version."""
    named = dict(parse_qsl(query)).get("_format", "") if "_format=" in query else ""
    found = _FHIR_VERSION.search(f"{content_type}, {named}, {accept}")
    return found[1] if found else ""


def with_fhir_version(media_type: str, version: str) -> str:
    return f"{media_type}; fhirVersion={version}" if version else media_type


def _quality(offer: str) -> float:
    try:
        return float(offer.partition("q=")[2].partition(";")[0] or 1)
    except ValueError:
        return 0
