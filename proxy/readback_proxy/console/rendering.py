"""Turns a page into HTML. The headers allow nothing but the console's own script and styles."""

import functools
import hashlib
from importlib.resources import files
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
from aiohttp import web

from readback_rules.conversation.told import quoted
from readback_rules.fhir.bodies import dump

if TYPE_CHECKING:
    import jinja2

Page = dict[str, Any]  # the variables that a template is given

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
    "not_stored": ("Not in the record", "critical"),
    "altered": ("Changed in the record", "critical"),
    "no_effect": ("Nothing changed", "warning"),
    "rejected": ("Did not go through", "plain"),
    "stored_despite_error": ("In the record, despite an error", "critical"),
    "unverifiable": ("Could not be checked", "warning"),
    "pending": ("Being checked", "plain"),
}
STATES = {
    "open": "Open",
    "acknowledged": "Acknowledged",
    "resolved": "Resolved",
    "suppressed": "Suppressed",
    "retracted": "False alarm",
}

_MAX_RAW_LENGTH = 100_000


class Outcome(NamedTuple):
    title: str
    tone: str
    meaning: str


OUTCOMES = {
    "not_placed": Outcome("Not in place", "warning", "It is not among the orders that the ward sees."),
    "unsigned": Outcome("Not signed", "warning", "Nobody will act on it until it is signed."),
    # This is not shown as good, since an order that the agent failed to stop, or placed twice, is in place too.
    "active": Outcome("In place", "plain", "Nobody else has changed it."),
    "edited": Outcome("In place, with changes", "warning", "It is in place, but not as the agent meant it."),
    "declined": Outcome("Declined", "plain", "It ended before it was signed."),
    "withdrawn": Outcome("Withdrawn", "warning", "It was in place, and someone other than the agent ended it."),
    "replaced": Outcome("Replaced", "plain", "A newer order applies."),
    "completed": Outcome("Ended", "plain", "It is over."),
    "unknown": Outcome("Not known", "warning", "Readback cannot tell what became of it, so look in the EHR."),
}


def html(template: str, page: Page) -> bytes:
    return _environment().get_template(f"{template}.html").render(page).encode(errors="replace")


def response(body: bytes, status: int = 200) -> web.Response:
    return web.Response(body=body, status=status, content_type="text/html", charset="utf-8", headers=HEADERS)


@functools.cache
def asset(name: str) -> bytes:
    shared = (files("readback_exporters.pages") / "style.css").read_bytes() if name.endswith(".css") else b""
    return shared + (files("readback_proxy.console") / "assets" / name).read_bytes()


@functools.cache
def _environment() -> "jinja2.Environment":
    from readback_exporters.pages import reports

    pages = reports.environment("readback_proxy.console.templates")
    pages.finalize = _printable
    pages.filters |= {"raw": _raw, "quoted": quoted}
    version = hashlib.sha256(b"".join(map(asset, ASSETS))).hexdigest()[:10]
    pages.globals |= {"VERDICTS": VERDICTS, "OUTCOMES": OUTCOMES, "STATES": STATES, "VERSION": version}
    return pages


def _printable(value: Any) -> Any:
    """Spell out invisible characters, since a direction mark could make a dose read backwards. None shows as empty."""
    if type(value) is str and not value.isprintable():
        return "".join(c if c.isprintable() or c.isspace() else f"\\u{ord(c):04x}" for c in value)
    return "" if value is None else value


def _raw(content: Any) -> str:
    written = content if isinstance(content, str) else msgspec.json.format(dump(content)).decode()
    if len(written) <= _MAX_RAW_LENGTH:
        return written
    return f"{written[:_MAX_RAW_LENGTH]}\n… `readback show --bodies` has the rest."
