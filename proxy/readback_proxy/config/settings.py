"""Every setting. Each is a flag, a `READBACK_*` variable and a key in the YAML file; `loading.py` merges them."""

import ipaddress
import re
import socket
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_token
from readback_proxy.ledger.storage.database import Home, Postgres
from readback_rules.conversation.tools import Tools
from readback_rules.events import Mode, Severity
from readback_rules.fhir.types import RESOURCE_TYPES
from readback_rules.findings import whereabouts
from readback_rules.findings.severities import check_keys
from readback_rules.risks import scales

AGENT_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9 ._:/@+-]{0,63}")
_MODEL_EXAMPLE = "https://llm.example.org/v1"
_WAYS = {
    "oauth_client_id": ("oauth_private_key_file", "oauth_client_secret_file"),
    "aws_region": ("aws_keys_file", "aws_default_chain"),
}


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
    def local(self) -> "Address":
        """Where a process on this machine reaches a listener that is bound here."""
        return Address({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host.lower()), self.port)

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
    mode: Annotated[Mode, _about("MODE", "observe, enforce or passthrough.")] = "observe"
    settle: Annotated[
        float | None, _about("SECONDS", "How long a write may take to show: 30, or as learnt.", ge=0, le=3600)
    ] = None
    hold: Annotated[float, _about("SECONDS", "How long enforce may hold an answer.", gt=0, le=3600)] = 3
    later_looks: Annotated[
        tuple[Annotated[float, Meta(gt=0, le=7 * 86400)], ...],
        _about("SECONDS,...", "When to look again at what went wrong, or `none`."),
    ] = (300, 3600)
    agent: Annotated[str, _about("NAME", "The agent's name, for requests that give none.")] = ""
    agent_version: Annotated[str, _about("NAME", "The agent's version, for requests that give none.")] = ""
    agents: Annotated[tuple[str, ...], _about("NAME,...", "More names that may be labels; the rest are `other`.")] = ()
    agent_versions: Annotated[tuple[str, ...], _about("NAME,...", "More such versions, beside those like 1.2.3.")] = ()

    model_upstream: Annotated[str, _about("URL", "The model's API, for the model tap. Paths are kept.")] = ""
    model_listen: Annotated[str, _about("HOST:PORT", "Where the agent reaches it.")] = "127.0.0.1:8081"
    mcp_upstream: Annotated[str, _about("URL", "An MCP server, for the MCP tap. Paths are kept.")] = ""
    mcp_listen: Annotated[str, _about("HOST:PORT", "Where the agent reaches it.")] = "127.0.0.1:8082"
    tap_ca: Annotated[Path | None, _about("FILE", "PEM certificates to trust for the taps and claims_url.")] = None
    tap_timeout: Annotated[float, _about("SECONDS", "How long either may stay silent.", gt=0, le=86400)] = 600
    intercept_listen: Annotated[str, _about("HOST:PORT", "An HTTPS proxy, for an agent whose URLs are fixed.")] = ""
    intercept_allow: Annotated[tuple[str, ...], _about("HOST,...", "Other hosts that it may reach, unread.")] = ()
    intercept_dir: Annotated[Path | None, _about("DIR", "Where its CA is kept: `ca` in data_dir.")] = None

    run_idle: Annotated[float, _about("SECONDS", "After how much silence a run has ended.", gt=0, le=86400)] = 120
    write_tools: Annotated[tuple[str, ...], _about("NAME[:Type],...", "More tools that write to the record.")] = ()
    note_tools: Annotated[tuple[str, ...], _about("NAME,...", "More tools that save a note.")] = ()
    ignored_tools: Annotated[tuple[str, ...], _about("NAME,...", "Tools that do neither, whatever they seem.")] = ()
    synonyms_file: Annotated[Path | None, _about("FILE", "Local names of drugs and tests.")] = None
    keep_conversations: Annotated[bool, _about("true", "Keep every message in the ledger.")] = False
    claims_url: Annotated[str, _about("URL", "An OpenAI-compatible base, whose model extracts claims.")] = ""
    claims_model: Annotated[str, _about("NAME", "That model.")] = ""
    claims_key_file: Annotated[Path | None, _about("FILE", "Its API key. It may rotate.")] = None

    shadow_upstream: Annotated[str, _about("URL", "A second FHIR base, to which traffic is mirrored.")] = ""
    shadow_token_file: Annotated[Path | None, _about("FILE", "A bearer token for it. It may rotate.")] = None
    shadow_ca: Annotated[Path | None, _about("FILE", "PEM certificates to trust for it.")] = None
    shadow_sample: Annotated[float, _about("RATIO", "The share of patients that are mirrored.", ge=0, le=1)] = 1
    shadow_reads: Annotated[bool, _about("false", "Mirror reads as well as writes.")] = True
    shadow_ignore: Annotated[tuple[str, ...], _about("[Type.]PATH,...", "Elements that may differ there.")] = ()
    replay_decisions: Annotated[int, _about("NUMBER", "How often a sampled turn is asked again.", ge=0, le=100)] = 0
    replay_sample: Annotated[float, _about("RATIO", "The share of turns that are sampled.", ge=0, le=1)] = 0.05
    replay_concurrency: Annotated[int, _about("NUMBER", "Most replays in flight.", ge=1, le=100)] = 2
    replay_tokens_per_hour: Annotated[int, _about("NUMBER", "What replays may cost.", ge=1, le=10**12)] = 1_000_000
    replay_key_file: Annotated[Path | None, _about("FILE", "An API key for them, in place of the agent's.")] = None
    risk_scale: Annotated[
        tuple[str, ...], _about("[AGENT=]SCALE,...", "How RiskAssessments give probabilities: percent or fraction.")
    ] = ()

    redis: Annotated[str, _about("URL", "The Redis through which a fleet's sidecars reach its hubs.")] = ""
    redis_password_file: Annotated[Path | None, _about("FILE", "The password of its user. It may rotate.")] = None
    redis_sentinel_password_file: Annotated[Path | None, _about("FILE", "That of its Sentinels.")] = None
    redis_ca: Annotated[Path | None, _about("FILE", "PEM certificates to trust for it.")] = None
    redis_cert: Annotated[Path | None, _about("FILE", "A PEM client certificate for it.")] = None
    redis_key: Annotated[Path | None, _about("FILE", "Its private key, if not in the same file.")] = None
    fleet: Annotated[str, _about("NAME", "The fleet's name, with which its Redis keys begin.")] = "readback"
    fleet_key_file: Annotated[Path | None, _about("FILE", "Keys for what passes Redis; the first encrypts.")] = None
    database: Annotated[str, _about("URL", "For hubs: the PostgreSQL that holds the fleet's ledger.")] = ""
    database_password_file: Annotated[Path | None, _about("FILE", "Its password. It may rotate.")] = None
    silence: Annotated[float, _about("SECONDS", "For hubs: after how long a sidecar is silent.", ge=1, le=3600)] = 30

    admin_token: Annotated[str, _about("TOKEN", "An API token that may do everything. With none, one is made.")] = ""
    admin_token_file: Annotated[Path | None, _about("FILE", "A file that holds that token.")] = None
    tokens_file: Annotated[Path | None, _about("FILE", "Named API tokens, with their roles.")] = None
    console_url: Annotated[str, _about("URL", "Where people reach the console, for links. It may hold {hostname}.")] = (
        ""
    )
    ehr_url: Annotated[str, _about("URL", "A template for links into the EHR, with {record_number} and others.")] = ""
    locate_patients: Annotated[bool, _about("false", "Read the name and ward for a critical finding.")] = True
    sign_on_header: Annotated[str, _about("NAME", "The header in which a sign-on proxy names the user.")] = ""
    sign_on_groups_header: Annotated[str, _about("NAME", "The one in which it lists their groups.")] = ""
    sign_on_proxies: Annotated[tuple[str, ...], _about("NETWORK,...", "From where those headers are believed.")] = ()
    sign_on_secret_file: Annotated[Path | None, _about("FILE", "What it sends in X-Readback-Sign-On.")] = None
    sign_on_viewers: Annotated[tuple[str, ...], _about("NAME,...", "Users and group:NAME that may view, or *.")] = ()
    sign_on_reviewers: Annotated[tuple[str, ...], _about("NAME,...", "Those that may also act on findings.")] = ()
    encryption_key_file: Annotated[Path | None, _about("FILE", "Keys for the ledger; the first encrypts.")] = None
    retention_days: Annotated[float | None, _about("DAYS", "How long events are kept.", ge=1, le=36500)] = None

    read_token_file: Annotated[Path | None, _about("FILE", "A bearer token for follow-up reads. It may rotate.")] = None
    oauth_client_id: Annotated[str, _about("ID", "The client under which Readback signs in to read.")] = ""
    oauth_private_key_file: Annotated[Path | None, _about("FILE", "Its PEM or JWK key (SMART Backend Services).")] = (
        None
    )
    oauth_key_id: Annotated[str, _about("ID", "That key's `kid`, as it is registered.")] = ""
    oauth_client_secret_file: Annotated[Path | None, _about("FILE", "Or its secret (client credentials).")] = None
    oauth_token_url: Annotated[str, _about("URL", "The token endpoint, if the server does not publish it.")] = ""
    oauth_scope: Annotated[str, _about("SCOPES", "What to ask for; with a key, system/*.read.")] = ""
    oauth_audience: Annotated[str, _about("NAME", "An `audience` to ask for, where one is needed.")] = ""
    aws_region: Annotated[str, _about("REGION", "Sign every request to the base with AWS SigV4.")] = ""
    aws_service: Annotated[str, _about("NAME", "The service to sign for.")] = "healthlake"
    aws_keys_file: Annotated[Path | None, _about("FILE", "Keys, as in an AWS credentials file.")] = None
    aws_default_chain: Annotated[bool, _about("true", "Or take them from wherever AWS's SDKs do.")] = False

    upstream_ca: Annotated[Path | None, _about("FILE", "PEM certificates to trust instead of the system's.")] = None
    upstream_cert: Annotated[Path | None, _about("FILE", "A PEM client certificate for the server.")] = None
    upstream_key: Annotated[Path | None, _about("FILE", "Its private key, if not in the same file.")] = None
    upstream_aliases: Annotated[tuple[str, ...], _about("URL,...", "Other bases that the server calls itself by.")] = ()

    connect_timeout: Annotated[float, _about("SECONDS", "How long connecting may take.", gt=0, le=3600)] = 10
    upstream_timeout: Annotated[float, _about("SECONDS", "How long the server may stay silent.", gt=0, le=86400)] = 120
    read_timeout: Annotated[float, _about("SECONDS", "How long a follow-up read may take.", gt=0, le=3600)] = 10
    job_timeout: Annotated[float, _about("SECONDS", "How long a 202's job keeps its write pending.", ge=0, le=3600)] = (
        60
    )
    read_rate: Annotated[float, _about("NUMBER", "Most follow-up reads a second; 0 is no limit.", ge=0, le=1e6)] = 0
    ledger_timeout: Annotated[float, _about("SECONDS", "How long a write waits for the disk.", gt=0, le=3600)] = 2
    drain_timeout: Annotated[
        float | None, _about("SECONDS", "How long stopping waits for checks: 10 more than settle.", ge=0, le=86400)
    ] = None
    max_body_mib: Annotated[int, _about("NUMBER", "The largest request body, in MiB.", ge=1, le=128)] = 64

    read_only_operations: Annotated[tuple[str, ...], _about("NAME,...", "More operations that write nothing.")] = ()
    severities: Annotated[dict[str, Severity], _about("KEY=SEVERITY,...", "By kind, kind:Type or *:Type.")] = {}
    suppressions_file: Annotated[Path | None, _about("FILE", "Known quirks that raise no alert.")] = None
    high_alert_drugs: Annotated[
        tuple[str, ...], _about("NAME,...", "Names or codes that rank first; -NAME takes one out.")
    ] = ("default",)
    rules: Annotated[tuple[str, ...], _about("PACK,...", "Shipped packs of rules, PACK/RULE, files, or `none`.")] = (
        "default",
    )
    quiet_until: Annotated[str, _about("DATE", "To the end of this day, alerts page nobody.")] = ""

    webhook_url: Annotated[str, _about("URL", "Where to post findings, with no patient data.")] = ""
    webhook_secret_file: Annotated[Path | None, _about("FILE", "The secret that signs them.")] = None
    audit_url: Annotated[str, _about("URL", "The FHIR base of a server for AuditEvents.")] = ""
    audit_token_file: Annotated[Path | None, _about("FILE", "A bearer token for it. It may rotate.")] = None
    audit_file: Annotated[Path | None, _about("FILE", "A file to add AuditEvents to, as NDJSON.")] = None
    jsonl_file: Annotated[Path | None, _about("FILE", "A file to add verdicts and findings to.")] = None
    csv_file: Annotated[Path | None, _about("FILE", "The same, as CSV.")] = None
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _about("LEVEL", "The least to log.")] = "info"

    @property
    def home(self) -> Home:
        """Where the ledger is."""
        if self.database_password_file and not self.database:
            raise Problem("database_password_file: it has no effect alone; set database too")
        return Postgres(self.database, self.database_password_file) if self.database else self.data_dir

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
        self._check_credential()

    def _check_credential(self) -> None:
        chosen = [key for key in ("read_token_file", "oauth_client_id", "aws_region") if getattr(self, key)]
        if len(chosen) > 1:
            raise Problem(f"{chosen[0]}: {chosen[1]} is set too, and Readback signs in one way; keep one of them")
        for lead, ways in _WAYS.items():
            prefix = lead.partition("_")[0]
            given = [
                key
                for key in self.__struct_fields__
                if key.startswith(prefix) and getattr(self, key) != getattr(Settings(), key)
            ]
            if given and not getattr(self, lead):
                raise Problem(f"{given[0]}: it has no effect alone; set {lead} too")
            if given and sum(way in given for way in ways) != 1:
                raise Problem(f"{lead}: it needs exactly one of {' and '.join(ways)}; set one")
        if self.oauth_token_url and (flaw := token_url_flaw(self.oauth_token_url)):
            raise Problem(f"oauth_token_url: {flaw}; write it as in https://auth.example.org/token")

    def check_for_serving(self) -> None:
        self.check_for_upstream()
        listen = Address.parse("listen", self.listen)
        self._check_listeners()
        self.check_for_claims()
        self.check_for_shadow()
        if self.database:
            raise Problem("database: it is for `readback hub`; a sidecar keeps its ledger in data_dir, and sets redis")
        if self.replay_decisions and not self.model_upstream:
            raise Problem("replay_decisions: it replays what the model tap sees; set model_upstream too")
        if self.replay_key_file and not self.replay_decisions:
            raise Problem("replay_key_file: it has no effect alone; set replay_decisions too")
        if self.aws_region and not listen.is_loopback:
            raise Problem("listen: whoever reaches it is signed for with Readback's AWS keys; keep it on loopback")
        self._check_shared()

    def check_for_hub(self) -> None:
        if not self.redis:
            raise Problem(
                "redis: not set; give the one that the sidecars ship to, as in --redis redis://127.0.0.1:6379"
            )
        if self.audit_url or self.audit_file:  # whose AuditEvents refer to it
            self.check_for_upstream()
        self.check_for_claims()
        self._check_shared()

    def _check_shared(self) -> None:
        self.risk_scales()
        self._check_console()
        Address.parse("admin_listen", self.admin_listen)
        of_fleet = (key for key in self.__struct_fields__ if key.startswith(("redis_", "fleet")))
        if not self.redis and (given := [key for key in of_fleet if getattr(self, key) != getattr(Settings(), key)]):
            raise Problem(f"{given[0]}: it has no effect alone; set redis too")
        if not re.fullmatch(r"[\w.:-]{1,64}", self.fleet, re.ASCII):
            raise Problem("fleet: it begins each Redis key; use up to 64 letters, digits and ._:-")
        labels = {"agent": [self.agent], "agent_version": [self.agent_version]}
        for key, names in (labels | {"agents": [*self.agents], "agent_versions": [*self.agent_versions]}).items():
            if any(name and not AGENT_NAME.fullmatch(name) for name in names):
                raise Problem(f"{key}: it becomes a metric label; use up to 64 letters, digits, spaces and ._:/@+-")
        if problem := check_keys(self.severities):
            raise Problem(f"severities: {problem}")

    def check_for_claims(self) -> None:
        if bool(self.claims_url) != bool(self.claims_model) or (self.claims_key_file and not self.claims_url):
            raise Problem("claims_url: a model extracts claims only with both claims_url and claims_model; set both")
        if self.claims_url:
            _check_base("claims_url", self.claims_url, _MODEL_EXAMPLE)
        for tool in self.write_tools:
            if ":" in tool and (named := tool.partition(":")[2]) not in RESOURCE_TYPES:
                raise Problem(f"write_tools: {named!r} is no FHIR resource type; write it as in rx:MedicationRequest")

    def check_for_shadow(self) -> None:
        if self.shadow_upstream:
            _check_base("shadow_upstream", self.shadow_upstream)
        elif given := next(
            (key for key in ("shadow_token_file", "shadow_ca", "shadow_ignore") if getattr(self, key)), None
        ):
            raise Problem(f"{given}: it has no effect alone; set shadow_upstream too")
        if wrong := next(
            (path for path in self.shadow_ignore if not re.fullmatch(r"\w+(\[\d*\])?(\.\w+(\[\d*\])?)*", path)), None
        ):
            raise Problem(f"shadow_ignore: {wrong!r} is no path; write it as in MedicationRequest.identifier")

    def console(self, admin: Address) -> str:
        return self.console_url.replace("{hostname}", socket.gethostname()).rstrip("/") or admin.local.url

    def _check_console(self) -> None:
        if self.console_url:
            _check_base(
                "console_url", url := self.console_url.replace("{hostname}", "pod"), "https://readback.example.org"
            )
            if "{" in url:
                raise Problem("console_url: the one placeholder is {hostname}; take the other out")
        if not self.locate_patients and re.search("{(record_number|encounter)}", self.ehr_url):
            raise Problem("ehr_url: it names what only locate_patients reads; turn that on, or use {patient}")
        if self.ehr_url and (flaw := whereabouts.flaw_in(self.ehr_url)):
            raise Problem(f"ehr_url: {flaw}; write it as in https://ehr.example.org/chart/{{record_number}}")
        given = [key for key in self.__struct_fields__ if key.startswith("sign_on_") and getattr(self, key)]
        if given and not self.sign_on_header:
            raise Problem(f"{given[0]}: it has no effect alone; set sign_on_header too")
        if given and not (self.sign_on_viewers or self.sign_on_reviewers):
            raise Problem("sign_on_header: nobody has a role; set sign_on_reviewers, or sign_on_viewers")
        for key in ("sign_on_header", "sign_on_groups_header"):
            if not re.fullmatch(r"[\w-]*", getattr(self, key), re.ASCII):
                raise Problem(f"{key}: this is no header's name; write it as in X-Forwarded-Email")
        for name in (*self.sign_on_viewers, *self.sign_on_reviewers):
            if name.startswith("group:") and not self.sign_on_groups_header:
                raise Problem(f"sign_on_groups_header: not set, so nobody is in {name}; set it")
            if "*" in name and name != "*":
                raise Problem(f"sign_on_viewers, sign_on_reviewers: {name!r} is no pattern; * stands only alone")
        try:
            networks = [ipaddress.ip_network(one, strict=False) for one in self.sign_on_proxies]
        except ValueError as error:
            raise Problem("sign_on_proxies: this is no address or network; write it as in 10.2.0.0/24") from error
        is_here = any(ipaddress.ip_address(host) in one for one in networks for host in ("127.0.0.1", "::1"))
        if given and not self.sign_on_secret_file and (is_here or not networks):
            fix = "set sign_on_secret_file, or sign_on_proxies without loopback"
            raise Problem(f"sign_on_header: the agent, or anyone, could send that header; {fix}")

    def risk_scales(self) -> dict[str, str]:
        try:
            return scales.parse(self.risk_scale)
        except ValueError as error:
            raise Problem(f"risk_scale: {error}") from error

    def tools(self) -> Tools:
        writing = {name: of_type for name, _, of_type in (tool.partition(":") for tool in self.write_tools)}
        return Tools(writing, frozenset(self.note_tools), frozenset(self.ignored_tools))

    def _check_listeners(self) -> None:
        upstreams = {"listen": self.upstream, "admin_listen": ""}
        for tap, example in (("model", _MODEL_EXAMPLE), ("mcp", "https://tools.example.org/mcp")):
            if url := getattr(self, f"{tap}_upstream"):
                _check_base(f"{tap}_upstream", url, example)
                upstreams[f"{tap}_listen"] = url
            elif getattr(self, f"{tap}_listen") != getattr(Settings(), f"{tap}_listen"):
                raise Problem(f"{tap}_listen: it has no effect alone; set {tap}_upstream too")
        upstreams |= {"intercept_listen": ""} if self.intercept_listen else {}
        taken: dict[Address, str] = {}
        here = {"localhost", "127.0.0.1", "0.0.0.0"}
        for key in upstreams:
            address = Address.parse(key, getattr(self, key))
            if address.port and (other := taken.setdefault(address, key)) != key:
                raise Problem(f"{key}: it is the same as {other}; give it a port of its own")
            for parts in map(urlsplit, upstreams.values()):
                if parts.port == address.port and (
                    parts.hostname == address.host or {parts.hostname, address.host} <= here
                ):
                    fix = f"choose another, as in --{key.replace('_', '-')} 127.0.0.1:8090"
                    raise Problem(f"{key}: the upstream is at this very address; {fix}")

    @property
    def has_tokens(self) -> bool:
        return bool(self.admin_token or self.admin_token_file or self.tokens_file)

    def token(self) -> str:
        if self.admin_token_file is None:
            return self.admin_token
        if self.admin_token:
            raise Problem("admin_token: admin_token_file is set too; keep one of them")
        return read_token("admin_token_file", self.admin_token_file)


def token_url_flaw(url: str) -> str | None:
    try:
        parts = urlsplit(url)
        address = Address(parts.hostname or "", parts.port or 0)
    except ValueError:
        return "it is not a URL"
    if not address.host or "@" in parts.netloc or parts.scheme not in ("http", "https"):
        return "it is not an http(s) URL without a user name"
    return None if parts.scheme == "https" or address.is_loopback else "a secret must not travel over plain http"


def _check_base(key: str, url: str, example: str = "https://fhir.example.org/r4") -> None:
    try:
        parts = urlsplit(url)
        is_url = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_url = False
    if "@" in url.partition("://")[2].partition("/")[0]:
        raise Problem(f"{key}: the URL holds a user name; take it out, and let the agent send its own credential")
    if "?" in url or "#" in url:
        raise Problem(f"{key}: a base has no query or fragment; cut the URL at the ? or #")
    if not is_url or not url.isascii() or " " in url:
        raise Problem(f"{key}: {url!r} is not an http(s) URL; write it as in {example}")
    if parts.path.rstrip("/").endswith("/metadata"):
        raise Problem(f"{key}: this is the server's capability statement; take /metadata off the end")
