"""The environment in which an agent's traffic passes Readback."""

import contextlib
import ipaddress
import re
import ssl
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import urlsplit

import certifi

from readback_proxy.config.loading import PREFIX, SETTINGS
from readback_proxy.config.settings import Address, Settings
from readback_proxy.taps.mitm import authority
from readback_rules.fhir.addresses import Base, split_origin

CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "AWS_CA_BUNDLE",
                "GIT_SSL_CAINFO", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "HTTPLIB2_CA_CERTS", "DENO_CERT")  # fmt: skip
_PROVIDERS = {"OPENAI_BASE_URL": "https://api.openai.com", "ANTHROPIC_BASE_URL": "https://api.anthropic.com"}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----.+?-----END CERTIFICATE-----", re.DOTALL)


def for_agent(
    inherited: Mapping[str, str], settings: Settings, fhir: Address, taps: Mapping[str, Address], scratch: Path
) -> dict[str, str]:
    """`scratch` is a folder that lasts as long as the agent."""
    environment = {name: value for name, value in inherited.items() if not _is_setting(name)}
    environment |= _urls(inherited, settings, fhir, taps)
    entries = re.split(r"[,\s]+", f"{inherited.get('no_proxy', '')},{inherited.get('NO_PROXY', '')}")
    listeners = [address.local for address in (fhir, *(taps[tap] for tap in ("model", "mcp") if tap in taps))]
    if proxy := taps.get("intercept"):
        (bundle := scratch / "ca-bundle.pem").write_bytes(_bundle(inherited, settings))
        environment |= dict.fromkeys(CA_VARIABLES, str(bundle)) | {"NODE_USE_ENV_PROXY": "1"}
        environment |= _in_both_cases(proxy.local.url, "http_proxy", "https_proxy", "all_proxy")
        direct = _direct(entries, settings, listeners)
    else:  # the user's own proxy cannot reach a listener
        direct = ["*"] if "*" in entries else [*entries, *(listener.host for listener in listeners)]
    return environment | _in_both_cases(",".join(dict.fromkeys(filter(None, direct))), "no_proxy")


def _is_setting(name: str) -> bool:
    """Each is a secret, or says where secrets or the ledger are, or is of no use to an agent."""
    return name.startswith(PREFIX) and name.removeprefix(PREFIX).lower() in (*SETTINGS, "config")


def _in_both_cases(value: str, *names: str) -> dict[str, str]:
    return {spelling: value for name in names for spelling in (name, name.upper())}


def _urls(
    inherited: Mapping[str, str], settings: Settings, fhir: Address, taps: Mapping[str, Address]
) -> dict[str, str]:
    urls = {"FHIR_BASE_URL": fhir.local.url + Base(settings.upstream).path, "READBACK_PROXY": fhir.local.url}
    if model := taps.get("model"):  # OpenAI's clients take a base with the version in it, and Anthropic's one without
        path = split_origin(settings.model_upstream)[1].rstrip("/")
        paths = {"OPENAI_BASE_URL": path or "/v1", "ANTHROPIC_BASE_URL": path.removesuffix("/v1")}
        urls |= {name: model.local.url + paths[name] for name in _served_by(settings.model_upstream, inherited)}
    if mcp := taps.get("mcp"):
        urls["MCP_URL"] = mcp.local.url + split_origin(settings.mcp_upstream)[1]
    return urls


def _served_by(upstream: str, inherited: Mapping[str, str]) -> list[str]:
    """The variables to point at the tap. If the upstream is one provider's, the other's key must not go there."""
    hosts = {name: (_host(usual), _host(inherited.get(name, ""))) for name, usual in _PROVIDERS.items()}
    return [name for name, its in hosts.items() if _host(upstream) in its] or list(_PROVIDERS)


def _host(url: str) -> str:
    return split_origin(url)[0].partition("://")[2].lower().removesuffix(":443")


def _direct(entries: Iterable[str], settings: Settings, listeners: list[Address]) -> list[str]:
    """NO_PROXY wins over the proxy variables, so nothing stays in it that could match a configured host."""
    urls = (settings.upstream, *settings.upstream_aliases, settings.model_upstream, settings.mcp_upstream)
    hosts = [(urlsplit(url).hostname or "").rstrip(".") for url in urls if url]
    if any(Address(host, 0).local.is_loopback for host in hosts):
        hosts += _LOOPBACK  # each of which is a way to that server
    kept = [entry for entry in (*entries, *_LOOPBACK) if not any(_may_match(entry, host) for host in hosts)]
    # A client that knows no ports here sends these to the interceptor, which passes them on. httpx fails on IPv6 ones.
    return kept + [f"{host}:{port}" for host, port in listeners if ":" not in host and host not in kept]


def _may_match(entry: str, host: str) -> bool:
    """In the loosest reading that any client has: as a network, or as a suffix with no regard to dots or ports."""
    name = re.sub(r"^\w+://", "", entry.lower())
    if name.count(":") == 1 or "]:" in name:
        name = name.rpartition(":")[0]
    name = name.strip("[]")
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host) in ipaddress.ip_network(name, strict=False)
    return re.search(".*".join(map(re.escape, name.strip(".").removeprefix("*.").split("*"))) + "$", host) is not None


def _bundle(inherited: Mapping[str, str], settings: Settings) -> bytes:
    """Most of the variables replace a client's roots, and the hosts that pass unread must still verify."""
    system = ssl.get_default_verify_paths().openssl_cafile
    found = _CERTIFICATE.findall((authority.folder_of(settings) / authority.CERTIFICATE).read_bytes())
    for path in dict.fromkeys(filter(None, (*map(inherited.get, CA_VARIABLES), system, certifi.where()))):
        with contextlib.suppress(OSError):
            found += _CERTIFICATE.findall(Path(path).read_bytes())
    return b"\n".join(dict.fromkeys(found)) + b"\n"
