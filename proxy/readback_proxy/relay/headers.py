"""Which headers cross the proxy, and that they cross it byte for byte."""

import re
from collections.abc import Iterable
from typing import Any

from aiohttp import http_writer
from multidict import CIMultiDict, CIMultiDictProxy, istr

INTERCEPTED = istr("X-Readback-Intercepted")  # the origin that the agent asked for; it goes no further
_HOP_BY_HOP = ("Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection", "TE",
               "Trailer", "Transfer-Encoding", "Upgrade")  # fmt: skip
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_NOT_DOWNSTREAM = tuple(map(istr, _HOP_BY_HOP))
_NOT_UPSTREAM = tuple(map(istr, (*_HOP_BY_HOP, "Host", "Expect", "Content-Length")))


def for_upstream(headers: CIMultiDictProxy[str]) -> CIMultiDict[str]:
    passed = _hop_by_hop_removed(headers, _NOT_UPSTREAM)
    if len({name.lower() for name in passed}) < len(passed):  # aiohttp keeps a repeated name only in one spelling
        spelling = {name.lower(): name for name in passed}
        passed = CIMultiDict((spelling[name.lower()], value) for name, value in passed.items())
    return passed


def for_agent(headers: CIMultiDictProxy[str]) -> CIMultiDict[str]:
    return _hop_by_hop_removed(headers, _NOT_DOWNSTREAM)


def without(headers: CIMultiDict[str], names: Iterable[str]) -> CIMultiDict[str]:
    for name in names:
        headers.popall(name, None)
    return headers


def _hop_by_hop_removed(headers: CIMultiDictProxy[str], names: tuple[istr, ...]) -> CIMultiDict[str]:
    listed = [
        name.strip() for value in headers.getall("Connection", ()) for name in value.split(",")
    ]  # RFC 9110, 7.6.1
    return without(headers.copy(), (*listed, *names))


def storable(value: str) -> str:
    """Text from the wire as valid Unicode. What is not UTF-8 is Latin-1, as `requests` sends it."""
    if value.isascii():
        return value
    raw = value.encode(errors="surrogateescape")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("latin-1")


def keep_all_bytes() -> None:
    """aiohttp silently leaves out header bytes that are not UTF-8, and has no setting for it. That would turn an
    `If-None-Exist: family=Müller` from `requests` into another condition, so such heads are written here."""
    usual = getattr(http_writer._serialize_headers, "usual", http_writer._serialize_headers)

    def serialize(status_line: str, headers: Any) -> bytes:
        try:
            head: bytes = usual(status_line, headers)
        except ValueError:  # its parser lets through control bytes that it will not write, and a 201 must get out
            status_line = _CONTROL.sub(" ", status_line)
            headers = CIMultiDict((name, _CONTROL.sub(" ", value)) for name, value in headers.items())
            head = usual(status_line, headers)
        if status_line.isascii() and "".join(headers.values()).isascii():
            return head
        lines = (status_line, *(f"{name}: {value}" for name, value in headers.items()), "", "")
        return "\r\n".join(lines).encode(errors="surrogateescape")

    serialize.usual = usual  # type: ignore[attr-defined]
    http_writer._serialize_headers = serialize
