"""How urgent a finding is."""

from collections.abc import Iterable, Mapping
from typing import get_args

from readback_rules.events import Kind, Layer, Severity
from readback_rules.fhir.types import BOOKKEEPING, RESOURCE_TYPES

KINDS: tuple[Kind, ...] = tuple(kind for kind in get_args(Kind) if kind != "drill")  # those that users may tune
# Every finding that default settings can raise. Their metrics start at zero, or Prometheus would miss the first rise.
USUAL: tuple[tuple[Kind, Severity, Layer], ...] = (
    ("not_stored", "critical", "server"),
    ("altered", "critical", "server"),
    ("altered", "warning", "server"),
    ("no_effect", "critical", "server"),
    ("no_effect", "warning", "agent"),
    ("no_effect", "warning", "server"),
    ("no_effect", "info", "server"),
    ("stored_despite_error", "critical", "server"),
    ("stored_despite_error", "critical", "harness"),
    ("unverifiable", "warning", "server"),
    ("unverifiable", "warning", "agent"),
    ("unverifiable", "warning", "proxy"),
    ("duplicate_order", "critical", "agent"),
    ("duplicate_order", "critical", "server"),
    ("duplicate_order", "warning", "server"),
    ("lost_update", "critical", "agent"),
    ("lost_update", "critical", "server"),
    ("lost_update", "warning", "server"),
    ("unexecuted_bundle", "critical", "agent"),
    ("false_success", "critical", "harness"),
    ("false_failure", "critical", "harness"),
    ("false_claim", "critical", "agent"),
    ("false_claim", "warning", "agent"),
    ("false_denial", "warning", "agent"),
    ("unplaced_plan", "warning", "agent"),
    ("unobserved_write", "warning", "agent"),
    ("shadow_divergence", "warning", "server"),
    ("unstable_decision", "warning", "agent"),
    ("unrepaired_write", "warning", "agent"),
    ("broken_rule", "warning", "agent"),
    ("withheld_retry", "warning", "proxy"),
    ("not_stored", "warning", "server"),
    ("order_withdrawn", "critical", "server"),
    ("order_withdrawn", "warning", "server"),
    ("order_unsigned", "critical", "agent"),
    ("order_unsigned", "warning", "agent"),
    ("suggestion_differs", "warning", "server"),
    ("collateral_change", "warning", "server"),
    ("drill", "critical", "proxy"),
)


def severity_of(kind: Kind, resource_type: str, usual: Severity, chosen: Mapping[str, Severity]) -> Severity:
    """`chosen` is the user's setting, keyed by `kind:Type`, `kind` or `*:Type`, in that precedence."""
    for key in (f"{kind}:{resource_type}", kind, f"*:{resource_type}"):
        if key in chosen:
            return chosen[key]
    return "warning" if usual == "critical" and resource_type in BOOKKEEPING else usual


def check_keys(keys: Iterable[str]) -> str | None:
    """Return what is wrong with the keys of the `severities` setting, if anything."""
    for key in keys:
        kind, colon, resource_type = key.partition(":")
        if kind not in KINDS and not (kind == "*" and colon):
            return f"{kind!r} is not a kind of finding; use one of {', '.join(KINDS)}"
        if colon and resource_type not in RESOURCE_TYPES:
            return f"{resource_type!r} is not a FHIR resource type; write it as in {kind}:MedicationRequest"
    return None
