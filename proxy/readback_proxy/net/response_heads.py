"""Rewrites a response's head that llhttp refuses and common clients accept.

Without this, a server's 201 with an untidy head would reach the agent as a 502, and the agent would order again.
"""

import re

_STATUS_LINE = re.compile(rb"HTTP/(1\.[01])[ \t]+([1-5]\d\d)(?:[ \t]+(.*))?", re.IGNORECASE)
_FIELD = re.compile(rb"([!#$%&'*+.^_`|~\w-]+)[ \t]*:(.*)")
_FOLD = re.compile(rb"\r?\n[ \t]+")
_END_OF_HEAD = re.compile(rb"\n\r?\n")


def normalized(received: bytes) -> bytes | None:
    """Return the bytes with the final head rewritten, or None until it is whole. Raise `ValueError` if not HTTP."""
    while True:
        head, *rest = _END_OF_HEAD.split(received.lstrip(b"\r\n"), maxsplit=1)
        if not b"HTTP/".startswith(head[:5].upper()):
            raise ValueError("this is no HTTP response")
        if not rest:
            return None
        first, *lines = _FOLD.sub(b" ", head).splitlines()
        if not (status := _STATUS_LINE.fullmatch(first)):
            raise ValueError("this is no status line")
        if int(status[2]) >= 200:
            fields = [(field[1], field[2].strip()) for line in lines if (field := _FIELD.fullmatch(line))]
            lines = [b"HTTP/%b %b %b" % status.groups(b""), *map(b": ".join, _with_one_framing(fields))]
            return b"\r\n".join([*lines, b"", rest[0]])
        received = rest[0]


def _with_one_framing(fields: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    """Leave one header that frames the body: chunks (RFC 9112, 6.3), or else the first length, as http.client does."""

    def listed(name: bytes) -> list[bytes]:
        return [item.strip().lower() for other, value in fields if other.lower() == name for item in value.split(b",")]

    others = [field for field in fields if field[0].lower() not in (b"content-length", b"transfer-encoding")]
    if b"chunked" in listed(b"transfer-encoding"):
        return [*others, (b"Transfer-Encoding", b"chunked")]
    lengths = [length.removeprefix(b"+") for length in listed(b"content-length")]
    return [*others, *((b"Content-Length", length) for length in lengths[:1] if length.isdigit())]
