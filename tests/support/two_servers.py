"""A sidecar with two FHIR servers that use the same ids: one with no name, and `lab`."""

import copy
import itertools
from urllib.parse import urlsplit

from support.product import ANY_PORT


def with_same_ids(*servers):
    for server in servers:
        server.store._ids = itertools.count(1)


def naming(base, name="lab", **own):
    """The settings that add a server."""
    return {"named": {name: {"upstream": base, "listen": ANY_PORT} | own}}


def at(proxy, name="lab"):
    """The same proxy, whose FHIR requests go to the listener of a named server."""
    found = copy.copy(proxy)
    found.origin = proxy.sidecar.taps[f"fhir:{name}"].url
    found.base = found.origin + urlsplit(proxy.sidecar.config.settings.server_urls[name][0]).path
    return found
