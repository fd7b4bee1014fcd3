"""The environment variables that send an agent's traffic through Readback."""

import contextlib
import ipaddress
import re
import ssl
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import urlsplit

import certifi

from readback_proxy.cli import model_variables
from readback_proxy.config.loading import PREFIX, SETTINGS
from readback_proxy.config.settings import Address, Settings, label
from readback_proxy.taps.mitm import authority
from readback_rules.fhir.addresses import Base, split_origin

CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "AWS_CA_BUNDLE",
                "GIT_SSL_CAINFO", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "HTTPLIB2_CA_CERTS", "DENO_CERT")  # fmt: skip
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----.+?-----END CERTIFICATE-----", re.DOTALL)


def for_agent(
    inherited: Mapping[str, str], settings: Settings, fhir: Address, taps: Mapping[str, Address], scratch: Path
) -> dict[str, str]:
    """`scratch` is a folder for the agent's CA bundle. It must exist for as long as the agent runs."""
    environment = {name: value for name, value in inherited.items() if not _is_setting(name)}
    environment |= _urls(inherited, settings, fhir, taps) | (_for_otlp(taps["otlp"]) if "otlp" in taps else {})
    entries = re.split(r"[,\s]+", f"{inherited.get('no_proxy', '')},{inherited.get('NO_PROXY', '')}")
    listeners = [fhir.local, *(address.local for tap, address in taps.items() if tap not in ("intercept", "cds"))]
    if proxy := taps.get("intercept"):
        bundle = scratch / "ca-bundle.pem"
        bundle.write_bytes(_ca_bundle(inherited, settings))
        environment |= dict.fromkeys(CA_VARIABLES, str(bundle)) | {"NODE_USE_ENV_PROXY": "1"}
        environment |= _in_both_cases(proxy.local.url, "http_proxy", "https_proxy", "all_proxy")
        direct = _no_proxy_entries(entries, settings, listeners)
    else:  # A proxy of the user's own could not reach Readback's listeners, so they must bypass it.
        direct = ["*"] if "*" in entries else [*entries, *(listener.host for listener in listeners)]
    return environment | _in_both_cases(",".join(dict.fromkeys(filter(None, direct))), "no_proxy")


def for_rerun(inherited: Mapping[str, str], settings: Settings, overlays: Address) -> dict[str, str]:
    """Each run gets its copy in place of the chosen server's URL. No other server's variable may lead to a real one."""
    environment = for_agent(inherited, settings, overlays, {}, Path())
    if settings.server or len(settings.each("upstream")) > 1:
        environment |= {name: overlays.local.url for name in environment if name.startswith("FHIR_BASE_URL_")}
    if settings.server:
        environment[f"FHIR_BASE_URL_{settings.server.upper()}"] = Base(settings.upstream).url
    return environment


def _is_setting(name: str) -> bool:
    """The agent gets none of Readback's settings, since some are secrets or say where secrets and the ledger are."""
    return name.startswith(PREFIX) and name.removeprefix(PREFIX).lower() in (*SETTINGS, "config")


def _for_otlp(receiver: Address) -> dict[str, str]:
    """Content capture is left to the user, since the agent may also export to a place that is not for it."""
    urls = {f"OTEL_EXPORTER_OTLP_{name.upper()}_": f"{receiver.local.url}/v1/{name}" for name in ("traces", "logs")}
    variables = {f"{prefix}ENDPOINT": url for prefix, url in urls.items()}
    return variables | {f"{prefix}PROTOCOL": "http/protobuf" for prefix in urls}


def _in_both_cases(value: str, *names: str) -> dict[str, str]:
    return {spelling: value for name in names for spelling in (name, name.upper())}


def _urls(
    inherited: Mapping[str, str], settings: Settings, fhir: Address, taps: Mapping[str, Address]
) -> dict[str, str]:
    urls = {"READBACK_PROXY": fhir.local.url}
    each = {one.server: Base(one.upstream).url for one in settings.each("upstream").values()}
    given = Base(inherited.get("FHIR_BASE_URL", "")).url
    if meant := [its[0] for its in settings.server_urls.values() if given in its]:  # It may be an alias.
        inherited = {**inherited, "FHIR_BASE_URL": meant[0]}
    urls |= _by_name("FHIR_BASE_URL", each, {name: taps.get(label("fhir", name), fhir) for name in each}, inherited)
    models = _tapped("model", settings, taps)
    for variable, name in model_variables.chosen(models, inherited).items():
        keeps_signature = "intercept" in taps and not settings.each("model_upstream")[name].model_aws_region
        urls[variable] = model_variables.url(variable, models[name], taps[label("model", name)], keeps_signature)
    for tap in ("model", "mcp"):
        each = _tapped(tap, settings, taps)
        urls |= _by_name(f"{tap.upper()}_URL", each, {name: taps[label(tap, name)] for name in each}, inherited)
    return urls


def _by_name(
    variable: str, upstreams: Mapping[str, str], listeners: Mapping[str, Address], inherited: Mapping[str, str]
) -> dict[str, str]:
    """Give each named upstream a variable. The plain one keeps to the upstream that it led to, as its key does."""
    urls = {name: listeners[name].local.url + split_origin(url)[1] for name, url in upstreams.items()}
    led_to = [name for name, url in upstreams.items() if Base(url).url == Base(inherited.get(variable, "")).url]
    plain = [*led_to, *(name for name in urls if not name or len(urls) == 1)]
    named = {f"{variable}_{name.upper()}": url for name, url in urls.items() if name}
    return named | ({variable: urls[plain[0]]} if plain else {})


def _tapped(tap: str, settings: Settings, taps: Mapping[str, Address]) -> dict[str, str]:
    """Return the URL of each upstream that has a listener, by its name."""
    each = settings.each(key := f"{tap}_upstream").items()
    return {name: getattr(one, key) for name, one in each if label(tap, name) in taps}


def _no_proxy_entries(entries: Iterable[str], settings: Settings, listeners: list[Address]) -> list[str]:
    """NO_PROXY overrides the proxy variables, so drop each entry that could let a watched host bypass Readback."""
    urls = [url for its in settings.server_urls.values() for url in its]
    urls += [getattr(one, kind) for kind in ("model_upstream", "mcp_upstream") for one in settings.each(kind).values()]
    hosts = [(urlsplit(url).hostname or "").rstrip(".") for url in urls if url]
    if any(Address(host, 0).local.is_loopback for host in hosts):
        hosts += _LOOPBACK  # The agent could reach that server by any of these names.
    kept = [entry for entry in (*entries, *_LOOPBACK) if not any(_may_match(entry, host) for host in hosts)]
    # A client that ignores ports in NO_PROXY reaches the listeners through the interceptor. httpx fails on IPv6 ones.
    return kept + [f"{host}:{port}" for host, port in listeners if ":" not in host and host not in kept]


def _may_match(entry: str, host: str) -> bool:
    """Match as loosely as any client does: as a network, or as a suffix with no regard to dots or ports."""
    name = re.sub(r"^\w+://", "", entry.lower())
    if name.count(":") == 1 or "]:" in name:
        name = name.rpartition(":")[0]
    name = name.strip("[]")
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host) in ipaddress.ip_network(name, strict=False)
    return re.search(".*".join(map(re.escape, name.strip(".").removeprefix("*.").split("*"))) + "$", host) is not None


def _ca_bundle(inherited: Mapping[str, str], settings: Settings) -> bytes:
    """Join Readback's CA with the usual ones, which clients still need for the hosts that are not intercepted."""
    system = ssl.get_default_verify_paths().openssl_cafile
    found = _CERTIFICATE.findall((authority.folder_of(settings) / authority.CERTIFICATE).read_bytes())
    for path in dict.fromkeys(filter(None, (*map(inherited.get, CA_VARIABLES), system, certifi.where()))):
        with contextlib.suppress(OSError):
            found += _CERTIFICATE.findall(Path(path).read_bytes())
    return b"\n".join(dict.fromkeys(found)) + b"\n"
