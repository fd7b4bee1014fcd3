"""Decompresses and parses JSON bodies within size limits, and reads values from them. Decimals stay exact."""

import codecs
import re
import sys
import zlib
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import brotli
import msgspec

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Resource = dict[str, Any]

MAX_DECOMPRESSED = 64 * 2**20
MAX_VALUES = 500_000  # a value of two bytes can take 200 bytes of memory once parsed
MAX_DEPTH = 128
TOO_MANY, TOO_DEEP = f"has more than {MAX_VALUES:,} values", "is nested too deeply"

_decoder = msgspec.json.Decoder(float_hook=Decimal)
_CHARSET = re.compile(r'charset="?([\w-]+)', re.IGNORECASE)
_SLICE = 2**20  # a large body is scanned in slices, so that other threads can run in between
_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_STRUCTURAL = bytes(set(range(256)) - set(b'"[]{},'))
_MAX_MEMBERS = 1000

dump = msgspec.json.Encoder(decimal_format="number").encode


class Unreadable(Exception):
    """A body cannot be read. The message completes the sentence "the body ...", and never quotes the body."""


class TooLarge(Unreadable):
    """The body may be valid, but it exceeds one of Readback's limits."""


def decompress(body: bytes, content_encoding: str, limit: int = MAX_DECOMPRESSED) -> bytes:
    if not body or not content_encoding:
        return body
    codings = [
        coding for part in content_encoding.lower().split(",") if (coding := part.strip()) not in ("", "identity")
    ]
    if len(codings) > 2:
        raise TooLarge("is compressed more than twice")
    for coding in reversed(codings):
        try:
            body = _decode(coding, body, limit + 1)
        except (zlib.error, brotli.error, zstd.ZstdError, EOFError) as error:
            raise Unreadable("is not compressed as its Content-Encoding says") from error
        if len(body) > limit:
            raise TooLarge(f"is larger than {limit >> 20} MiB once decompressed")
    return body


def _decode(coding: str, body: bytes, limit: int) -> bytes:
    if coding == "br":
        return bytes(brotli.Decompressor().process(body, output_buffer_limit=limit))
    if coding == "zstd":
        return _decode_members(zstd.ZstdDecompressor, body, limit)
    if coding not in ("gzip", "x-gzip", "deflate"):
        raise Unreadable("has an unknown Content-Encoding")
    try:
        return _decode_members(lambda: zlib.decompressobj(32 + zlib.MAX_WBITS), body, limit)
    except zlib.error:  # some senders omit the wrapper that "deflate" calls for (RFC 9110, 8.4.1.2)
        return zlib.decompressobj(-zlib.MAX_WBITS).decompress(body, limit)


def _decode_members(decompressor: Callable[[], Any], body: bytes, limit: int) -> bytes:
    """Decompress each member. A streaming sender may write several in a row (RFC 1952, 2.2)."""
    parts: list[bytes] = []
    magic = body[:2]
    while limit > 0 and body.startswith(magic):
        if len(parts) == _MAX_MEMBERS:
            raise TooLarge(f"is compressed in more than {_MAX_MEMBERS:,} parts")
        member = decompressor()
        parts.append(member.decompress(body, limit))
        body, limit = member.unused_data, limit - len(parts[-1])
    return b"".join(parts)


def bounded(body: bytes) -> bytes:
    """Return the JSON unchanged, or raise `TooLarge` if it has too many values or levels to parse safely.

    This counts the brackets and commas outside strings. It builds no objects, so it needs little memory.
    """
    if len(body) < MAX_VALUES and body.count(b"{") + body.count(b"[") <= MAX_DEPTH:
        return body
    brackets, values, is_in_string, carried = [], 0, False, b""
    for start in range(0, len(body), _SLICE):
        part = carried + body[start : start + _SLICE]
        if b"\\" in part:
            part = part.replace(b"\\\\", b"").replace(b'\\"', b"")
        carried = b"\\" if part.endswith(b"\\") else b""  # an escape that continues in the next slice
        pieces = part.translate(_BRACKETS, _NOT_STRUCTURAL).replace(b'""', b"").split(b'"')
        outside = b"".join(pieces[is_in_string::2])
        is_in_string ^= len(pieces) % 2 == 0
        values += len(outside) - outside.count(b"]")
        if values > MAX_VALUES:
            raise TooLarge(TOO_MANY)
        brackets.append(outside.replace(b",", b""))
    left = b"".join(brackets)[: 2 * MAX_VALUES]
    for _ in range(MAX_DEPTH):  # each round takes off the innermost level
        left = left.replace(b"[]", b"")
    if b"[]" in left:
        raise TooLarge(TOO_DEEP)
    return body


def charset_of(content_type: str) -> str | None:
    found = _CHARSET.search(content_type)
    return found[1] if found else None


def load(body: bytes, content_type: str = "") -> Any:
    """Parse JSON, in UTF-8 or else as its byte order mark or the media type's charset says."""
    try:
        try:
            return _decoder.decode(body.removeprefix(codecs.BOM_UTF8))
        except ValueError:
            is_wide = body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            charset = "utf-16" if is_wide else charset_of(content_type)
            if not charset or codecs.lookup(charset).name in ("utf-8", "punycode", "idna"):
                raise
            return _decoder.decode(bounded(body.decode(charset).removeprefix("\ufeff").encode()))
    except RecursionError as error:
        raise TooLarge(TOO_DEEP) from error
    except (ValueError, ArithmeticError, LookupError) as error:
        if not body.strip():
            raise Unreadable("is empty") from error
        raise Unreadable("is XML or HTML" if body.lstrip()[:1] == b"<" else "is not valid UTF-8 JSON") from error


def is_web_page(body: bytes) -> bool:
    start = body[:512].lower().removeprefix(codecs.BOM_UTF8)
    return start.lstrip()[:1] == b"<" and (b"<html" in start or b"<!doctype html" in start)


def as_list(node: Any) -> list[Any]:
    """Return an element's items, whether it is a list, a single value or absent."""
    return node if isinstance(node, list) else [] if node is None else [node]


def dicts(node: Any) -> list[dict[str, Any]]:
    """Return the objects in what should be a list of objects, but may be a single object or anything else."""
    if isinstance(node, dict):
        return [node]
    return [item for item in node if isinstance(item, dict)] if isinstance(node, list) else []


def dig(node: Any, *names: str) -> Any:
    """Return the value at a path, or None. At each list on the way, take the first item."""
    for name in names:
        if isinstance(node, list) and node:
            node = node[0]
        if not isinstance(node, dict):
            return None
        node = node.get(name)
    return node


def text(node: Any, *names: str) -> str | None:
    """Return the string at a path, or None if the value is missing, empty or not a string."""
    for name in names:  # this repeats `dig` because it is a hot path, and calling `dig` doubled its cost
        if isinstance(node, list) and node:
            node = node[0]
        if not isinstance(node, dict):
            return None
        node = node.get(name)
    return node if isinstance(node, str) and node else None
