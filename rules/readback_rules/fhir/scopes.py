"""Reads the permissions in SMART on FHIR scopes, versions 1 and 2."""

import re

_SCOPE = re.compile(r"(?:patient|user|system)[/.](\*|all|[A-Za-z]+)\.(read|write|\*|all|c?r?u?d?s?)(\?.*)?")
_LETTERS = {"read": "rs", "write": "cud", "*": "cruds", "all": "cruds"}


def rights(scopes: str, resource_type: str) -> set[str] | None:
    """Return the letters of `cruds` that are granted on a type, or None if there is no SMART scope."""
    found = [scope for word in scopes.split() if (scope := _SCOPE.fullmatch(word))]
    granted = (_LETTERS.get(scope[2], scope[2]) for scope in found if scope[1] in ("*", "all", resource_type))
    return set("".join(granted)) if found else None
