"""A run as the rules see it: a list of steps, each a read or a write."""

import functools
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from readback_rules import servers
from readback_rules.changes import patches, words
from readback_rules.conversation.run_history import Sent
from readback_rules.fhir.bodies import Resource, dicts, text
from readback_rules.fhir.fhirpath import ExpressionFailed, expression, strings
from readback_rules.fhir.resources import entries_of, key_of, meanings, patient_of, what_is_ordered
from readback_rules.orders import model
from readback_rules.orders.describing import concept
from readback_rules.orders.equivalence import fingerprints
from readback_rules.workflows.packs import VARIABLES, Example, Selector

Fate = Literal["stored", "rejected", "lost", "unknown", "read"]

EXAMPLE_PROXY = "http://127.0.0.1:8080"


@dataclass(eq=False)
class RunStep:
    """One read or write. `fate` says which, and what became of a write."""

    fate: Fate
    resource_type: str
    id: str = ""
    at: float = 0
    patients: tuple[str, ...] = ()  # as the ledger names them
    action: str = ""
    resource: Resource = field(default_factory=dict)  # as the record holds it, or else as it was sent
    sent: Resource | None = None
    before: Resource | None = None
    results: list[Resource] | None = None  # what a read returned, if that was stored
    found: dict[str, bool | None] = field(default_factory=dict)  # whether the target of each reference exists
    proxy: str = ""  # the origin at which the agent reached Readback
    why: str = ""  # the reason for a rejection
    patched_status: str | None = None
    failures: list[str] = field(default_factory=list)  # the expressions that failed on this step, once for each failure
    server: str = ""
    _selections: dict[object, list[Resource] | None] = field(default_factory=dict)

    @functools.cached_property
    def strings(self) -> frozenset[str]:
        return frozenset(strings(self.results if self.fate == "read" else self.resource))

    @functools.cached_property
    def names(self) -> frozenset[str]:
        """The codes and names of what is ordered, both as stored and as sent."""
        whats = [what_is_ordered(one) for one in (self.resource, self.sent) if one]
        codes = {code.rpartition("|")[2] for what in whats for code in meanings(what)}
        return frozenset(codes | {" ".join((concept(what) or "").casefold().split()) for what in whats}) - {""}

    @functools.cached_property
    def order(self) -> model.Order:
        return model.parse(self.resource)

    @functools.cached_property
    def fingerprints(self) -> frozenset[bytes]:
        return frozenset(fingerprints(self.resource))

    @property
    def key(self) -> str | None:
        """The `Type/id` of the resource that this step stored."""
        return (
            servers.on(self.server, key_of(self.resource))
            if self.fate == "stored" and self.resource.get("id")
            else None
        )

    def with_resource_of(self, later: "RunStep") -> "RunStep":
        return replace(self, resource=later.resource, found=self.found | later.found, _selections={})

    @property
    def status(self) -> str | None:
        """The status that the write set, or would have set."""
        return (self.patched_status if self.fate != "stored" else None) or text(self.resource, "status")

    @property
    def words(self) -> str:
        return f"a read of {self.resource_type}" if self.fate == "read" else words.describe(self.resource)

    def values(self, path: str, resource: Resource | None = None, **variables: Any) -> list[Any]:
        """Evaluate FHIRPath on this step's resource, or on the given one. This may raise `ExpressionFailed`."""
        given = {"before": self.before, "sent": self.sent, "proxy": self.proxy or None} | variables
        try:
            return expression(path, (*VARIABLES, *variables)).values(resource or self.resource, **given)
        except ExpressionFailed:
            self.failures.append(path)
            raise

    def selected(self, selector: Selector, **variables: Any) -> list[Resource] | None:
        """Return this step's resources that satisfy a selector's `where`, or None if that is unknown."""
        if variables:
            return self._selected(selector, variables)
        # Rules often share a condition, so cache the result. A failure is not cached, so that each rule reports it.
        if self._selections.get(key := (selector.names, selector.where)) is None:
            self._selections[key] = self._selected(selector, variables)
        return self._selections[key]

    def _selected(self, selector: Selector, variables: dict[str, Any]) -> list[Resource] | None:
        resources = self.results if self.fate == "read" else [self.resource]
        if resources is None or not selector.where:
            return resources
        if not expression(selector.where, (*VARIABLES, *variables)).needs <= self.strings:
            return []
        try:
            found = [
                (one, self.values(selector.where, one, **variables))
                for one in resources
                if selector.covers(str(one.get("resourceType")))
            ]
        except ExpressionFailed:
            return None
        return [one for one, values in found if any(value is not False for value in values)]

    def has_kind(self, selector: Selector) -> bool:
        """Whether the selector asks for this kind of step: read or write, resource type, and action."""
        is_kind = bool(selector.read) == (self.fate == "read") and selector.covers(self.resource_type)
        return is_kind and (selector.action == self.action if selector.action else self.action != "delete")

    def matches(self, selector: Selector, **variables: Any) -> bool | None:
        """Whether this step took effect and satisfies the selector, or None if that is unknown."""
        if self.fate in ("rejected", "lost") or not self.has_kind(selector):
            return False
        if selector.where and not (found := self.selected(selector, **variables)):
            return None if found is None else False
        return None if self.fate == "unknown" else True

    def has_patient_of(self, other: "RunStep") -> bool | None:
        """Whether two steps share a patient, or None if one names no patient, as a read by id may not."""
        return not set(self.patients).isdisjoint(other.patients) if self.patients and other.patients else None


def of_sent(sent: Sent, proxy: str, found: dict[str, bool | None]) -> RunStep:
    fate: Fate = "stored" if sent.is_stored else "unknown"
    if sent.is_lost and not sent.is_stored:
        fate = "rejected" if sent.verdict == "rejected" else "lost"
    address = {"resourceType": sent.resource_type} | ({"id": sent.resource_id} if sent.resource_id else {})
    resource = (sent.stored if sent.is_stored else None) or sent.resource or sent.before or {}
    patient = (patient_of(resource) if sent.is_stored else None) or sent.patient
    return RunStep(
        fate=fate,
        resource_type=sent.resource_type,
        id=sent.id,
        at=sent.at,
        server=sent.server,
        patients=(servers.on(sent.server, patient),) if patient else (),
        action=sent.action,
        resource=address | resource,
        sent=sent.resource,
        before=sent.before,
        found=found,
        patched_status=text(dict(patches.changes(sent.patch)), "status"),
        proxy=proxy,
        why=sent.refusal or sent.reason,
    )


def of_read(
    resource_type: str, patients: tuple[str, ...], answer: Any, name: str = "", at: float = 0, server: str = ""
) -> RunStep:
    """Build the step for a read. `answer` is None if the response was not stored."""
    results: list[Resource] = []
    for resource in dicts(answer):
        results += entries_of(resource) if resource.get("resourceType") == "Bundle" else [resource]
    named = tuple(dict.fromkeys([*patients, *(servers.on(server, one) for one in map(patient_of, results) if one)]))
    return RunStep("read", resource_type, name, at, named, results=None if answer is None else results, server=server)


def of_resource(fate: Fate, resource: Resource, action: str, before: Resource | None = None) -> RunStep:
    patients = tuple(filter(None, [patient_of(resource)]))
    return RunStep(fate, str(resource.get("resourceType")), "", 0, patients, action, resource, resource, before)


def of_example(example: Example) -> list[RunStep]:
    steps = []
    for one in (given for given in example.steps for _ in range(given.times)):
        fate: Fate = "stored" if one.stored else "rejected" if one.rejected else "unknown"
        if written := one.stored or one.rejected or one.unverifiable:
            step = of_resource(fate, written, "update" if one.before else "create", one.before)
            step.proxy, step.found = EXAMPLE_PROXY, {text: text in example.record for text in step.strings}
            steps.append(step)
        elif one.read:
            steps.append(of_read(one.read["resourceType"], (), one.read))
    return steps
