"""Finds the references that `exists` and `attachment` rules check, and looks them up on the server."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import Resource, dicts, text
from readback_rules.fhir.fhirpath import ExpressionFailed, LimitExceeded, TimeLimit
from readback_rules.fhir.references import References
from readback_rules.verdicts import reading
from readback_rules.verdicts.case import Case, Doubt, Steps
from readback_rules.workflows.packs import Pack, Rule
from readback_rules.workflows.steps import RunStep

MAX_LOOKUPS = 20  # for one write


def of_rule(rule: Rule, step: RunStep) -> list[str]:
    """Return the references in a write that a rule checks. This may raise `ExpressionFailed`."""
    if rule.attachment:
        return [url for one in attachments(step.resource) if not one.get("data") and (url := text(one, "url"))]
    values = step.values(rule.exists.at) if rule.exists else []
    return [found for one in values if (found := one if isinstance(one, str) else text(one, "reference"))]


def to_look_up(packs: Iterable[Pack], step: RunStep, limit: TimeLimit) -> list[str]:
    """Return the references to look up. A rule that fails here is skipped: it fails again, and is reported, later."""
    found: list[str] = []
    for name, rule in {pack.name_of(one): one for pack in packs for one in pack.rules}.items():
        with contextlib.suppress(ExpressionFailed, LimitExceeded), limit(name):
            if (selector := rule.exists or rule.attachment) and step.matches(selector):
                found += of_rule(rule, step)
    return list(dict.fromkeys(found))[:MAX_LOOKUPS]


def look_up(case: Case, references: list[str]) -> Steps[dict[str, bool | None]]:
    """Find out whether each target exists. The answer is None if it is on another server, or cannot be read."""
    found: dict[str, bool | None] = dict.fromkeys(references)
    for reference in references:
        if (address := parse_address(References(case.base.names).local(reference))) and not address.base:
            with contextlib.suppress(Doubt):
                seen = yield from reading.read(case, address.resource_type, address.resource_id)
                found[reference] = isinstance(seen, reading.Seen) and not is_empty_binary(seen.resource)
    return found


def is_empty_binary(resource: Resource) -> bool:
    return resource.get("resourceType") == "Binary" and not (resource.get("data") or resource.get("content"))


def attachments(node: Any) -> Iterator[Resource]:
    for holder in dicts(node):
        for name, value in holder.items():
            if name in ("attachment", "presentedForm") or name.endswith("Attachment"):
                yield from dicts(value)
            elif name != "contained":
                yield from attachments(value)
