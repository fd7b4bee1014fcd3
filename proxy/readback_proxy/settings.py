"""Every setting. Each is a flag, a `READBACK_*` variable and a key in the YAML file; `loading.py` merges them."""

import ipaddress
import re
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from readback_proxy.errors import Problem
from readback_rules.events import Severity
from readback_rules.findings.severities import check_keys

AGENT_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9 ._:/@+-]{0,63}")


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, key: str, value: str) -> "Address":
        host, _, port = value.rpartition(":")
        if not host or "/" in host or not (port.isascii() and port.isdigit()) or int(port) > 65535:
            raise Problem(f"{key}: {value!r} is not HOST:PORT; write it as in 127.0.0.1:8080")
        return cls(host.strip("[]"), int(port))

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host.lower() == "localhost"

    @property
    def url(self) -> str:
        return f"http://[{self.host}]:{self.port}" if ":" in self.host else f"http://{self.host}:{self.port}"


def _about(form: str, description: str, **limits: Any) -> Meta:
    return Meta(title=form, description=description, **limits)


class Settings(Struct, kw_only=True, frozen=True):
    upstream: Annotated[str, _about("URL", "The FHIR server's base. Paths are kept.")] = ""
    listen: Annotated[str, _about("HOST:PORT", "Where the agent connects.")] = "127.0.0.1:8080"
    admin_listen: Annotated[str, _about("HOST:PORT", "Where metrics, probes and the API are.")] = "127.0.0.1:9464"
    data_dir: Annotated[Path, _about("DIR", "The ledger's home, on a local disk.")] = Path("readback-data")
    mode: Annotated[Literal["observe"], _about("MODE", "Observe answers first and changes no outcome.")] = "observe"
    settle: Annotated[float, _about("SECONDS", "How long a write may take to show in the record.", ge=0, le=3600)] = 30
    agent: Annotated[str, _about("NAME", "The agent's name, for requests that give none.")] = ""
    agent_version: Annotated[str, _about("NAME", "The agent's version, for requests that give none.")] = ""

    admin_token: Annotated[str, _about("TOKEN", "The API's bearer token. Needed beyond loopback.")] = ""
    admin_token_file: Annotated[Path | None, _about("FILE", "A file that holds that token.")] = None

    upstream_ca: Annotated[Path | None, _about("FILE", "PEM certificates to trust instead of the system's.")] = None
    upstream_cert: Annotated[Path | None, _about("FILE", "A PEM client certificate for the server.")] = None
    upstream_key: Annotated[Path | None, _about("FILE", "Its private key, if not in the same file.")] = None
    upstream_aliases: Annotated[tuple[str, ...], _about("URL,...", "Other bases that the server calls itself by.")] = ()

    connect_timeout: Annotated[float, _about("SECONDS", "How long connecting may take.", gt=0, le=3600)] = 10
    upstream_timeout: Annotated[float, _about("SECONDS", "How long the server may stay silent.", gt=0, le=86400)] = 120
    read_timeout: Annotated[float, _about("SECONDS", "How long a follow-up read may take.", gt=0, le=3600)] = 10
    read_rate: Annotated[float, _about("NUMBER", "Most follow-up reads a second; 0 is no limit.", ge=0, le=1e6)] = 0
    ledger_timeout: Annotated[float, _about("SECONDS", "How long a write waits for the disk.", gt=0, le=3600)] = 2
    drain_timeout: Annotated[float, _about("SECONDS", "How long stopping waits for checks.", ge=0, le=86400)] = 40
    max_body_mib: Annotated[int, _about("NUMBER", "The largest request body, in MiB.", ge=1, le=128)] = 64

    read_only_operations: Annotated[tuple[str, ...], _about("NAME,...", "More operations that write nothing.")] = ()
    severities: Annotated[dict[str, Severity], _about("KEY=SEVERITY,...", "By kind, kind:Type or *:Type.")] = {}
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _about("LEVEL", "The least to log.")] = "info"

    def check_for_upstream(self) -> None:
        """Raise `Problem` unless the settings say how to reach a server."""
        if not self.upstream:
            raise Problem("upstream: not set; give the FHIR base, as in --upstream https://fhir.example.org/r4")
        _check_base("upstream", self.upstream)
        for alias in self.upstream_aliases:
            _check_base("upstream_aliases", alias)
        if self.upstream_key and not self.upstream_cert:
            raise Problem("upstream_key: it needs its certificate; set upstream_cert too")
        if (self.upstream_ca or self.upstream_cert) and not self.upstream.lower().startswith("https:"):
            raise Problem("upstream: certificates are set, but the URL is not https; change it to https://")

    def check_for_serving(self) -> None:
        self.check_for_upstream()
        listen, admin = Address.parse("listen", self.listen), Address.parse("admin_listen", self.admin_listen)
        if listen == admin and listen.port:
            raise Problem("admin_listen: it is the same as listen; give it a port of its own")
        upstream = urlsplit(self.upstream)
        here = {"localhost", "127.0.0.1", "0.0.0.0"}
        if upstream.port == listen.port and (
            upstream.hostname == listen.host or {upstream.hostname, listen.host} <= here
        ):
            raise Problem("listen: the upstream is at this very address; choose another, as in --listen 127.0.0.1:8090")
        if not admin.is_loopback and not self.token():
            raise Problem("admin_listen: beyond loopback the API needs a token; set admin_token_file or admin_token")
        for key in ("agent", "agent_version"):
            if getattr(self, key) and not AGENT_NAME.fullmatch(getattr(self, key)):
                raise Problem(f"{key}: it becomes a metric label; use up to 64 letters, digits, spaces and ._:/@+-")
        if problem := check_keys(self.severities):
            raise Problem(f"severities: {problem}")

    def token(self) -> str:
        if self.admin_token_file is None:
            return self.admin_token
        if self.admin_token:
            raise Problem("admin_token: admin_token_file is set too; keep one of them")
        return read_token("admin_token_file", self.admin_token_file)


def read_token(key: str, path: Path) -> str:
    token = read_text(key, path).strip().rstrip("\x1a").strip()
    if not token or not token.isprintable():
        raise Problem(f"{key}: {path} must hold the token alone, on one line")
    return token


def read_text(key: str, path: Path) -> str:
    """A file as editors save it: UTF-8 or UTF-16, with or without a byte order mark, or Windows-1252."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise Problem(f"{key}: cannot read {path} ({error.strerror}); check the path and its permissions") from error
    try:
        return raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="replace")


def _check_base(key: str, url: str) -> None:
    try:
        parts = urlsplit(url)
        is_url = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_url = False
    if "@" in url.partition("://")[2].partition("/")[0]:
        raise Problem(f"{key}: the URL holds a user name; take it out, and let the agent send its own credential")
    if "?" in url or "#" in url:
        raise Problem(f"{key}: a FHIR base has no query or fragment; cut the URL at the ? or #")
    if not is_url or not url.isascii() or " " in url:
        raise Problem(f"{key}: {url!r} is not an http(s) URL; write it as in https://fhir.example.org/r4")
    if parts.path.rstrip("/").endswith("/metadata"):
        raise Problem(f"{key}: this is the server's capability statement; take /metadata off the end")
