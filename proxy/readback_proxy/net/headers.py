"""Chooses which headers cross the proxy, and writes them byte for byte."""

import re
from collections.abc import Iterable

from multidict import CIMultiDict, MultiMapping, istr

INTERCEPTED = istr("X-Readback-Intercepted")  # This holds the origin that the agent asked for, and is never forwarded.
OF_THE_OLD_BODY = ("Content-Length", "Content-Encoding", "Content-Digest", "Repr-Digest", "Content-MD5", "Digest")
_HOP_BY_HOP = ("Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection", "TE",
               "Trailer", "Transfer-Encoding", "Upgrade")  # fmt: skip
CONTROL_BYTES = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_NOT_DOWNSTREAM = frozenset(name.lower() for name in _HOP_BY_HOP)
_NOT_UPSTREAM = _NOT_DOWNSTREAM | {"host", "expect", "content-length"}


def for_upstream(headers: MultiMapping[str]) -> CIMultiDict[str]:
    return _passed(headers, _NOT_UPSTREAM)


def for_agent(headers: MultiMapping[str]) -> CIMultiDict[str]:
    return _passed(headers, _NOT_DOWNSTREAM)


def without(headers: CIMultiDict[str], names: Iterable[str]) -> CIMultiDict[str]:
    for name in names:
        headers.popall(name, None)
    return headers


def _passed(headers: MultiMapping[str], names: frozenset[str]) -> CIMultiDict[str]:
    if listed := headers.getall("Connection", None):  # RFC 9110, 7.6.1
        names = names.union(name.strip() for name in ",".join(listed).lower().split(","))
    return CIMultiDict([pair for pair in headers.items() if pair[0].lower() not in names])


def request_head(first_line: str, framing: str, headers: MultiMapping[str]) -> bytes:
    """Serialize a request's head. Control bytes become spaces, so that no value can inject another line."""
    lines = [first_line, *map(": ".join, headers.items())]
    if CONTROL_BYTES.search("".join(lines)):
        lines = [CONTROL_BYTES.sub(" ", line) for line in lines]
    lines.insert(1, framing)
    return ("\r\n".join(lines) + "\r\n\r\n").encode(errors="surrogateescape")
