"""Keeps the agent on the proxy: rewrites Location, Content-Location and a Bundle's paging links, and nothing else."""

import re

from multidict import CIMultiDict

from readback_rules.fhir import bodies
from readback_rules.fhir.addresses import Base, parse_address, split_origin
from readback_rules.fhir.types import RESOURCE_TYPES

_PAGING = ("self", "first", "next", "prev", "previous", "last")
_LINK = re.compile(rb'"link"\s{0,64}:\s{0,64}(?=\[)')
_START_OF_LINK = re.compile(rb'"(?:l(?:i(?:n(?:k(?:"\s{0,64}(?::\s{0,64})?)?)?)?)?)?\Z')
_TO_NEXT_BRACKET = re.compile(rb'(?:[^"\[\]]++|"(?:[^"\\]++|\\.)*+")*+([\[\]])', re.DOTALL)
_ESCAPE = re.compile(rb"\\.", re.DOTALL)
_LONGEST_LINKS = 2**20


class Links:
    """The rewriting for one request. `home` is the proxy as the agent addressed it, with any run prefix."""

    def __init__(self, base: Base, home: str, route: list[str] | None) -> None:
        self._base, self.home, self._route = base, home, route

    @property
    def may_page(self) -> bool:
        """Whether the answer may be a page. A stored Bundle that is read by id is content, links and all."""
        route = self._route
        if route is None or route[:1] in (["metadata"], [".well-known"]):
            return False
        return not (len(route) in (2, 4) and route[0] in RESOURCE_TYPES and route[-1][0] not in "$_")

    def below_base(self, path: str) -> str:
        return f"{self.home}{self._base.path}/{path}"

    def rewrite_headers(self, headers: CIMultiDict[str], status: int) -> None:
        for name in ("Location", "Content-Location"):
            if (url := headers.get(name)) is not None and (rewritten := self._location(url, status)):
                headers[name] = rewritten

    def _location(self, url: str, status: int) -> str | None:
        if url.startswith("/") and not split_origin(self.home)[1]:
            return None  # it already leads to the proxy, and there is no prefix to keep
        target = self._base.target(url)
        if target is None and status in (200, 201) and self._route is not None:
            address = parse_address(url)  # under the server's internal name
            if address and split_origin(url)[0] and address.resource_type in self._route[:1] and "?" not in url:
                target = self._base.path + url[len(address.base) :]
        return None if target is None else self.home + target

    def rewrite_list(self, raw: bytes) -> bytes:
        try:
            links = bodies.load(raw)
        except bodies.Unreadable:
            return raw
        changed = False
        for link in bodies.dicts(links):
            url = bodies.text(link, "url")
            if not url or link.get("relation") not in _PAGING or not url.startswith(("http", "/")):
                continue
            if (target := self._base.page_target(url, self._route or [])) is not None:
                link["url"], changed = self.home + target, True
        return bodies.dump(links) if changed else raw


class PageRewriter:
    """Finds the top-level `link` of a JSON document as it streams by, and passes every other byte as it comes."""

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
                self._done = end is not None or last or len(data) - scanned > _LONGEST_LINKS
                if end is not None:
                    return data[: found.end()] + self._links.rewrite_list(data[found.end() : end]) + data[end:]
                return data if self._done else self._hold(data, scanned)
        if last:
            return data
        partial = _START_OF_LINK.search(data, max(scanned, len(data) - 140))
        end = partial.start() if partial else len(data)
        self._scan(data[scanned:end])
        return self._hold(data, end)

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
