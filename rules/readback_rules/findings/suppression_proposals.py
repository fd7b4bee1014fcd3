"""Decides whether a reviewer may suppress findings like a given one, with which suppressions, and for how long."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from readback_rules.events import Difference
from readback_rules.findings import suppressions
from readback_rules.findings.suppressions import Suppression

MAX_HOURS = 90 * 24
MAX_HOURS_IF_RISKY = 12  # for a suppression that could hide a wrong or missing order

WriteFacts = tuple[str, str, list[Difference]]  # the resource type, the reason or cause, and the differences


class Proposal(NamedTuple):
    suppressions: list[Suppression]
    max_hours: int = MAX_HOURS
    obstacle: str = ""  # why the finding cannot be suppressed, if it cannot


def propose(finding: Mapping[str, Any], writes: Iterable[WriteFacts], is_erased: bool) -> Proposal:
    """Return the narrowest suppressions that would hide `finding`, which has the fields that the API gives it."""
    if obstacle := _obstacle(finding, is_erased):
        return Proposal([], obstacle=obstacle)
    kind, proposed = finding["kind"], list[Suppression]()
    for facts in writes:
        needed = suppressions.for_finding(kind, *facts)
        if finding.get("is_of_order"):  # Without its cause, it would also hide lost writes, or stat drafts.
            needed = [replace(one, because=facts[1]) for one in needed]
        for suppression in needed:
            if flaw := suppression.flaw():
                return Proposal([], obstacle=flaw)
        hidden_by, _ = suppressions.apply([replace(one, expires=1) for one in needed], kind, *facts, 0)
        if not hidden_by:
            return Proposal([], obstacle="no suppression is narrow enough to hide it safely")
        proposed += needed
    is_critical = finding["severity"] == "critical"
    is_risky = any(one.is_sweeping or (is_critical and not one.is_of_a_detail) for one in proposed)
    return Proposal(list(dict.fromkeys(proposed)), MAX_HOURS_IF_RISKY if is_risky else MAX_HOURS)


def _obstacle(finding: Mapping[str, Any], is_erased: bool) -> str:
    if finding["kind"] == "drill":
        return "a drill is never suppressed"
    if finding["urgency"] == "failed_stop" and finding["kind"] != "unverifiable":
        return "a failed stop is never suppressed"
    if finding["kind"] == "broken_rule":
        return "that would hide the findings of every rule; change this rule, or take it out of `rules`"
    if finding["repeats"]:
        return "it only repeats an earlier finding, and pages nobody"
    return "its details were erased" if is_erased else ""
