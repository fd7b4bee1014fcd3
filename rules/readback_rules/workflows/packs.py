"""A pack of rules, as its file has it. The JSON Schema for editors is made from these types."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from readback_rules.events import Action, Kind, Severity
from readback_rules.fhir import spelling
from readback_rules.fhir.fhirpath import expression
from readback_rules.fhir.types import ORDERS, RESOURCE_TYPES
from readback_rules.orders import totals

Standing = Literal["kept", "broken", "unknown", "idle"]  # with the last, the rule had nothing to judge
Name = Annotated[str, Meta(pattern="^[a-z][a-z0-9-]{0,47}$")]
Path = Annotated[str, Meta(min_length=1, description="FHIRPath")]
Types = Annotated[str | tuple[str, ...], Meta(description="Resource types, `orders` or `any`")]

VARIABLES = ("before", "sent", "proxy")
CHECKS = ("forbid", "dose", "exists", "attachment", "require", "order", "carry", "repaired", "limit")


class _Strict(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, omit_defaults=True):
    pass


class Selector(_Strict, frozen=True, kw_only=True):
    """Writes as the record holds them, or reads."""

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
    """Bounds on each dose, or on a day's doses, such as `40 mEq`."""

    at_most: str | None = None
    at_least: str | None = None
    per: Literal["dose", "day"] = "dose"


class Exists(Selector, frozen=True, kw_only=True):
    """The references at a path lead to something that the record holds."""

    at: Path


class Require(Selector, frozen=True, kw_only=True):
    """A write must be stored: once, or after each step that `for_each` selects, which `where` knows as %it."""

    for_each: Selector | None = None


class Carry(_Strict, frozen=True, kw_only=True):
    """What a write has at `put` must be among what an earlier read had at `take`."""

    source: Selector
    take: Path
    target: Selector
    put: Path


class Limit(_Strict, frozen=True, kw_only=True):
    """A run breaks the rule when it reaches one of these."""

    requests: Annotated[int, Meta(ge=1)] | None = None
    failed_tries: Annotated[int, Meta(ge=2)] | None = None


class ExampleStep(_Strict, frozen=True, kw_only=True):
    """One of `stored`, `rejected`, `unverifiable` and `read`, each with a resource."""

    stored: dict[str, Any] | None = None
    rejected: dict[str, Any] | None = None
    unverifiable: dict[str, Any] | None = None
    read: dict[str, Any] | None = None
    before: dict[str, Any] | None = None
    times: Annotated[int, Meta(ge=1, le=1000)] = 1


class Example(_Strict, frozen=True, kw_only=True):
    expect: Standing
    steps: tuple[ExampleStep, ...] = ()
    record: Annotated[tuple[str, ...], Meta(description="The references that lead to something")] = ()


class Rule(_Strict, frozen=True, kw_only=True):
    """It has one of the checks from `forbid` to `limit`."""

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
        """What it selects, if one write is enough to judge it."""
        return self.forbid or self.dose or self.exists or self.attachment

    def selectors(self) -> Iterator[Selector]:
        carried = (self.carry.source, self.carry.target) if self.carry else ()
        each = self.require and self.require.for_each
        yield from filter(None, (self.of_a_write, self.require, each, self.repaired, *carried, *(self.order or ())))


class When(Selector, frozen=True, kw_only=True):
    """A run is of this workflow if it has such a step, or if its task's name fits the pattern, as `task9_*`."""

    task: str | None = None


class Pack(_Strict, frozen=True, kw_only=True):
    """With `when` it is a workflow, whose rules are its steps."""

    pack: Name
    about: str = ""
    when: When | None = None
    rules: Annotated[tuple[Rule, ...], Meta(min_length=1)]
    shared: Annotated[Any, Meta(description="A place for YAML anchors")] = None

    def name_of(self, rule: Rule) -> str:
        return f"{self.pack}/{rule.id}"


def flaw_in_when(when: When) -> str | None:
    if when.task and not (when.names or when.where or when.action):
        return None
    return _flaw_in(when)


def flaw(rule: Rule, pack: Pack) -> str | None:
    if sum(getattr(rule, name) is not None for name in CHECKS) != 1:
        return f"it needs exactly one of {', '.join(CHECKS)}"
    for selector in rule.selectors():
        has_it = selector is rule.require and rule.require.for_each is not None
        if found := _flaw_in(selector, ("it",) * has_it):
            return found
    writes = (rule.of_a_write, rule.require, rule.repaired, rule.carry and rule.carry.target)
    if any(one.read for one in writes if one) or (rule.carry and rule.carry.source.write):
        return "it has `read` where `write` belongs, or the other way round"
    if rule.require and not (rule.require.for_each or pack.when):
        return "it would hold for every run; give it `for_each`, or give the pack `when`"
    if rule.limit and not (rule.limit.requests or rule.limit.failed_tries):
        return "limit needs `requests` or `failed_tries`"
    for example in rule.examples:
        for step in example.steps:
            given = list(filter(None, (step.stored, step.rejected, step.unverifiable, step.read)))
            if len(given) != 1 or given[0].get("resourceType") not in RESOURCE_TYPES:
                return (
                    "each step of an example needs one of stored, rejected, unverifiable and read, with a resourceType"
                )
    paths = [rule.exists.at] if rule.exists else [rule.carry.take, rule.carry.put] if rule.carry else []
    return next(filter(None, map(_flaw_in_path, paths)), None) or (_flaw_in_dose(rule.dose) if rule.dose else None)


def doubts(pack: Pack) -> Iterator[str]:
    """Names that seem misspelt. They are no flaw, since an agent or a server may use what FHIR does not have."""
    places = [("when", pack.when, pack.when.where)] if pack.when else list[tuple[str, Selector, str | None]]()
    for rule in pack.rules:
        paths = [(one, one.where) for one in rule.selectors()]
        paths += [(rule.exists, rule.exists.at)] if rule.exists else []
        paths += [(rule.carry.source, rule.carry.take), (rule.carry.target, rule.carry.put)] if rule.carry else []
        places += [(f"rule {rule.id}", *path) for path in paths]
    for place, selector, path in places:
        about = [name for name in RESOURCE_TYPES if selector.covers(name)]
        found = spelling.warnings_for(expression(path), about) if path else []
        yield from (f"{pack.pack}, {place}: {doubt}" for doubt in found)


def _flaw_in(selector: Selector, more: tuple[str, ...] = ()) -> str | None:
    if bool(selector.write) == bool(selector.read):
        return "say what it is about with one of `write` and `read`, as in `write: MedicationRequest`"
    if wrong := [name for name in selector.names if name not in (*RESOURCE_TYPES, "orders", "any")]:
        return f"{wrong[0]!r} is no FHIR resource type; write it as in MedicationRequest, or use `orders` or `any`"
    if selector.read and selector.action:
        return "a read has no `action`"
    return _flaw_in_path(selector.where, more) if selector.where else None


def _flaw_in_path(text: str, more: tuple[str, ...] = ()) -> str | None:
    try:
        expression(text, (*VARIABLES, *more))
    except ValueError as error:
        hint = "; FHIRPath's strings have straight single quotes" * bool(re.search('["“”‘’]', text))
        return f"{' '.join(text.split())[:60]!r}: {error}{hint}"
    return None


def _flaw_in_dose(dose: Dose) -> str | None:
    bounds = [(text, totals.bound(text)) for text in (dose.at_least, dose.at_most) if text]
    if wrong := [text for text, amount in bounds if amount is None]:
        return f"{wrong[0]!r} is no amount; write it as in 2.5 mg, and a day's with `per: day`"
    amounts = [amount for _, amount in bounds if amount]
    if len(amounts) == 2 and (amounts[0].unit != amounts[1].unit or amounts[0].value > amounts[1].value):
        return "at_least is above at_most, or in a unit of another kind"
    return None if bounds else "dose needs `at_most` or `at_least`"
