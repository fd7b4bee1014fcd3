"""Builds the addon's configuration: which listener serves which URL, and which other hosts may be reached."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from readback_proxy.base.errors import Problem
from readback_proxy.config.settings import Address, Settings
from readback_rules.fhir.addresses import segments, split_origin

_ALLOWED = re.compile(r"(?:((?:\*\.)?[\w-]+(?:\.[\w-]+)*)\.?|\[([0-9a-f:.]+)\])(?::([1-9]\d{0,4}))?", re.ASCII)
_MARGIN = 60  # seconds


def plan(settings: Settings, address: Address, listeners: Mapping[str, Address]) -> dict[str, Any]:
    allowed = [_allowed(entry) for entry in settings.intercept_allow]
    if not address.is_loopback:
        _check_exposure(settings, [host for host, _ in allowed])
    # mitmproxy drops an idle connection. The listener must time out first, since it tells the agent what happened.
    idle = settings.connect_timeout + max(settings.upstream_timeout + settings.hold, settings.tap_timeout) + _MARGIN
    return {"routes": [_route(*pair) for pair in listeners.items()], "allowed": allowed, "idle_timeout": int(idle)}


def _route(url: str, listener: Address) -> dict[str, Any]:
    parts = urlsplit(url)
    return {
        "scheme": parts.scheme,
        "host": (parts.hostname or "").rstrip("."),
        "port": parts.port or (443 if parts.scheme == "https" else 80),
        "segments": [part.lower() for part in segments(parts.path)],
        "origin": split_origin(url)[0],
        "listener": listener.local,
    }


def _allowed(entry: str) -> tuple[str, int | None]:
    found = _ALLOWED.fullmatch(entry.lower())
    if not found or int(found[3] or 0) > 65535:
        shown = "an entry" if "@" in entry or "?" in entry else repr(entry)
        raise Problem(
            f"intercept_allow: {shown} is no host; write it as in example.org, example.org:8443 or *.example.org"
        )
    return found[1] or found[2], int(found[3]) if found[3] else None


def _check_exposure(settings: Settings, hosts: list[str]) -> None:
    """Refuse settings that are unsafe beyond loopback, since the proxy asks its callers for no password."""
    if any(one.aws_region for one in (settings, *settings.each("upstream").values())):
        raise Problem(
            "intercept_listen: whoever reaches it is signed for with Readback's AWS keys; keep it on loopback"
        )
    for host in hosts:
        if Address(host, 0).local.is_loopback or host.endswith(".localhost"):
            cause = f"{host} would open this machine's own ports to whoever reaches intercept_listen"
            raise Problem(f"intercept_allow: {cause}; take it out, or keep intercept_listen on loopback")
