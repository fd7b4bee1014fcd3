"""Bodies as they cross the wire, and the JSON in them. Decimals stay exact."""

import codecs
import re
import sys
import zlib
from decimal import Decimal
from typing import Any

import brotli
import msgspec

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Resource = dict[str, Any]

MAX_DECOMPRESSED = 128 * 2**20

_decoder = msgspec.json.Decoder(float_hook=Decimal)
_CHARSET = re.compile(r'charset="?([\w-]+)', re.IGNORECASE)

dump = msgspec.json.Encoder(decimal_format="number").encode


class Unreadable(Exception):
    """A body cannot be read. The message ends the sentence "the body ...", and quotes nothing of it."""


def decompress(body: bytes, content_encoding: str) -> bytes:
    if not body or not content_encoding:
        return body
    for coding in reversed(content_encoding.lower().split(",")):
        try:
            body = _undo(coding.strip(), body)
        except (zlib.error, brotli.error, zstd.ZstdError, EOFError) as error:
            raise Unreadable("is not compressed as its Content-Encoding says") from error
        if len(body) > MAX_DECOMPRESSED:
            raise Unreadable("is too large once decompressed")
    return body


def _undo(coding: str, body: bytes) -> bytes:
    limit = MAX_DECOMPRESSED + 1
    if coding in ("", "identity"):
        return body
    if coding == "br":
        return bytes(brotli.Decompressor().process(body, output_buffer_limit=limit))
    if coding == "zstd":
        return zstd.ZstdDecompressor().decompress(body, limit)
    if coding not in ("gzip", "x-gzip", "deflate"):
        raise Unreadable("has an unknown Content-Encoding")
    try:
        return zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(body, limit)
    except zlib.error:  # some senders omit the wrapper that "deflate" calls for (RFC 9110, 8.4.1.2)
        return zlib.decompressobj(-zlib.MAX_WBITS).decompress(body, limit)


def load(body: bytes, content_type: str = "") -> Any:
    """Parse JSON whatever the media type says: servers and agents both mislabel it."""
    body = body.removeprefix(codecs.BOM_UTF8)
    try:
        try:
            return _decoder.decode(body)
        except ValueError:
            charset = _CHARSET.search(content_type)
            if not charset or codecs.lookup(charset[1]).name in ("utf-8", "punycode", "idna"):
                raise
            return _decoder.decode(body.decode(charset[1]))
    except RecursionError as error:
        raise Unreadable("is nested too deeply") from error
    except (ValueError, ArithmeticError, LookupError) as error:
        if not body.strip():
            raise Unreadable("is empty") from error
        raise Unreadable("is XML or HTML" if body.lstrip()[:1] == b"<" else "is not valid UTF-8 JSON") from error


def is_web_page(body: bytes) -> bool:
    start = body[:512].lower()
    return start.lstrip()[:1] == b"<" and (b"<html" in start or b"<!doctype html" in start)


def dicts(node: Any) -> list[dict[str, Any]]:
    """The objects in what should be a list of objects, whatever it really is."""
    if isinstance(node, dict):
        return [node]
    return [item for item in node if isinstance(item, dict)] if isinstance(node, list) else []


def dig(node: Any, *names: str) -> Any:
    """The value at a path, taking the first item of each list on the way; None if there is none."""
    for name in names:
        if isinstance(node, list) and node:
            node = node[0]
        if not isinstance(node, dict):
            return None
        node = node.get(name)
    return node


def text(node: Any, *names: str) -> str | None:
    """The string at a path; None if there is none, or if it is something else."""
    value = dig(node, *names)
    return value if isinstance(value, str) and value else None
