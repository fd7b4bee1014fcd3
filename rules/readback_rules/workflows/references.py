"""The references that rules want to lead to something, and the reads that find out."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import Resource, dicts, text
from readback_rules.fhir.fhirpath import Overrun, TimeLimit, Unworkable
from readback_rules.fhir.references import References
from readback_rules.verdicts import reading
from readback_rules.verdicts.case import Case, Doubt, Steps
from readback_rules.workflows.packs import Pack, Rule
from readback_rules.workflows.steps import Step

MAX_LOOKUPS = 20  # of one write


def of_rule(rule: Rule, step: Step) -> list[str]:
    """Raises `Unworkable`."""
    if rule.attachment:
        return [url for one in attachments(step.resource) if not one.get("data") and (url := text(one, "url"))]
    values = step.values(rule.exists.at) if rule.exists else []
    return [found for one in values if (found := one if isinstance(one, str) else text(one, "reference"))]


def wanted(packs: Iterable[Pack], step: Step, limit: TimeLimit) -> list[str]:
    """A rule that fails or overruns here does so again when it is judged, which reports it."""
    found: list[str] = []
    for name, rule in {pack.name_of(one): one for pack in packs for one in pack.rules}.items():
        with contextlib.suppress(Unworkable, Overrun), limit(name):
            if (selector := rule.exists or rule.attachment) and step.matches(selector):
                found += of_rule(rule, step)
    return list(dict.fromkeys(found))[:MAX_LOOKUPS]


def look_up(case: Case, references: list[str]) -> Steps[dict[str, bool | None]]:
    """Only on the upstream. What is elsewhere, or cannot be read, is not known."""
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
            is_one = name in ("attachment", "presentedForm") or name.endswith("Attachment")
            yield from dicts(value) if is_one else attachments(value) if name != "contained" else ()
