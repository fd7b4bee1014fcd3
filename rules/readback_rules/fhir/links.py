"""Finds the links in a body, and redacts them by the rules in `urls.py`. Every other byte stays as it is.

This works on bytes, since a body may be JSON, XML, prose, JSON within JSON, or malformed. Few bodies have a link with
parameters, so it first searches for the few markers that such a link must contain.
"""

import base64
import binascii
import codecs
import re
from collections.abc import Collection

from readback_rules.fhir import urls
from readback_rules.fhir.types import RESOURCE_TYPES

_EQUALS = rb"(?:=|\\{1,8}u003[dD])"
# Each pattern is run only if the bytes paired with it occur in the body, which is a much faster test.
_MARKERS = (
    (b"?", re.compile(rb"\?(?=[^\s\"<>?=]{16}|[^\s\"<>?=]{1,15}%b)" % _EQUALS)),
    (b";", re.compile(rb";(?=[\w.~%%-]{1,60}%b)|;(?<=&#63;)|;(?<=&#x3[fF];)" % _EQUALS)),
    (b"#", re.compile(rb"#(?=[\w.-]{1,60}%b)" % _EQUALS)),
    (b"@", re.compile(rb"/(?=[^/@\s\"<>]{1,300}+@)")),
    (b"\\", re.compile(rb"\\u003[fF]")),
)
_CONDITIONS = (
    (b"ifNoneExist", re.compile(rb"""ifNoneExist(?:\\*"\s*:\s*\\*"|\s+value\s*=\s*["'])""")),
    (b"if-none-exist", re.compile(rb'if-none-exist":"')),
)
_FIELD = re.compile(rb"""(?<![\w-])([\w-]++)(?:"\s{0,9}:\s{0,9}"|\s{1,9}value\s?=\s?["'])$""")
# These fields hold only a URL, so the URL extends to the end of the field, even past spaces and quotes.
_URL_FIELDS = (b"url", b"fullUrl", b"reference", b"target", b"location", b"content-location")
_BEFORE = re.compile(rb"""(?:(?![nrt]\\)[^\s"'<>(])*+""")  # matched on reversed text, where `n\` is an escaped newline
_WORD = re.compile(
    rb"""(?:[^\s"'<>\\&]++|&(?!quot;|apos;|lt;|gt;|#3[49];)|'(?=\w)|\\++(?:/|u(?!00(?:[01].|2[027]|3[cCeE]))\w{4}))*+"""
)
_IN_JSON = re.compile(rb'(?:[^"\\\n]++|\\.)*+')
_IN_XML = {b'"': re.compile(rb'[^"\n]*+'), b"'": re.compile(rb"[^'\n]*+")}
# These match a run of backslashes only from its start. Otherwise a long run would take quadratic time.
_AND = re.compile(r"&(?:amp;|#0*38;|#x26;)+|\\(?<!\\\\)\\*+u0026(?:amp;|#0*38;|#x26;)*")
_ESCAPED = re.compile(r"\\(?<!\\\\)\\*+u003([dDfF])|&#x3([dDfF]);|&#6([13]);")
_URL_START = re.compile(r"(?:https?:)?\\*+/|.*?:\\*+/\\*+/|([A-Z][A-Za-z]+)(?:[;#]|\\*+/)")
_FILE_OR_HOST = re.compile(r"\w\.[a-z]{2}")
_UNLIKE_PROSE = re.compile(r"&[\w.:-]++=|=[^=&]{16}|^[\w+%]{16}")  # in a query: a second parameter, or a long token
_PATCH = re.compile(rb"""(?<=["'])W[wy3][A-Za-z0-9+/]{20,}+=*(?=["'])""")  # a JSON list, in base64
_PARAMETERS = re.compile(r"(?<=//)[^/@\s]++@|[?;#](?=[^\s\"<>])[^\s\"<>]*+")
_MAX_PATH_LENGTH = 2048


def redact(body: bytes, spared: Collection[bytes] = ()) -> bytes:
    """Redact the links in a body, except in the fields named in `spared`. Return the same object if none changed."""
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        utf8 = body.decode("utf-16", errors="replace").encode()
        return body if (kept := redact(utf8)) is utf8 else kept.decode(errors="replace").encode("utf-16")
    marks = [(found.start(), False) for mark, pattern in _MARKERS if mark in body for found in pattern.finditer(body)]
    marks += [(found.end(), True) for mark, pattern in _CONDITIONS if mark in body for found in pattern.finditer(body)]
    kept = _redact_at(body, marks, spared) if marks else body
    if b"-patch+json" in kept and (unwrapped := _PATCH.sub(_redact_patch, kept)) != kept:
        return unwrapped
    return kept


def without_parameters(text: str) -> str:
    """Remove all that redaction could change, so that a redacted text can be compared with its original."""
    return _PARAMETERS.sub("", text)


def _redact_at(body: bytes, marks: list[tuple[int, bool]], spared: Collection[bytes]) -> bytes:
    """Redact the link around each mark. A mark is a position, and whether an If-None-Exist condition starts there."""
    pieces, copied, end = list[bytes](), 0, 0
    for position, is_condition in sorted(marks, key=lambda mark: (mark[0], not mark[1])):
        if position < end:
            continue
        before = b"" if is_condition else body[max(position - _MAX_PATH_LENGTH, end) : position][::-1]
        start = position - _match_length(_BEFORE, before, 0)
        quote = body[start - 1 : start]
        field = _FIELD.search(body, max(start - 40, 0), start) if quote in _IN_XML else None
        is_whole = field is not None and (is_condition or field[1] in _URL_FIELDS)
        in_quotes = _IN_XML[quote] if field and b"=" in field[0] else _IN_JSON
        end = position + _match_length(in_quotes if is_whole else _WORD, body, position)
        word = body[start:end] if is_whole else body[start:end].rstrip(b".,:)]}")
        if not (field and field[1] in spared) and (kept := _redact_word(word, is_condition, is_whole)) != word:
            pieces += body[copied:start], kept
            copied = start + len(word)
    return b"".join([*pieces, body[copied:]]) if pieces else body


def _match_length(pattern: re.Pattern[bytes], body: bytes, start: int) -> int:
    found = pattern.match(body, start)
    return found.end() - start if found else 0


def _redact_word(word: bytes, is_condition: bool, is_address: bool) -> bytes:
    """Redact a word if it is a link, keeping the escaped form of `&` that the surrounding JSON or XML needs."""
    written = word.decode("latin-1")
    spelling = _AND.search(written)
    plain = _ESCAPED.sub(lambda found: "?" if found[found.lastindex or 0] in "fF3" else "=", _AND.sub("&", written))
    if not (is_condition or (is_address and "?" in plain) or _is_link(plain)):
        return word
    if (kept := urls.redact_condition(plain) if is_condition else urls.redact(plain)) == plain:
        return word
    return (spelling[0].join(urls.parameters(kept)) if spelling else kept).encode("latin-1")


def _is_link(word: str) -> bool:
    """Tell a link from `text/plain;charset=utf-8`, an email address, or a note: `K=4.1;Na=140`, `?PE,d-dimer=900`."""
    if (place := _URL_START.match(word)) and (place[1] is None or place[1] in RESOURCE_TYPES):
        return True
    path, _, query = word.partition("?")
    if not ("=" in query or (query and "/" in path)):
        return False
    is_place = path.rpartition("/")[2] in RESOURCE_TYPES or "$" in path or _FILE_OR_HOST.search(path)
    return bool(is_place or urls.is_credential(query) or _UNLIKE_PROSE.search(query))


def _redact_patch(found: re.Match[bytes]) -> bytes:
    """Redact a base64 JSON Patch, which is how a Bundle carries one."""
    try:
        patch = base64.b64decode(found[0])
    except binascii.Error:
        return found[0]
    return found[0] if (kept := redact(patch)) is patch else base64.b64encode(kept)
