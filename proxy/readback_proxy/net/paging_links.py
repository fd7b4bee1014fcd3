"""Rewrites a Bundle's paging links as it streams by, and passes every other byte on as it comes."""

import html
import re

from readback_proxy.net.links import Links
from readback_rules.fhir import bodies

_LINK = re.compile(rb'"link"\s{0,64}:\s{0,64}(?=\[)')
_START_OF_LINK = re.compile(rb'"(?:l(?:i(?:n(?:k(?:"\s{0,64}(?::\s{0,64})?)?)?)?)?)?\Z')
_TO_NEXT_BRACKET = re.compile(rb'(?:[^"\[\]]++|"(?:[^"\\]++|\\.)*+")*+([\[\]])', re.DOTALL)
_ESCAPE = re.compile(rb"\\.", re.DOTALL)
_MAX_LINK_BYTES = 2**20
_XML_ROOT = re.compile(rb"<(?:\w+:)?([A-Za-z]+)[\s/>]")
_XML_ENTRY = re.compile(rb"<(?:\w+:)?entry[\s/>]")
_XML_TAG = re.compile(rb"""<(?:\w+:)?(relation|url)\s++value\s*+=\s*+(["'])([^<]*?)\2""")
_XML_END_OF_LINK = re.compile(rb"(</(?:\w+:)?link\s*+>)")


class JsonPage:
    """Rewrites a JSON Bundle's top-level `link` list, which may come before or after the entries."""

    def __init__(self, links: Links) -> None:
        self._links = links
        self._held = b""
        self._depth = 0
        self._in_string = self._escaped = self._done = False

    def feed(self, chunk: bytes, last: bool = False) -> bytes:
        data, self._held = self._held + chunk, b""
        if self._done:
            return data
        scanned = 0
        for found in _LINK.finditer(data):
            self._scan(data[scanned : found.start()])
            scanned = found.start()
            if self._depth == 1 and not self._in_string:
                end = _end_of_list(data, found.end())
                self._done = end is not None or last or len(data) - scanned > _MAX_LINK_BYTES
                if end is not None:
                    return data[: found.end()] + self._rewritten(data[found.end() : end]) + data[end:]
                return data if self._done else self._hold(data, scanned)
        if last:
            return data
        partial = _START_OF_LINK.search(data, max(scanned, len(data) - 140))
        end = partial.start() if partial else len(data)
        self._scan(data[scanned:end])
        return self._hold(data, end)

    def _rewritten(self, raw: bytes) -> bytes:
        try:
            links = bodies.load(raw)
        except bodies.Unreadable:
            return raw
        changed = False
        for link in bodies.dicts(links):
            if url := self._links.paging_link(link.get("relation"), bodies.text(link, "url")):
                link["url"], changed = url, True
        return bodies.dump(links) if changed else raw

    def _hold(self, data: bytes, start: int) -> bytes:
        self._held = data[start:]
        return data[:start]

    def _scan(self, data: bytes) -> None:
        """Track the depth with whole-buffer operations; a loop over tokens would cost more than the forwarding."""
        if not data:
            return
        data = data[1:] if self._escaped else data
        data = _ESCAPE.sub(b"", data) if b"\\" in data else data
        self._escaped = data.endswith(b"\\")
        pieces = data.split(b'"')
        outside = b"".join(pieces[self._in_string :: 2])
        self._in_string ^= len(pieces) % 2 == 0
        self._depth += outside.count(b"{") + outside.count(b"[") - outside.count(b"}") - outside.count(b"]")


def _end_of_list(data: bytes, position: int) -> int | None:
    depth = 0
    while found := _TO_NEXT_BRACKET.match(data, position):
        depth, position = depth + (1 if found[1] == b"[" else -1), found.end()
        if depth == 0:
            return position
    return None


class XmlPage:
    """Rewrites an XML Bundle's links, which always come before its first entry."""

    def __init__(self, links: Links) -> None:
        self._links = links
        self._held = bytearray()
        self._done = False

    def feed(self, chunk: bytes, last: bool = False) -> bytes:
        if self._done:
            return chunk
        self._held += chunk
        entry = _XML_ENTRY.search(self._held, max(len(self._held) - len(chunk) - 64, 0))
        root = _XML_ROOT.search(self._held, 0, 4096)
        is_bundle = root is None or root[1] == b"Bundle"
        if is_bundle and not (entry or last or len(self._held) > _MAX_LINK_BYTES):
            return b""
        self._done, data, self._held = True, bytes(self._held), bytearray()
        if not (root and is_bundle):
            return data
        end = entry.start() if entry else len(data)
        *links, rest = _XML_END_OF_LINK.split(data[:end])
        return b"".join(map(self._rewritten, links)) + rest + data[end:]

    def _rewritten(self, link: bytes) -> bytes:
        tags = {found[1]: found for found in _XML_TAG.finditer(link)}
        values = {name: _unescaped(found[3].decode(errors="surrogateescape")) for name, found in tags.items()}
        if not (url := self._links.paging_link(values.get(b"relation"), values.get(b"url"))):
            return link
        start, end = tags[b"url"].span(3)
        return link[:start] + html.escape(url).encode(errors="surrogateescape") + link[end:]


Rewriter = JsonPage | XmlPage


def rewriter_for(media_type: str, links: Links) -> Rewriter | None:
    if "json" in media_type:
        return None if "ndjson" in media_type else JsonPage(links)
    return XmlPage(links) if "xml" in media_type and "html" not in media_type else None


def _unescaped(value: str) -> str:
    return re.sub(r"&#?\w{1,8};", lambda found: html.unescape(found[0]), value)
