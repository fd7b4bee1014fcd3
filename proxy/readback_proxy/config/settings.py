"""Every setting. Each is a flag, a `READBACK_*` variable and a key in the YAML file; `loading.py` merges them."""

import ipaddress
import re
import socket
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeVar
from urllib.parse import urlsplit

from msgspec import Meta, Struct
from msgspec.structs import replace

from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_token
from readback_proxy.config import write_tools
from readback_proxy.ledger.storage.database import Home, Postgres
from readback_rules import servers
from readback_rules.conversation.tools import Tools
from readback_rules.events import Mode, Severity
from readback_rules.fhir.addresses import Base, canonical
from readback_rules.findings import whereabouts
from readback_rules.findings.severities import check_keys
from readback_rules.risks import scales

AGENT_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9 ._:/@+-]{0,63}")
UPSTREAM_NAME = re.compile(servers.NAME)
# The upstreams of which there may be several, and how the keys begin that each has for itself. None is inherited, so a
# credential reaches only the upstream for which it was given.
OWN_SETTINGS = {
    "upstream": (
        *("upstream", "listen", "read_token_file", "oauth_", "aws_"),
        *("orders_land_as_drafts", "ehr_url", "shadow_"),
    ),
    "model_upstream": ("model_", "replay_key_file"),
    "mcp_upstream": ("mcp_",),
}
_MODEL_EXAMPLE = "https://llm.example.org/v1"
_TAP_EXAMPLES = {"model": _MODEL_EXAMPLE, "mcp": "https://tools.example.org/mcp", "cds": "http://127.0.0.1:8000"}
_ELEMENT_PATH = re.compile(r"\w+(\[\d*\])?(\.\w+(\[\d*\])?)*")
_THIS_MACHINE = {"localhost", "127.0.0.1", "0.0.0.0"}
# The setting that turns on each way of signing in, and the settings of which exactly one must give its secret.
_SECRET_SOURCES = {
    "oauth_client_id": ("oauth_private_key_file", "oauth_client_secret_file"),
    "aws_region": ("aws_keys_file", "aws_default_chain"),
    "model_aws_region": ("model_aws_keys_file", "model_aws_default_chain"),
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
        """The address at which a process on this machine reaches a listener that is bound to this one."""
        return Address({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host.lower()), self.port)

    @property
    def url(self) -> str:
        return f"http://[{self.host}]:{self.port}" if ":" in self.host else f"http://{self.host}:{self.port}"


def _about(form: str, description: str, **limits: Any) -> Meta:
    """Describe a setting. `form` stands for its value in --help, and tells `loading.py` how to parse it."""
    return Meta(title=form, description=description, **limits)


_file = partial(_about, "FILE")
_url = partial(_about, "URL")
_address = partial(_about, "HOST:PORT")
_name = partial(_about, "NAME")
_names = partial(_about, "NAME,...")
_number = partial(_about, "NUMBER")
_ratio = partial(_about, "RATIO", ge=0, le=1)
_seconds = partial(_about, "SECONDS", ge=0, le=3600)
_timeout = partial(_about, "SECONDS", gt=0, le=3600)

_T = TypeVar("_T")
_File = Path | None
_List = tuple[str, ...]
_Delays = tuple[Annotated[float, Meta(gt=0, le=7 * 86400)], ...]
_Level = Literal["debug", "info", "warning", "error"]


class Settings(Struct, kw_only=True, frozen=True):
    upstream: Annotated[str, _url("The FHIR server's base URL. Readback serves it under the same path.")] = ""
    listen: Annotated[str, _address("The address to which the agent sends its FHIR requests.")] = "127.0.0.1:8080"
    admin_listen: Annotated[str, _address("The address of the console, API, metrics and probes.")] = "127.0.0.1:9464"
    data_dir: Annotated[Path, _about("DIR", "The ledger's folder, on a local disk.")] = Path("readback-data")
    mode: Annotated[
        Mode, _about("MODE", "observe (check writes), enforce (also correct false answers) or passthrough (forward).")
    ] = "observe"
    settle: Annotated[
        float | None, _seconds("How long a write may take to appear before it counts as lost. Unset: 30, or learned.")
    ] = None
    hold: Annotated[float, _timeout("How long enforce mode may delay an answer while it checks the record.")] = 3
    later_looks: Annotated[
        _Delays, _about("SECONDS,...", "When to recheck a missing or doubtful write, or `none` for never.")
    ] = (300, 3600)
    follow: Annotated[
        _Delays, _about("SECONDS,...", "When to read what became of an order, after the settle time; or `none`.")
    ] = (900, 7200, 86400)
    sign_within: Annotated[
        float, _timeout("How long a draft may wait for a signature. For a stat order, at most 15m.", le=7 * 86400)
    ] = 14400
    orders_land_as_drafts: Annotated[
        bool, _about("true", "The EHR keeps every new order as a draft for signing, so that is no misreport.")
    ] = False
    agent: Annotated[str, _name("The agent's name, for requests that do not give one.")] = ""
    agent_version: Annotated[str, _name("The agent's version, for requests that do not give one.")] = ""
    agents: Annotated[_List, _names("More agent names that metrics and logs may show. The rest show as `other`.")] = ()
    agent_versions: Annotated[_List, _names("Versions that metrics and logs may show, besides those like 1.2.3.")] = ()

    model_upstream: Annotated[str, _url("The model's API. Set it to check the agent's conversations too.")] = ""
    model_listen: Annotated[str, _address("The address to which the agent sends model requests.")] = "127.0.0.1:8081"
    model_aws_region: Annotated[str, _about("REGION", "Sign the agent's signed requests to Bedrock anew.")] = ""
    model_aws_keys_file: Annotated[_File, _file("AWS keys for Bedrock, as in an AWS credentials file.")] = None
    model_aws_default_chain: Annotated[bool, _about("true", "Find AWS keys for Bedrock as the AWS SDKs do.")] = False
    mcp_upstream: Annotated[str, _url("The agent's MCP server. Set it to check what its tools report.")] = ""
    mcp_listen: Annotated[str, _address("The address to which the agent sends MCP requests.")] = "127.0.0.1:8082"
    cds_upstream: Annotated[str, _url("The agent's CDS Hooks service. Set it to follow what it suggests.")] = ""
    cds_listen: Annotated[str, _address("The address to which the EHR sends CDS Hooks calls.")] = "127.0.0.1:8083"
    otlp_listen: Annotated[str, _address("Receive the agent's traces here, by OTLP over HTTP, and check them.")] = ""
    tap_ca: Annotated[_File, _file("More PEM certificates to trust for the taps' upstreams and claims_url.")] = None
    tap_timeout: Annotated[float, _timeout("How long a tap's upstream may stay silent.", le=86400)] = 600
    intercept_listen: Annotated[str, _address("Run an HTTPS proxy here, for an agent whose URLs are fixed.")] = ""
    intercept_allow: Annotated[_List, _about("HOST,...", "Other hosts that the HTTPS proxy lets through unread.")] = ()
    intercept_dir: Annotated[_File, _about("DIR", "The folder of the HTTPS proxy's CA. Unset: data_dir/ca.")] = None

    run_idle: Annotated[float, _timeout("How long an agent must be idle before its run has ended.", le=86400)] = 120
    write_tools: Annotated[
        _List, _about("NAME[:Type][;key=value],...", "Tools that write to the record, and how to read them.")
    ] = ()
    note_tools: Annotated[_List, _names("More tools of the agent that save a note.")] = ()
    ignored_tools: Annotated[_List, _names("Tools that seem to write to the record or save a note, but do not.")] = ()
    synonyms_file: Annotated[_File, _file("A list of your local names for drugs and tests.")] = None
    keep_conversations: Annotated[bool, _about("true", "Keep every message of a conversation in the ledger.")] = False
    claims_by_agent_model: Annotated[bool, _about("true", "Ask the agent's own model to read its claims.")] = False
    claims_url: Annotated[str, _url("An OpenAI-compatible API, whose model finds the claims in an agent's text.")] = ""
    claims_model: Annotated[str, _name("The model to ask at claims_url.")] = ""
    claims_key_file: Annotated[_File, _file("The API key for claims_url. It may rotate.")] = None

    shadow_upstream: Annotated[str, _url("The base URL of a second FHIR server, the shadow, to copy traffic to.")] = ""
    shadow_token_file: Annotated[_File, _file("A bearer token for the shadow server. It may rotate.")] = None
    shadow_ca: Annotated[_File, _file("PEM certificates to trust for the shadow server.")] = None
    shadow_sample: Annotated[float, _ratio("The share of patients whose traffic is copied to the shadow server.")] = 1
    shadow_reads: Annotated[bool, _about("false", "Copy reads to the shadow server, as well as writes.")] = True
    shadow_ignore: Annotated[_List, _about("[Type.]PATH,...", "Elements that may differ on the shadow server.")] = ()
    replay_decisions: Annotated[int, _number("How many times to replay a sampled model request.", ge=0, le=100)] = 0
    replay_sample: Annotated[float, _ratio("The share of model requests that are sampled for replay.")] = 0.05
    replay_concurrency: Annotated[int, _number("How many replays may run at once.", ge=1, le=100)] = 2
    replay_tokens_per_hour: Annotated[int, _number("The token budget for replays.", ge=1, le=10**12)] = 1_000_000
    replay_key_file: Annotated[_File, _file("An API key for replays, in place of the agent's.")] = None
    risk_scale: Annotated[_List, _about("[AGENT=]SCALE,...", "How agents write a risk: percent or fraction.")] = ()

    redis: Annotated[str, _url("The Redis server through which a fleet's sidecars reach its hubs.")] = ""
    redis_password_file: Annotated[_File, _file("The password of the Redis user. It may rotate.")] = None
    redis_sentinel_password_file: Annotated[_File, _file("The password of the Redis Sentinels.")] = None
    redis_ca: Annotated[_File, _file("PEM certificates to trust for Redis.")] = None
    redis_cert: Annotated[_File, _file("A PEM client certificate for Redis.")] = None
    redis_key: Annotated[_File, _file("The private key of redis_cert, if it is not in the same file.")] = None
    fleet: Annotated[str, _name("The fleet's name, with which its Redis keys begin.")] = "readback"
    fleet_key_file: Annotated[_File, _file("Encryption keys for the data sent via Redis. The first encrypts.")] = None
    database: Annotated[str, _url("For hubs: the PostgreSQL database that holds the fleet's ledger.")] = ""
    database_password_file: Annotated[_File, _file("For hubs: the database's password. It may rotate.")] = None
    silence: Annotated[float, _seconds("For hubs: how long without a heartbeat makes a sidecar `silent`.", ge=1)] = 30

    admin_token: Annotated[str, _about("TOKEN", "An API token with every right. Unset: Readback makes one.")] = ""
    admin_token_file: Annotated[_File, _file("A file that holds the admin token. It is safer than a flag.")] = None
    tokens_file: Annotated[_File, _file("A list of API tokens, each with a name and a role.")] = None
    console_url: Annotated[str, _url("The console's address, for links in alerts. It may contain {hostname}.")] = ""
    ehr_url: Annotated[str, _url("A template for links into the EHR, with placeholders such as {record_number}.")] = ""
    locate_patients: Annotated[bool, _about("false", "Read the patient's name and ward for a critical finding.")] = True
    sign_on_header: Annotated[str, _name("The header in which a single sign-on proxy names the user.")] = ""
    sign_on_groups_header: Annotated[str, _name("The header in which the sign-on proxy lists the user's groups.")] = ""
    sign_on_proxies: Annotated[_List, _about("NETWORK,...", "Trust sign-on headers only from these networks.")] = ()
    sign_on_secret_file: Annotated[_File, _file("The secret that the proxy must send in X-Readback-Sign-On.")] = None
    sign_on_viewers: Annotated[_List, _names("Who may view the console: users, group:NAME, or * for everyone.")] = ()
    sign_on_reviewers: Annotated[_List, _names("Who may also act on findings: users, group:NAME, or *.")] = ()
    encryption_key_file: Annotated[_File, _file("Encryption keys for the ledger. The first encrypts new data.")] = None
    retention_days: Annotated[float | None, _about("DAYS", "Delete events older than this.", ge=1, le=36500)] = None

    read_token_file: Annotated[_File, _file("A bearer token for Readback's own reads. It may rotate.")] = None
    oauth_client_id: Annotated[str, _about("ID", "The OAuth client as which Readback signs in for its own reads.")] = ""
    oauth_private_key_file: Annotated[_File, _file("The client's PEM or JWK key (SMART Backend Services).")] = None
    oauth_key_id: Annotated[str, _about("ID", "The `kid` under which the client's key is registered.")] = ""
    oauth_client_secret_file: Annotated[_File, _file("The client's secret, if it has no private key.")] = None
    oauth_token_url: Annotated[str, _url("The OAuth token endpoint, if the FHIR server does not publish it.")] = ""
    oauth_scope: Annotated[str, _about("SCOPES", "The scopes to ask for. Unset, with a key: system/*.read.")] = ""
    oauth_audience: Annotated[str, _name("The `audience` to ask for, if the token server needs one.")] = ""
    aws_region: Annotated[str, _about("REGION", "Sign every FHIR request with AWS SigV4, for this region.")] = ""
    aws_service: Annotated[str, _name("The AWS service to sign requests for.")] = "healthlake"
    aws_keys_file: Annotated[_File, _file("AWS keys, written as in an AWS credentials file.")] = None
    aws_default_chain: Annotated[bool, _about("true", "Find AWS keys as the AWS SDKs do, instead of a file.")] = False

    upstream_ca: Annotated[_File, _file("PEM certificates to trust for the FHIR server, not the system's.")] = None
    upstream_cert: Annotated[_File, _file("A PEM client certificate for the FHIR server.")] = None
    upstream_key: Annotated[_File, _file("The private key of upstream_cert, if it is not in the same file.")] = None
    upstream_aliases: Annotated[_List, _about("URL,...", "Other base URLs that the FHIR server uses in links.")] = ()

    connect_timeout: Annotated[float, _timeout("How long connecting to a server may take.")] = 10
    upstream_timeout: Annotated[float, _timeout("How long the FHIR server may stay silent.", le=86400)] = 120
    read_timeout: Annotated[float, _timeout("How long each of Readback's own reads of the server may take.")] = 10
    job_timeout: Annotated[float, _seconds("How long to wait for an asynchronous write (HTTP 202) to finish.")] = 60
    read_rate: Annotated[float, _number("The most reads a second that Readback makes; 0: no limit.", ge=0, le=1e6)] = 0
    ledger_timeout: Annotated[float, _timeout("How long a write may wait to be recorded on disk.")] = 2
    drain_timeout: Annotated[
        float | None, _seconds("How long shutting down waits for requests and checks. Unset: settle + 10.", le=86400)
    ] = None
    max_body_mib: Annotated[int, _number("The largest request body that is accepted, in MiB.", ge=1, le=128)] = 64

    read_only_operations: Annotated[_List, _names("Custom FHIR operations that write nothing.")] = ()
    severities: Annotated[
        dict[str, Severity], _about("KEY=SEVERITY,...", "Override severities. KEY is a kind, kind:Type or *:Type.")
    ] = {}
    suppressions_file: Annotated[_File, _file("A list of known, harmless findings that should page nobody.")] = None
    high_alert_drugs: Annotated[_List, _names("Drug names or codes to rank first. -NAME removes one.")] = ("default",)
    rules: Annotated[_List, _about("PACK,...", "Rules to check: packs, PACK/RULE, files or `none`.")] = ("default",)
    quiet_until: Annotated[str, _about("DATE", "Until the end of this day, alerts page nobody.")] = ""

    webhook_url: Annotated[str, _url("A URL to post findings to. They hold no patient data.")] = ""
    webhook_secret_file: Annotated[_File, _file("The secret with which posts to the webhook are signed.")] = None
    phoenix_url: Annotated[str, _url("The address of a Phoenix server, to annotate the agent's spans in.")] = ""
    phoenix_key_file: Annotated[_File, _file("An API key for phoenix_url. It may rotate.")] = None
    langfuse_url: Annotated[str, _url("The address of a Langfuse server, to score the agent's traces in.")] = ""
    langfuse_keys_file: Annotated[_File, _file("A project's keys for langfuse_url, as PUBLIC:SECRET.")] = None
    audit_url: Annotated[str, _url("The base URL of a FHIR server to send AuditEvents to.")] = ""
    audit_token_file: Annotated[_File, _file("A bearer token for audit_url. It may rotate.")] = None
    audit_file: Annotated[_File, _file("A file to append AuditEvents to, as NDJSON.")] = None
    jsonl_file: Annotated[_File, _file("A file to append verdicts and findings to, as JSON Lines.")] = None
    csv_file: Annotated[_File, _file("A file to append verdicts and findings to, as CSV.")] = None
    log_level: Annotated[_Level, _about("LEVEL", "How much to log: debug, info, warning or error.")] = "info"

    named: dict[str, dict[str, Any]] = {}  # no setting: for each upstream's name, the values given as NAME=VALUE
    server: str = ""  # no setting: the name of the FHIR upstream for which `each` gave these

    def each(self, kind: str) -> "dict[str, Settings]":
        """Return the settings as they are for each upstream of a kind, by its name. One may have the empty name."""
        found = {"": self} if getattr(self, kind) else {}
        keys = [key for key, its in KIND_OF.items() if its == kind]
        for name, given in self.named.items():
            if kind in given:
                own = {key: given.get(key, getattr(_DEFAULTS, key)) for key in keys}
                found[name] = replace(self, named={}, server=name if kind == "upstream" else "", **own)
        return found

    def of_server(self, name: str | None) -> "Settings":
        """Return the settings for the FHIR upstream that `--server` names, for a command that can use only one."""
        if not (each := self.each("upstream")):
            return replace(self, server=name or "")
        self._check_each("upstream", lambda settings: None)
        if name is None and len(each) == 1:
            return next(iter(each.values()))
        if name not in each:
            choices = " or ".join(f"--server {one or repr(one)}" for one in each)
            raise Problem(f"--server: this command uses one of the FHIR upstreams; choose it with {choices}")
        return each[name]

    def _check_each(self, kind: str, check: "Callable[[Settings], object]") -> None:
        each = self.each(kind)
        if each and "" not in each and (given := [key for key in self._changed("") if KIND_OF.get(key) == kind]):
            raise Problem(f"{given[0]}: every {kind} has a name; say whose it is, as in {next(iter(each))}=...")
        urls: dict[str, str] = {}
        for name, settings in each.items():
            try:
                check(settings)
                if urls.setdefault(canonical(getattr(settings, kind)), name) != name:
                    raise Problem(f"{kind}: another has the same URL; keep one")
            except Problem as problem:
                raise Problem(f"for {name}, {problem}" if name else str(problem)) from problem

    @property
    def home(self) -> Home:
        """Where the ledger is: in PostgreSQL, or in a folder."""
        self._require("database", "database_password_file")
        return Postgres(self.database, self.database_password_file) if self.database else self.data_dir

    def _changed(self, *prefixes: str) -> list[str]:
        """Return the keys that begin with one of the prefixes, and differ from their defaults."""
        keys = (key for key in self.__struct_fields__ if key.startswith(prefixes))
        return [key for key in keys if getattr(self, key) != getattr(_DEFAULTS, key)]

    def _require(self, needed: str, *prefixes: str) -> None:
        """Raise `Problem` if a setting with one of the prefixes is given without `needed`, on which it depends."""
        if not getattr(self, needed) and (given := self._changed(*prefixes)):
            raise Problem(f"{given[0]}: it has no effect alone; set {needed} too")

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

    def _check_secret(self, method: str, prefix: str) -> None:
        self._require(method, prefix)
        if getattr(self, method) and len(self._changed(*(sources := _SECRET_SOURCES[method]))) != 1:
            raise Problem(f"{method}: it needs exactly one of {' and '.join(sources)}; set one")

    def _check_signing_for_model(self) -> None:
        self._require("model_upstream", "model_aws")
        self._check_secret("model_aws_region", "model_aws")
        for key in ("model_listen", "intercept_listen"):
            if self.model_aws_region and getattr(self, key) and not Address.parse(key, getattr(self, key)).is_loopback:
                raise Problem(f"{key}: whoever reaches it is signed for with Readback's AWS keys; keep it on loopback")

    def _check_credential(self) -> None:
        chosen = [key for key in ("read_token_file", "oauth_client_id", "aws_region") if getattr(self, key)]
        if len(chosen) > 1:
            raise Problem(f"{chosen[0]}: {chosen[1]} is set too, and Readback signs in one way; keep one of them")
        self._check_secret("oauth_client_id", "oauth")
        self._check_secret("aws_region", "aws")
        if self.oauth_token_url and (flaw := why_unsafe_for_secrets(self.oauth_token_url)):
            raise Problem(f"oauth_token_url: {flaw}; write it as in https://auth.example.org/token")

    def check_for_serving(self) -> None:
        self._check_servers()
        self._check_listeners()
        self.check_for_claims()
        if self.database:
            raise Problem("database: it is for `readback hub`; a sidecar keeps its ledger in data_dir, and sets redis")
        if self.redis and (given := self._changed("phoenix_", "langfuse_")):
            raise Problem(f"{given[0]}: in a fleet only the hub knows all of a run's findings; give it to the hub")
        if self.claims_by_agent_model and (self.claims_url or not self.each("model_upstream")):
            raise Problem("claims_by_agent_model: it asks the model behind the tap; set model_upstream, not claims_url")
        if self.replay_decisions and not self.each("model_upstream"):
            raise Problem("replay_decisions: it replays what the model tap sees; set model_upstream too")
        for model in (self, *self.each("model_upstream").values()):
            model._require("replay_decisions", "replay_key_file")
        self._check_each("model_upstream", Settings._check_signing_for_model)
        self._check_signing_for_model()
        self._check_for_sidecar_and_hub()

    def _check_servers(self) -> None:
        if not (each := self.each("upstream").values()):
            self.check_for_upstream()
        self._check_each("upstream", Settings._check_server)
        for keys in (("upstream", "upstream_aliases"), ("shadow_upstream",)):
            urls = [url for one in each for url in one._urls(*keys)]
            if len(urls) > len(set(urls)):
                raise Problem(f"{keys[-1]}: two FHIR upstreams have the same URL; give each its own")
        if self.cds_upstream and len(each) > 1:
            raise Problem("cds_upstream: a CDS service is watched for one FHIR upstream; run a sidecar for each")

    def _urls(self, *keys: str) -> set[str]:
        given = (getattr(self, key) for key in keys)
        return {canonical(url) for one in given for url in ([one] if isinstance(one, str) else one) if url}

    def _check_server(self) -> None:
        self.check_for_upstream()
        self.check_for_shadow()
        self._check_console_links()
        if self.aws_region and not Address.parse("listen", self.listen).is_loopback:
            raise Problem("listen: Readback signs every request to it with its own AWS keys; keep it on loopback")

    @property
    def ehr_urls(self) -> dict[str, str]:
        return {name: one.ehr_url for name, one in ({"": self} | self.each("upstream")).items()}

    @property
    def server_urls(self) -> dict[str, tuple[str, ...]]:
        """Every URL of each FHIR upstream, by its name. The first is where Readback reaches it."""
        return {name: Base(one.upstream, one.upstream_aliases).names for name, one in self.each("upstream").items()}

    def check_for_hub(self) -> None:
        if not self.redis:
            raise Problem("redis: not set; give the sidecars' Redis server, as in --redis redis://127.0.0.1:6379")
        if self.audit_url or self.audit_file:  # Each AuditEvent names the FHIR server.
            for server in self.each("upstream").values() or [self]:
                server.check_for_upstream()
        for server in self.each("upstream").values():
            server._check_console_links()
        self.check_for_claims()
        self._check_for_sidecar_and_hub()

    def _check_for_sidecar_and_hub(self) -> None:
        self.risk_scales()
        self._check_console_links()
        self._check_sign_on()
        Address.parse("admin_listen", self.admin_listen)
        self._require("redis", "redis_", "fleet")
        if not re.fullmatch(r"[\w.:-]{1,64}", self.fleet, re.ASCII):
            raise Problem("fleet: it begins each Redis key; use up to 64 letters, digits and ._:-")
        for key in ("agent", "agent_version", "agents", "agent_versions"):
            value = getattr(self, key)
            names = [value] if isinstance(value, str) else value
            if any(name and not AGENT_NAME.fullmatch(name) for name in names):
                raise Problem(f"{key}: it becomes a metric label; use up to 64 letters, digits, spaces and ._:/@+-")
        if problem := check_keys(self.severities):
            raise Problem(f"severities: {problem}")

    def check_for_claims(self) -> None:
        if bool(self.claims_url) != bool(self.claims_model) or (self.claims_key_file and not self.claims_url):
            raise Problem("claims_url: a model extracts claims only with both claims_url and claims_model; set both")
        if self.claims_url:
            _check_base("claims_url", self.claims_url, _MODEL_EXAMPLE)
        self.tools()

    def check_for_shadow(self) -> None:
        self._require("shadow_upstream", "shadow_token_file", "shadow_ca", "shadow_ignore")
        if self.shadow_upstream:
            _check_base("shadow_upstream", self.shadow_upstream)
        for path in self.shadow_ignore:
            if not _ELEMENT_PATH.fullmatch(path):
                raise Problem(f"shadow_ignore: {path!r} is no path; write it as in MedicationRequest.identifier")

    @property
    def console_link(self) -> str:
        """The console's address for exports, or an empty string."""
        return self.console_url.replace("{hostname}", socket.gethostname()).rstrip("/")

    def console(self, admin: Address) -> str:
        return self.console_link or admin.local.url

    def _check_console_links(self) -> None:
        if self.console_url:
            url = self.console_url.replace("{hostname}", "pod")
            _check_base("console_url", url, "https://readback.example.org")
            if "{" in url:
                raise Problem("console_url: the one placeholder is {hostname}; take the other out")
        if not self.locate_patients and re.search("{(record_number|encounter)}", self.ehr_url):
            raise Problem("ehr_url: this placeholder needs locate_patients; turn that on, or use {patient}")
        if self.ehr_url and (flaw := whereabouts.flaw_in(self.ehr_url)):
            raise Problem(f"ehr_url: {flaw}; write it as in https://ehr.example.org/chart/{{record_number}}")

    def _check_sign_on(self) -> None:
        self._require("sign_on_header", "sign_on_")
        if not self.sign_on_header:
            return
        if not (self.sign_on_viewers or self.sign_on_reviewers):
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
        trusts_loopback = any(ipaddress.ip_address(host) in one for one in networks for host in ("127.0.0.1", "::1"))
        if not self.sign_on_secret_file and (trusts_loopback or not networks):
            fix = "set sign_on_secret_file, or sign_on_proxies without loopback"
            raise Problem(f"sign_on_header: the agent, or anyone, could send that header; {fix}")

    def risk_scales(self) -> dict[str, str]:
        try:
            return as_mapping("risk_scale", (pair for one in self.risk_scale for pair in scales.parse([one]).items()))
        except ValueError as error:
            raise Problem(f"risk_scale: {error}") from error

    def tools(self) -> Tools:
        writing = as_mapping("write_tools", map(write_tools.parse, self.write_tools))
        return Tools(writing, frozenset(self.note_tools), frozenset(self.ignored_tools))

    def _check_listeners(self) -> None:
        listeners = {("listen", name): one.listen for name, one in self.each("upstream").items()}  # by key and name
        listeners["admin_listen", ""] = self.admin_listen
        urls = [urls[0] for urls in self.server_urls.values()]
        for tap in _TAP_EXAMPLES:
            if not (each := self.each(f"{tap}_upstream")):
                self._require(f"{tap}_upstream", f"{tap}_listen")
            self._check_each(f"{tap}_upstream", partial(_check_tap, tap))
            listeners |= {(f"{tap}_listen", name): getattr(one, f"{tap}_listen") for name, one in each.items()}
            urls += [getattr(one, f"{tap}_upstream") for one in each.values()]
        listeners |= {(key, ""): given for key in ("intercept_listen", "otlp_listen") if (given := getattr(self, key))}
        taken: dict[Address, str] = {}
        for (key, name), given in listeners.items():
            whose = f"{key} of {name}" if name else key
            example = f"as in --{key.replace('_', '-')} {name}{'=' * bool(name)}127.0.0.1:8090"
            address = Address.parse(whose, given)
            if address.port and (other := taken.setdefault(address, whose)) != whose:
                raise Problem(f"{whose}: it is the same as {other}; give it a port of its own, {example}")
            for parts in map(urlsplit, urls):
                is_same_host = parts.hostname == address.host or {parts.hostname, address.host} <= _THIS_MACHINE
                if is_same_host and parts.port == address.port:
                    raise Problem(f"{whose}: the upstream is at this very address; choose another, {example}")

    @property
    def has_tokens(self) -> bool:
        return bool(self.admin_token or self.admin_token_file or self.tokens_file)

    def token(self) -> str:
        if self.admin_token_file is None:
            return self.admin_token
        if self.admin_token:
            raise Problem("admin_token: admin_token_file is set too; keep one of them")
        return read_token("admin_token_file", self.admin_token_file)


_DEFAULTS = Settings()
KIND_OF = {key: kind for kind, own in OWN_SETTINGS.items() for key in Settings.__struct_fields__ if key.startswith(own)}
del KIND_OF["upstream_timeout"]  # One serves all.


def label(what: str, name: str) -> str:
    """Return how the log names an upstream's listener, such as `model` or `model:claude`."""
    return f"{what}:{name}" if name else what


def as_mapping(key: str, pairs: Iterable[tuple[str, _T]]) -> dict[str, _T]:
    """Raise `Problem` if a setting's items give one name two values, of which a dict would keep only the last."""
    found: dict[str, _T] = {}
    for name, value in pairs:
        if found.setdefault(name, value) != value:
            raise Problem(f"{key}: {name or 'it'} is given two values; keep one")
    return found


def why_unsafe_for_secrets(url: str) -> str | None:
    """Return why no secret may be sent to this URL, or None if one may."""
    try:
        parts = urlsplit(url)
        address = Address(parts.hostname or "", parts.port or 0)
    except ValueError:
        return "it is not a URL"
    if not address.host or "@" in parts.netloc or parts.scheme not in ("http", "https"):
        return "it is not an http(s) URL without a user name"
    return None if parts.scheme == "https" or address.is_loopback else "a secret must not travel over plain http"


def _check_tap(tap: str, settings: Settings) -> None:
    _check_base(f"{tap}_upstream", getattr(settings, f"{tap}_upstream"), _TAP_EXAMPLES[tap])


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
