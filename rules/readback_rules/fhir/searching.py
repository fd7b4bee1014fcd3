"""FHIR search on resources in memory, for the parameters that agents use most.

An unsupported parameter raises an exception, since ignoring it would widen the search.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import product, starmap
from typing import Any

from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import Resource, as_list, dicts, text

Parameters = Sequence[tuple[str, str]]

_RESULT_PARAMETERS = frozenset(
    {"_count", "_elements", "_format", "_include", "_offset", "_pretty", "_sort", "_summary", "_total", "_totalMethod"}
)
_SUBJECT_PATHS = "subject patient for beneficiary participant.actor"
# One table for each type of parameter. It maps a name to the paths that it reads, in any resource and FHIR version.
_TOKENS = {
    "_id": "id",
    "_tag": "meta.tag",
    "code": "code medicationCodeableConcept medication.concept code.concept",
    "vaccine-code": "vaccineCode",
    "component-code": "component.code",
    "combo-code": "code component.code",
    "clinical-status": "clinicalStatus",
    "verification-status": "verificationStatus",
    **{name: name for name in ("identifier", "status", "intent", "priority", "category", "type", "gender", "active")},
}
_REFERENCES = {
    "patient": _SUBJECT_PATHS,
    "subject": _SUBJECT_PATHS,
    "encounter": "encounter context.encounter context",
    "based-on": "basedOn",
    "medication": "medicationReference medication.reference",
    **{name: name for name in ("requester", "performer", "author", "recipient", "sender", "owner")},
}
_DATES = {
    "_lastUpdated": "meta.lastUpdated",
    "date": "effectiveDateTime effectivePeriod effectiveInstant performedDateTime performedPeriod date period start "
    "recordedDate occurrenceDateTime dosageInstruction.timing.event",
    "authoredon": "authoredOn",
    "authored": "authoredOn authored",
    "authored-on": "authoredOn",
    "occurrence": "occurrenceDateTime occurrencePeriod occurrenceTiming.event",
    "recorded-date": "recordedDate",
    "onset-date": "onsetDateTime onsetPeriod",
    "birthdate": "birthDate",
    "sent": "sent",
}
_STRINGS = {"name": "name.text name.family name.given name", "family": "name.family", "given": "name.given"}
PARAMETERS = _TOKENS | _REFERENCES | _DATES | _STRINGS

_DATE = re.compile(r"(eq|ne|gt|ge|lt|le|sa|eb)?(\d{4})(-\d\d)?(-\d\d)?(T.+)?", re.ASCII)
_ALL_TIME = (float("-inf"), float("inf"))


class UnsupportedParameter(Exception):
    """A search parameter is not supported. The message names it."""


def check(parameters: Parameters) -> None:
    for name, _ in parameters:
        if name not in _RESULT_PARAMETERS and name.partition(":")[0] not in PARAMETERS:
            raise UnsupportedParameter(name)


def matches(resource: Resource, parameters: Parameters) -> bool:
    """Whether a resource matches a search. Raise `UnsupportedParameter` only if such a parameter would decide."""
    unknown = None
    for name, values in parameters:
        try:
            if name not in _RESULT_PARAMETERS and values and not _matches_parameter(resource, name, values):
                return False
        except UnsupportedParameter as error:
            unknown = error
    if unknown:
        raise unknown
    return True


def is_untouched(before: Resource, after: Resource, parameter: str) -> bool:
    """Whether a change cannot affect a parameter. An unsupported one is assumed to read all but a few fields."""
    if (name := parameter.partition(":")[0]) in PARAMETERS and "." not in parameter:
        return list(_elements(before, name)) == list(_elements(after, name))
    ignored = dict.fromkeys(("meta", "status", "statusReason", "note"))
    return name in _RESULT_PARAMETERS or before | ignored == after | ignored


def sort(resources: Iterable[Resource], parameters: Parameters) -> list[Resource]:
    found = list(resources)
    for key in reversed([key for name, keys in parameters if name == "_sort" for key in keys.split(",") if key]):
        if (name := key.removeprefix("-")) not in PARAMETERS:
            raise UnsupportedParameter(f"_sort={name}")
        found.sort(key=lambda resource: _sort_key(resource, name), reverse=key != name)
    return found


def references_of(resource: Resource, name: str) -> list[str]:
    """Return the `Type/id` of each resource that a reference parameter points at."""
    if name not in _REFERENCES:
        raise UnsupportedParameter(name)
    addresses = (parse_address(text(node, "reference") or "") for node in _elements(resource, name))
    return [address.key for address in addresses if address]


def _matches_parameter(resource: Resource, parameter: str, values: str) -> bool:
    name, _, modifier = parameter.partition(":")
    if name not in PARAMETERS or "." in modifier:
        raise UnsupportedParameter(parameter)
    nodes = list(_elements(resource, name))
    wanted = [value.replace("\\,", ",") for value in re.split(r"(?<!\\),", values)]
    if modifier == "missing":
        return bool(nodes) != (values == "true")
    if name in _TOKENS and modifier in ("", "not"):
        return any(starmap(_matches_token, product(nodes, wanted))) != (modifier == "not")
    if name in _REFERENCES and (not modifier or modifier[0].isupper()):
        return any(_matches_reference(resource, name, modifier, value) for value in wanted)
    if name in _DATES and not modifier:
        spans = list(filter(None, map(span, nodes)))
        return any(_matches_date(held, value, parameter) for value, held in product(wanted, spans))
    if (name in _STRINGS and modifier in ("", "exact", "contains")) or (name in _TOKENS and modifier == "text"):
        return any(_matches_string(label, value, modifier) for label, value in product(_labels(nodes), wanted))
    raise UnsupportedParameter(parameter)


def _matches_reference(resource: Resource, name: str, resource_type: str, value: str) -> bool:
    prefix = resource_type or ("Patient/" if name == "patient" else "")
    address = parse_address(value)
    suffix = f"/{address.key if address else value}"
    return any(key.startswith(prefix) and f"/{key}".endswith(suffix) for key in references_of(resource, name))


def _labels(nodes: list[Any]) -> Iterator[str]:
    for node in nodes:
        labels = (node, text(node, "text"), *(coding.get("display") for coding in _codings(node)))
        yield from (label for label in labels if isinstance(label, str))


def _elements(resource: Resource, name: str) -> Iterator[Any]:
    for path in PARAMETERS[name].split():
        nodes: list[Any] = [resource]
        for step in path.split("."):
            nodes = [child for node in nodes if isinstance(node, dict) for child in as_list(node.get(step))]
        yield from (node for node in nodes if node is not None)


def _codings(node: Any) -> list[dict[str, Any]]:
    return dicts(node.get("coding")) or [node] if isinstance(node, dict) else []


def _matches_token(node: Any, value: str) -> bool:
    system, bar, code = value.rpartition("|")
    if not isinstance(node, dict):
        return (str(node).lower() if isinstance(node, bool) else str(node)) == code
    return any(
        code in (str(one.get("code", one.get("value"))), "") and (not bar or system == (one.get("system") or ""))
        for one in _codings(node)
    )


def _matches_string(label: str, value: str, modifier: str) -> bool:
    if modifier == "exact":
        return label == value
    return value.casefold() in label.casefold() if modifier else label.casefold().startswith(value.casefold())


def _matches_date(held: tuple[float, float], value: str, parameter: str) -> bool:
    """Compare two dates. Each is a range, as wide as the precision it was written with (FHIR R4, 3.1.1.4.7)."""
    found = _DATE.fullmatch(value)
    if not found or not (asked := span(value.removeprefix(found[1] or "").replace(" ", "+"))):
        raise UnsupportedParameter(f"{parameter} with this value")
    is_above, is_below = held[1] > asked[1], held[0] < asked[0]
    is_within = not (is_above or is_below)
    tests = {"eq": is_within, "ne": not is_within, "gt": is_above, "lt": is_below, "ge": is_above or is_within,
             "le": is_below or is_within, "sa": held[0] >= asked[1], "eb": held[1] <= asked[0]}  # fmt: skip
    return tests[found[1] or "eq"]


def span(node: Any) -> tuple[float, float] | None:
    """Return the start and end of a date or a Period. One with no zone is taken to be in UTC."""
    if isinstance(node, dict):
        return (span(node.get("start")) or _ALL_TIME)[0], (span(node.get("end")) or _ALL_TIME)[1]
    if not isinstance(node, str) or not (found := _DATE.fullmatch(node)):
        return None
    _, year, month, day, time = found.groups("")
    try:
        start = datetime.fromisoformat(f"{year}{month or '-01'}{day or '-01'}{time}")
        start = start if start.tzinfo else start.replace(tzinfo=UTC)
        if day:
            return start.timestamp(), start.timestamp() + (0.001 if "." in time else 1 if time else 86400)
        return start.timestamp(), (start + timedelta(days=31 if month else 366)).replace(day=1).timestamp()
    except (ValueError, OverflowError):
        return None


def _sort_key(resource: Resource, name: str) -> tuple[float, str]:
    first = next(_elements(resource, name), "")
    return ((span(first) or _ALL_TIME)[0], "") if name in _DATES else (0, str(first))
