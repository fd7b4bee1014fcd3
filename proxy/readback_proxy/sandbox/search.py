"""The search parameters that agents and checks use most."""

import operator
from collections.abc import Callable, Iterable

from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.resources import identifiers, subject_of, what_is_ordered
from readback_rules.fhir.values import timestamp

_ORDERINGS = {"ge": operator.ge, "gt": operator.gt, "le": operator.le, "lt": operator.lt}


def _token(value: str, held: Iterable[tuple[str, str]]) -> bool:
    system, bar, code = value.rpartition("|")
    return any(code in (its_code, "") and (not bar or system == its_system) for its_system, its_code in held)


def _code(resource: Resource, value: str) -> bool:
    codings = dicts(dig(what_is_ordered(resource), "coding"))
    return _token(value, ((text(coding, "system") or "", text(coding, "code") or "") for coding in codings))


def _subject(resource: Resource, value: str) -> bool:
    return f"/{subject_of(resource)}".endswith(f"/{value}")


def _last_updated(resource: Resource, value: str) -> bool:
    moment = value[2:] if "T" in value else f"{value[2:]}T00:00:00Z"
    since = timestamp(moment)
    if value[:2] not in _ORDERINGS or since is None:
        raise ValueError("_lastUpdated takes ge, gt, le or lt, and then a date or an instant")
    return bool(_ORDERINGS[value[:2]](timestamp(resource["meta"]["lastUpdated"]) or 0, since))


PARAMETERS: dict[str, Callable[[Resource, str], bool]] = {
    "_id": lambda resource, value: resource["id"] == value,
    "_lastUpdated": _last_updated,
    "code": _code,
    "identifier": lambda resource, value: _token(value, identifiers(resource)),
    "patient": _subject,
    "status": lambda resource, value: resource.get("status") == value,
    "subject": _subject,
}
_OF_THE_RESULT = ("_count", "_format", "_offset", "_pretty", "_total", "_totalMethod")


def search(resources: Iterable[Resource], parameters: list[tuple[str, str]]) -> list[Resource]:
    """Raises ValueError for what it does not know, since an ignored parameter would widen a condition."""
    tests = [(name, values.split(",")) for name, values in parameters if name not in _OF_THE_RESULT]
    for name, _ in tests:
        if name not in PARAMETERS:
            raise ValueError(f"the sandbox has no search parameter {name}; it has {', '.join(PARAMETERS)}")
    return [
        resource
        for resource in resources
        if all(any(PARAMETERS[name](resource, value) for value in values) for name, values in tests)
    ]
