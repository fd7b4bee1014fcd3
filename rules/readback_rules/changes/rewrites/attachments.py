"""A document may move between an attachment's own data, a Binary, and a signed link to the server's storage."""

import base64
import hashlib
import re
from collections.abc import Iterator
from typing import Any

from readback_rules.changes.rewrites import prose
from readback_rules.changes.rewrites.ruling import Context, Pair, Ruling
from readback_rules.events import Difference
from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import text
from readback_rules.fhir.values import unescaped

_FIELDS = ("data", "url", "contentType", "size", "hash")
_MARKED_UP = ("text/html", "application/xhtml+xml")
_READABLE = ("text/plain", *_MARKED_UP)
_WITHIN_A_WORD = re.compile(r"(?i)</?(?:a|b|em|font|i|span|strong|sub|sup|u)\b[^<>]*>")
_UNSEEN = re.compile(r"(?i)<(?:del|s|script|strike|style|title)\b[^<>]*>[^<]*|<[a-z/!?][^<>]*>")
_STORAGE_PATH = re.compile(r"(?i)/binary/([^/?#]+)")


def same_document(pair: Pair) -> Iterator[Ruling]:
    sent, stored, context = pair.sent, pair.stored, pair.context
    if pair.at.type != "Attachment" or not all(text(side, "data") or text(side, "url") for side in (sent, stored)):
        return
    was, now = _media_type(sent), _media_type(stored)
    is_converted = bool(was) and bool(now) and was != now
    if all(sent.get(name) == stored.get(name) for name in ("data", "url") if name in sent):
        yield Ruling("attachment", [] if is_converted or not now else ["contentType"])
    elif is_converted:
        one, other = (_readable(side, context) if {was, now} <= set(_READABLE) else None for side in (sent, stored))
        is_kept = prose.keeps(one, other) if one is not None and other is not None else None  # a PDF cannot be read
        yield Ruling("attachment", ["contentType"] if is_kept is False else _FIELDS, is_settled=is_kept is not None)
    elif (is_same := _is_same(sent, stored, context)) is not False:
        yield Ruling("attachment", _FIELDS, is_settled=bool(is_same))
    elif ("data" in sent) != ("data" in stored):  # so that the page names where the other document is
        name, moved = ("data", "url") if "data" in sent else ("url", "data")
        at = pair.at.field(name)
        yield Ruling(
            "attachment", _FIELDS, instead=(Difference(at.path, sent.get(name), stored.get(moved), at.clinical),)
        )


def _is_same(sent: dict[str, Any], stored: dict[str, Any], context: Context) -> bool | None:
    """Whether two attachments hold one document. None means that nothing at hand shows it either way."""
    link, other = text(sent, "url") or "", text(stored, "url") or ""
    binary, others = _binary(link, context), _binary(other, context)
    if binary and not others and (in_storage := _STORAGE_PATH.search(other)):
        return binary == f"Binary/{in_storage[1]}"
    if link and "data" not in stored and link == other.partition("?")[0]:  # it was signed
        return True
    was, now = _content(sent, binary, context), _content(stored, others, context)
    if was is not None and now is not None:
        return was == now or _as_text(was, sent) == _as_text(now, sent)
    if was is not None and (digest := _decoded(text(stored, "hash"))):
        return digest == hashlib.sha1(was, usedforsecurity=False).digest() or None
    is_of_one_kind = ("data" in sent and "data" in stored) or (bool(link and other) and bool(binary) == bool(others))
    return False if is_of_one_kind else None


def _readable(attachment: dict[str, Any], context: Context) -> str | None:
    """Return the text that a reader of a plain or marked-up document sees."""
    content = _content(attachment, _binary(text(attachment, "url") or "", context), context)
    if content is None or b"\0" in content:
        return None
    try:
        words = content.decode()
    except UnicodeDecodeError:
        return None
    if _media_type(attachment) not in _MARKED_UP:
        return words
    return unescaped(_UNSEEN.sub("\n", _WITHIN_A_WORD.sub("", words)))


def _binary(link: str, context: Context) -> str | None:
    """Return `Binary/id`, if the link is to this server. No other link is ever followed."""
    address = parse_address(context.references.local(link))
    return address.key if address and not address.base and address.resource_type == "Binary" else None


def _content(attachment: dict[str, Any], binary: str | None, context: Context) -> bytes | None:
    holder = context.target(binary) if binary and "data" not in attachment else attachment
    if _media_type(holder) != _media_type(attachment) and _media_type(holder) and _media_type(attachment):
        return None
    return _decoded(text(holder, "data") or text(holder, "content"))  # STU3's Binary has `content`


def _decoded(data: str | None) -> bytes | None:
    try:
        return base64.b64decode("".join(data.split()), validate=True) if data else None
    except ValueError:
        return None


def _as_text(content: bytes, attachment: dict[str, Any]) -> bytes:
    return content.replace(b"\r\n", b"\n").strip() if _media_type(attachment).startswith("text/") else content


def _media_type(holder: Any) -> str:
    return (text(holder, "contentType") or "").partition(";")[0].strip().lower()
