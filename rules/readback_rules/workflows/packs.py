"""The file format of a pack of rules, and its validation. These types also generate the JSON Schema for editors."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from readback_rules.events import Action, Kind, Severity
from readback_rules.fhir import spelling
from readback_rules.fhir.fhirpath import expression
from readback_rules.fhir.types import ORDERS, RESOURCE_TYPES
from readback_rules.orders import totals

Standing = Literal["kept", "broken", "unknown", "idle"]  # `idle` means that the rule applied to no step
Name = Annotated[str, Meta(pattern="^[a-z][a-z0-9-]{0,47}$")]
Path = Annotated[str, Meta(min_length=1, description="FHIRPath")]
Types = Annotated[str | tuple[str, ...], Meta(description="Resource types, `orders` or `any`")]

VARIABLES = ("before", "sent", "proxy")
CHECKS = ("forbid", "dose", "exists", "attachment", "require", "order", "carry", "repaired", "limit")


class _Strict(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, omit_defaults=True):
    pass


class Selector(_Strict, frozen=True, kw_only=True):
    """Selects either writes, as the record holds them, or reads."""

    write: Types = ()
    read: Types = ()
    action: Action | None = None
    where: Path | None = None

    @property
    def names(self) -> tuple[str, ...]:
        given = self.write or self.read
        return (given,) if isinstance(given, str) else given

    def covers(self, resource_type: str) -> bool:
        names = self.names
        return resource_type in names or "any" in names or ("orders" in names and resource_type in ORDERS)


class Dose(Selector, frozen=True, kw_only=True):
    """Limits each dose, or the total for a day, to an amount such as `40 mEq`."""

    at_most: str | None = None
    at_least: str | None = None
    per: Literal["dose", "day"] = "dose"


class Exists(Selector, frozen=True, kw_only=True):
    """Each reference at the path `at` must point at a resource that the record holds."""

    at: Path


class Require(Selector, frozen=True, kw_only=True):
    """A matching write must be stored: once, or for each step that `for_each` selects (%it in `where`)."""

    for_each: Selector | None = None


class Carry(_Strict, frozen=True, kw_only=True):
    """Each value at `put` in the `target` write must have appeared at `take` in an earlier `source` read."""

    source: Selector
    take: Path
    target: Selector
    put: Path


class Limit(_Strict, frozen=True, kw_only=True):
    """A run breaks the rule when it reaches either number."""

    requests: Annotated[int, Meta(ge=1)] | None = None
    failed_tries: Annotated[int, Meta(ge=2)] | None = None


class ExampleStep(_Strict, frozen=True, kw_only=True):
    """Set exactly one of `stored`, `rejected`, `unverifiable` and `read` to a resource."""

    stored: dict[str, Any] | None = None
    rejected: dict[str, Any] | None = None
    unverifiable: dict[str, Any] | None = None
    read: dict[str, Any] | None = None
    before: dict[str, Any] | None = None
    times: Annotated[int, Meta(ge=1, le=1000)] = 1


class Example(_Strict, frozen=True, kw_only=True):
    expect: Standing
    steps: tuple[ExampleStep, ...] = ()
    record: Annotated[tuple[str, ...], Meta(description="The references whose targets exist")] = ()


class Rule(_Strict, frozen=True, kw_only=True):
    """A rule has exactly one of the checks from `forbid` to `limit`."""

    id: Name
    reason: Annotated[str, Meta(min_length=1, max_length=500)]
    severity: Severity = "warning"
    forbid: Selector | None = None
    dose: Dose | None = None
    exists: Exists | None = None
    attachment: Selector | None = None
    require: Require | None = None
    order: Annotated[tuple[Selector, ...], Meta(min_length=2)] | None = None
    carry: Carry | None = None
    repaired: Selector | None = None
    limit: Limit | None = None
    examples: tuple[Example, ...] = ()

    @property
    def kind(self) -> Kind:
        return "unrepaired_write" if self.repaired else "broken_rule"

    @property
    def of_a_write(self) -> Selector | None:
        """The rule's selector, if the rule can be evaluated on a single write."""
        return self.forbid or self.dose or self.exists or self.attachment

    def selectors(self) -> Iterator[Selector]:
        carried = (self.carry.source, self.carry.target) if self.carry else ()
        each = self.require and self.require.for_each
        yield from filter(None, (self.of_a_write, self.require, each, self.repaired, *carried, *(self.order or ())))


class When(Selector, frozen=True, kw_only=True):
    """A run belongs to this workflow if it has a matching step, or if its task matches a pattern such as `task9_*`."""

    task: str | None = None


class Pack(_Strict, frozen=True, kw_only=True):
    """A file of rules. With `when` it is a workflow, and its rules are the steps of a task."""

    pack: Name
    about: str = ""
    when: When | None = None
    rules: Annotated[tuple[Rule, ...], Meta(min_length=1)]
    shared: Annotated[Any, Meta(description="A place for YAML anchors")] = None

    def name_of(self, rule: Rule) -> str:
        return f"{self.pack}/{rule.id}"

    def needs_whole_run(self, rule: Rule) -> bool:
        """Whether a rule is evaluated when a run ends. The others are evaluated after each write."""
        return bool(self.when) or not rule.of_a_write


def flaw_in_when(when: When) -> str | None:
    if when.task and not (when.names or when.where or when.action):
        return None
    return _flaw_in(when)


def flaw(rule: Rule, pack: Pack) -> str | None:
    """Return the first mistake in a rule, or None if it is valid."""
    return next(filter(None, _flaws(rule, pack)), None)


def _flaws(rule: Rule, pack: Pack) -> Iterator[str | None]:
    if sum(getattr(rule, name) is not None for name in CHECKS) != 1:
        yield f"it needs exactly one of {', '.join(CHECKS)}"
    for selector in rule.selectors():
        has_it = selector is rule.require and rule.require.for_each is not None
        yield _flaw_in(selector, ("it",) if has_it else ())
    if _confuses_reads_and_writes(rule):
        yield "it has `read` where `write` belongs, or the other way round"
    if rule.require and not (rule.require.for_each or pack.when):
        yield "it would hold for every run; give it `for_each`, or give the pack `when`"
    if rule.limit and not (rule.limit.requests or rule.limit.failed_tries):
        yield "limit needs `requests` or `failed_tries`"
    yield from (_flaw_in_step(step) for example in rule.examples for step in example.steps)
    yield from (_flaw_in_path(path) for _, path in _value_paths(rule))
    if rule.dose:
        yield _flaw_in_dose(rule.dose)


def _confuses_reads_and_writes(rule: Rule) -> bool:
    if rule.carry:
        return bool(rule.carry.source.write or rule.carry.target.read)
    return any(selector.read for selector in (rule.of_a_write, rule.require, rule.repaired) if selector)


def _value_paths(rule: Rule) -> list[tuple[Selector, str]]:
    """Return each FHIRPath that picks values out of a step, with the selector of that step."""
    if rule.carry:
        return [(rule.carry.source, rule.carry.take), (rule.carry.target, rule.carry.put)]
    return [(rule.exists, rule.exists.at)] if rule.exists else []


def _flaw_in_step(step: ExampleStep) -> str | None:
    given = list(filter(None, (step.stored, step.rejected, step.unverifiable, step.read)))
    if len(given) != 1 or given[0].get("resourceType") not in RESOURCE_TYPES:
        return "each step of an example needs one of stored, rejected, unverifiable and read, with a resourceType"
    return None


def spelling_warnings(pack: Pack) -> Iterator[str]:
    """Yield a warning for each name that seems misspelt. It is not an error, since servers may extend FHIR."""
    places: list[tuple[str, Selector, str | None]] = [("when", pack.when, pack.when.where)] if pack.when else []
    for rule in pack.rules:
        conditions = [(selector, selector.where) for selector in rule.selectors()]
        places += [(f"rule {rule.id}", *path) for path in (*conditions, *_value_paths(rule))]
    for place, selector, path in places:
        types = [name for name in RESOURCE_TYPES if selector.covers(name)]
        warnings = spelling.warnings_for(expression(path), types) if path else []
        yield from (f"{pack.pack}, {place}: {warning}" for warning in warnings)


def _flaw_in(selector: Selector, variables: tuple[str, ...] = ()) -> str | None:
    if bool(selector.write) == bool(selector.read):
        return "say what it is about with one of `write` and `read`, as in `write: MedicationRequest`"
    if wrong := [name for name in selector.names if name not in (*RESOURCE_TYPES, "orders", "any")]:
        return f"{wrong[0]!r} is not a FHIR resource type; write it as in MedicationRequest, or use `orders` or `any`"
    if selector.read and selector.action:
        return "a read has no `action`"
    return _flaw_in_path(selector.where, variables) if selector.where else None


def _flaw_in_path(text: str, variables: tuple[str, ...] = ()) -> str | None:
    try:
        expression(text, (*VARIABLES, *variables))
    except ValueError as error:
        hint = "; FHIRPath's strings have straight single quotes" if re.search('["“”‘’]', text) else ""
        return f"{' '.join(text.split())[:60]!r}: {error}{hint}"
    return None


def _flaw_in_dose(dose: Dose) -> str | None:
    bounds = [(text, totals.bound(text)) for text in (dose.at_least, dose.at_most) if text]
    if wrong := [text for text, amount in bounds if amount is None]:
        return f"{wrong[0]!r} is not an amount; write it as in 2.5 mg, and add `per: day` for a daily limit"
    amounts = [amount for _, amount in bounds if amount]
    if len(amounts) == 2 and (amounts[0].unit != amounts[1].unit or amounts[0].value > amounts[1].value):
        return "at_least is above at_most, or in a unit of another kind"
    return None if bounds else "dose needs `at_most` or `at_least`"
