"""Turns a page into HTML. The headers allow nothing but the console's own script and styles."""

import functools
import hashlib
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import msgspec
from aiohttp import web

from readback_rules.conversation.told import quoted
from readback_rules.fhir.bodies import dump

if TYPE_CHECKING:
    import jinja2

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; "
    "img-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
ASSETS = {"console.css": "text/css", "console.js": "text/javascript", "icon.svg": "image/svg+xml"}

VERDICTS = {
    "confirmed": ("Stored as sent", "good"),
    "not_stored": ("Not saved", "critical"),
    "altered": ("Changed in the record", "critical"),
    "no_effect": ("Nothing changed", "warning"),
    "rejected": ("Did not go through", "plain"),
    "stored_despite_error": ("Stored, despite an error", "critical"),
    "unverifiable": ("Could not be checked", "warning"),
    "pending": ("Being checked", "plain"),
}
STATES = {
    "open": "Open",
    "acknowledged": "In hand",
    "resolved": "Resolved",
    "suppressed": "Suppressed",
    "retracted": "False alarm",
}

_MAX_RAW = 100_000


def html(template: str, page: dict[str, Any]) -> bytes:
    return _pages().get_template(f"{template}.html").render(page).encode(errors="replace")


def response(body: bytes, status: int = 200) -> web.Response:
    return web.Response(body=body, status=status, content_type="text/html", charset="utf-8", headers=HEADERS)


@functools.cache
def asset(name: str) -> bytes:
    shared = (files("readback_exporters.pages") / "style.css").read_bytes() if name.endswith(".css") else b""
    return shared + (files("readback_proxy.console") / "assets" / name).read_bytes()


@functools.cache
def _pages() -> "jinja2.Environment":
    from readback_exporters.pages import reports

    pages = reports.environment("readback_proxy.console.templates")
    pages.finalize = lambda value: _plain(value) if type(value) is str else "" if value is None else value
    pages.filters |= {"raw": _raw, "quoted": quoted}
    version = hashlib.sha256(b"".join(map(asset, ASSETS))).hexdigest()[:10]
    pages.globals |= {"VERDICTS": VERDICTS, "STATES": STATES, "VERSION": version}
    return pages


def _plain(words: str) -> str:
    """A direction mark could make a dose read backwards, so what cannot be seen is spelt out."""
    return (
        words
        if words.isprintable()
        else "".join(c if c.isprintable() or c.isspace() else f"\\u{ord(c):04x}" for c in words)
    )


def _raw(content: Any) -> str:
    written = content if isinstance(content, str) else msgspec.json.format(dump(content)).decode()
    return written if len(written) <= _MAX_RAW else f"{written[:_MAX_RAW]}\n… `readback show --bodies` has the rest."
