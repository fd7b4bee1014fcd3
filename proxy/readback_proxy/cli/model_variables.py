"""The variables from which the providers' SDKs take their base URL."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

from readback_proxy.config.settings import Address
from readback_rules.fhir.addresses import split_origin


def _with_version(path: str) -> str:
    return path or "/v1"


def _without_version(path: str) -> str:
    return re.sub(r"/v1(?:alpha|beta)?\d*$", "", path)


class Sdk(NamedTuple):
    host: str  # a regular expression for its provider's own
    base: Callable[[str], str] = _without_version  # the path that it expects, given the upstream's


_VERTEX = r"(?:[\w-]+-)?aiplatform\.(?:\w+\.rep\.)?googleapis\.com"
_BEDROCK = r"(?:vpce-[\w-]+\.)?bedrock-runtime(?:-fips)?\.[\w-]+\.(?:vpce\.)?amazonaws\.com"
SDKS = {
    "OPENAI_BASE_URL": Sdk(r"api\.openai\.com", _with_version),
    "ANTHROPIC_BASE_URL": Sdk(r"api\.anthropic\.com"),
    "GOOGLE_GEMINI_BASE_URL": Sdk(r"generativelanguage\.googleapis\.com"),
    "GOOGLE_VERTEX_BASE_URL": Sdk(_VERTEX),
    "ANTHROPIC_VERTEX_BASE_URL": Sdk(_VERTEX, _with_version),
    "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": Sdk(_BEDROCK),
    "ANTHROPIC_BEDROCK_BASE_URL": Sdk(_BEDROCK),
    "OLLAMA_HOST": Sdk(r"ollama\.com|.+:11434", lambda path: _without_version(path).removesuffix("/api")),
}
_OF_GATEWAYS = ["OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"]  # the APIs that gateways, and Ollama too, serve


def chosen(upstreams: Mapping[str, str], inherited: Mapping[str, str]) -> dict[str, str]:
    """The name of the upstream to point each variable at. One provider's key must not be sent to another."""
    if len(upstreams) == 1:
        [(name, upstream)] = upstreams.items()
        return dict.fromkeys(_of_only_upstream(upstream, inherited), name)
    found = {}
    for variable, sdk in SDKS.items():
        given = inherited.get(variable)
        names = [
            name
            for name, upstream in upstreams.items()
            if (_base(given, sdk) == _base(upstream, sdk) if given else re.fullmatch(sdk.host, _host(upstream)))
        ]
        if len(names) == 1:  # of two regions, nothing says which the agent means
            found[variable] = names[0]
    return found


def _of_only_upstream(upstream: str, inherited: Mapping[str, str]) -> list[str]:
    host, parts = _host(upstream), urlsplit(upstream)
    own = [one for one, sdk in SDKS.items() if re.fullmatch(sdk.host, host) or _host(inherited.get(one, "")) == host]
    is_compatible = own == ["OLLAMA_HOST"] or re.search("/open(?:ai|api)", parts.path)
    if own and (not is_compatible or set(own) & set(_OF_GATEWAYS)):
        return own
    # A server on this machine may stand in for any provider, unless the user has sent that one elsewhere.
    if Address(parts.hostname or "", 0).is_loopback and not (own or parts.path.strip("/")):
        return [one for one in SDKS if one in _OF_GATEWAYS or not inherited.get(one)]
    return _OF_GATEWAYS + [one for one in own if one == "OLLAMA_HOST"]


def _base(url: str, sdk: Sdk) -> tuple[str, str]:
    return _host(url), sdk.base(split_origin(url)[1].rstrip("/") if "://" in url else "")


def url(name: str, upstream: str, tap: Address, keeps_signature: bool) -> str:
    """With `keeps_signature`, Bedrock's clients sign for the upstream itself, and reach the tap by interception."""
    origin, path = split_origin(upstream)
    return (origin if keeps_signature and "BEDROCK" in name else tap.local.url) + SDKS[name].base(path.rstrip("/"))


def _host(url: str) -> str:
    return (split_origin(url)[0].partition("://")[2] or url).lower().removesuffix(":443")  # Ollama's needs no scheme
