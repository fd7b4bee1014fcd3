"""The JSON Schema of the chart's values. Its `config` and `secrets` follow Readback's own settings."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, get_args, get_origin

from readback_proxy.config.loading import SETTINGS, Setting
from readback_proxy.config.settings import AGENT_NAME, KIND_OF, UPSTREAM_NAME
from readback_rules.findings.severities import KINDS
from readback_rules.findings.suppressions import Suppression

Schema = dict[str, Any]

TEXT, FLAG, MAP, LIST = ({"type": name} for name in ("string", "boolean", "object", "array"))
WORDS = {"type": "array", "items": TEXT}
LABELS = {"type": "object", "additionalProperties": TEXT}
PORT = {"type": "integer", "minimum": 1024, "maximum": 65535}
COUNT = {"type": "integer", "minimum": 0}
DURATION = {"type": "string", "pattern": r"^(\d+[dhms])+$"}
NAME = {"type": "string", "pattern": f"^({AGENT_NAME.pattern})?$"}

SET_BY_CHART = {"listen", "admin_listen", "data_dir", "suppressions_file", "admin_token", "agent", "agent_version"}
SET_BY_CHART |= {"otlp_listen"}
SET_BY_CHART |= {"model_listen", "mcp_listen", "cds_listen", *(key for key in SETTINGS if key.startswith("intercept_"))}
_PATTERNS = dict.fromkeys(("upstream", "model_upstream", "mcp_upstream", "cds_upstream"), r"^https?://[^/@]+(/|$)")
_PATTERNS["quiet_until"] = r"^(\d{4}[-/]\d\d[-/]\d\d.*|\d\d? [A-Za-z]{3} \d{4})?$"
# A password in a URL would be in a ConfigMap.
_PATTERNS["redis"] = r"^(rediss?(\+sentinel|\+cluster)?://([^:/@]+@)?[^/@]+(/[^@]*)?)?$"
_PATTERNS["database"] = r"^(postgres(ql)?://([^:/@]+@)?[^/@]*(/[^@]*)?)?$"
_FORBIDDEN = {"database": {"not": {"pattern": "[?&]password="}}}
OUTPUTS = {"audit_file", "jsonl_file", "csv_file"}

HUB_ONLY = {"database", "database_password_file", "silence"}
EXPORTERS = OUTPUTS | {key for key in SETTINGS if key.startswith(("webhook_", "audit_", "phoenix_", "langfuse_"))}
# What a hub takes from the sidecar's values.
SHARED = {key for key in SETTINGS if key.startswith(("redis", "fleet", "sign_on_")) or key.endswith("_tools")}
SHARED |= {"upstream", "severities", "high_alert_drugs", "synonyms_file", "quiet_until", "rules"}
SHARED |= {"upstream_ca", "locate_patients", "later_looks", "run_idle"}
SHARED |= {"encryption_key_file", "tokens_file", "ehr_url", "log_level", "risk_scale"}
OF_HUB = HUB_ONLY | EXPORTERS | SHARED | {"admin_token_file", "console_url", "retention_days", "ledger_timeout"}


def fields(required: tuple[str, ...] = (), /, **properties: Schema) -> Schema:
    closed = {"type": "object", "additionalProperties": False, "properties": properties}
    return closed | {"required": list(required)} if required else closed


def of_setting(setting: Setting) -> Schema:
    meta, about = setting.meta, {"description": setting.meta.description}
    if meta.title in ("MODE", "LEVEL"):
        return about | {"enum": list(get_args(setting.type))}
    if setting.type in (int, float):
        limits = {"minimum": meta.ge, "exclusiveMinimum": meta.gt, "maximum": meta.le}
        kind = "integer" if setting.type is int else "number"
        return about | {"type": kind} | {name: limit for name, limit in limits.items() if limit is not None}
    if setting.key in _PATTERNS or setting.type is Path:
        return about | TEXT | {"pattern": _PATTERNS.get(setting.key, "^/")} | _FORBIDDEN.get(setting.key, {})
    shapes: dict[type, Schema] = {tuple: LIST, dict: LABELS, bool: FLAG}
    return about | shapes.get(get_origin(setting.type) or setting.type, TEXT)


def of_settings(keys: Collection[str]) -> dict[str, Schema]:
    """A `config` and its `secrets`."""
    settings = {key: setting for key, setting in SETTINGS.items() if key in keys}
    secrets = [key for key, setting in settings.items() if setting.type is Path and key not in OUTPUTS]
    return {
        "config": fields(**{key: of_setting(one) for key, one in settings.items() if key != "admin_token_file"}),
        "secrets": {
            "type": "object",
            "propertyNames": {"enum": secrets},
            "additionalProperties": fields(("name", "key"), name=TEXT, key=TEXT),
        },
    }


_VOLUME = {"size": TEXT, "folder": TEXT | {"pattern": r"^[\w-]+$"}, "storageClass": TEXT, "existingClaim": TEXT}
_POD: dict[str, Schema] = {
    **dict.fromkeys(("podAnnotations", "podLabels", "nodeSelector"), LABELS),
    **dict.fromkeys(("securityContext", "affinity"), MAP),
    **dict.fromkeys(("volumes", "tolerations"), LIST),
    "replicas": COUNT,
    "serviceAccountName": TEXT,
}
_SUPPRESSION = dict.fromkeys(Suppression.__struct_fields__, TEXT) | {
    "kind": {"enum": list(KINDS)},
    "value": {},
    "stored": {},
}

SCHEMA = {"$schema": "http://json-schema.org/draft-07/schema#"} | fields(
    image=fields(repository=TEXT, tag=TEXT, digest=TEXT, pullPolicy={"enum": ["Always", "IfNotPresent", "Never"]}),
    imagePullSecrets=LIST,
    **of_settings(SETTINGS.keys() - SET_BY_CHART - HUB_ONLY),
    upstreams={
        "type": "object",
        "propertyNames": {"pattern": f"^{UPSTREAM_NAME.pattern}$"},
        "additionalProperties": fields(
            ("port", "urlVariable", "config"), port=PORT, urlVariable=TEXT, **of_settings(KIND_OF.keys() - SET_BY_CHART)
        ),
    },
    suppressions={"type": "array", "items": fields(("kind", "owner", "reason", "expires"), **_SUPPRESSION)},
    rulePacks=LABELS | {"propertyNames": {"pattern": r"^rules-[\w-]+\.yaml$"}},
    sidecar=fields(
        **dict.fromkeys(("enabled", "native", "receivesTraces"), FLAG),
        **dict.fromkeys(("port", "adminPort", "modelPort", "mcpPort", "cdsPort", "otlpPort"), PORT),
        **dict.fromkeys(("env", "volumeMounts"), LIST),
        resources=MAP,
    ),
    agent=fields(
        **dict.fromkeys(("name", "version"), NAME),
        **dict.fromkeys(("image", "container", "urlVariable", "modelUrlVariable", "mcpUrlVariable"), TEXT),
        **dict.fromkeys(("command", "args"), WORDS),
        **dict.fromkeys(("env", "envFrom", "ports", "volumeMounts"), LIST),
        **dict.fromkeys(("resources", "securityContext"), MAP),
        stopSeconds=COUNT,
    ),
    workload=fields(enabled=FLAG, automountServiceAccountToken=FLAG, **_POD),
    persistence=fields(enabled=FLAG, **_VOLUME),
    hub=fields(
        enabled=FLAG,
        **of_settings(OF_HUB),
        port=PORT,
        serviceAnnotations=LABELS,
        env=LIST,
        volumeMounts=LIST,
        resources=MAP,
        persistence=fields(**_VOLUME),
        **_POD,
    ),
    podMonitor=fields(enabled=FLAG, interval=DURATION, labels=LABELS),
    prometheusRule=fields(
        enabled=FLAG,
        labels=LABELS,
        runbookBase=TEXT,
        overrides={
            "type": "object",
            "additionalProperties": fields(enabled=FLAG, expr=TEXT, labels=LABELS, **{"for": DURATION}),
        },
    ),
    dashboards=fields(enabled=FLAG, labels=LABELS),
    networkPolicy=fields(enabled=FLAG, adminFrom=LIST, ingress=LIST, egress=LIST, hubFrom=LIST, hubEgress=LIST),
    **{"global": MAP},
)
