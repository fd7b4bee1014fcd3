"""Whether a request to a model only asks for an answer, so that sending it again changes nothing.

Providers keep adding places where a request can make them run a tool. So all that is allowed is listed, at every
depth, in `inert.txt`, and anything else is taken to act.
"""

import functools
import pkgutil
import re
from collections.abc import Container, Iterable
from fnmatch import fnmatchcase
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from readback_rules.fhir.bodies import text

NO_TYPE = "-"
_ANY = r"(?s).*"
_FIELD = re.compile(r"([\w*-]+)(?:([=!:])(.+))?")
# Below `model_upstream`. Any other route, such as an agent's or a session's, may keep state and have tools of its own.
_ROUTE = re.compile(
    r"(?:/(?:api|openai|anthropic|inference|models|v\d\w*|endpoints/openapi"
    r"|(?:deployments|projects|locations|publishers)/[^/]+))*"
    r"/(?:chat/completions|responses|messages|models/[^/]+:(?:rawPredict|streamRawPredict))/?"
)
# Names of models cannot be listed. These bring tools that no field shows.
_MODEL_WITH_TOOLS = re.compile(r"search|:online|compound|sonar|@preset/|^agents?[:/]", re.IGNORECASE)


class Field(NamedTuple):
    shape: str = ""  # empty for a plain value; `*` for anything
    pattern: re.Pattern[str] | None = None  # of a plain value; None if it takes none
    is_required: bool = False


Fields = dict[str, Field]


def is_inert(form: str, body: Any, inert_answers: Container[str]) -> bool:
    """`inert_answers` are the ids of the answers to earlier inert requests. A kept history can declare tools."""
    if not isinstance(body, dict) or _MODEL_WITH_TOOLS.search(text(body, "model") or ""):
        return False
    follows = body.get("previous_response_id")
    return (follows is None or (isinstance(follows, str) and follows in inert_answers)) and _fits(form, body)


def is_sent_plainly(target: str, headers: Iterable[tuple[str, str]]) -> bool:
    """`target` is what follows the path of `model_upstream`."""
    path, _, query = target.partition("?")
    parameters = {name for name, _ in parse_qsl(query, keep_blank_values=True)}
    is_known = _ROUTE.fullmatch(path) is not None and parameters <= shapes()["query"][NO_TYPE].keys()
    return is_known and all(_is_inert_header(name.lower(), value) for name, value in headers)


@functools.cache
def shapes() -> dict[str, dict[str, Fields]]:
    """By name, and then by `type`."""
    table = (pkgutil.get_data(__package__, "inert.txt") or b"").decode().replace("\n  ", " ")
    found: dict[str, dict[str, Fields]] = {}
    for head, *fields in (line.split() for line in table.splitlines() if line and line[0] != "#"):
        name, _, types = head.removesuffix(":").partition("/")
        for kind in (types or NO_TYPE).split(","):
            found.setdefault(name, {})[kind] = dict(map(_field, fields))
    return found


def _field(word: str) -> tuple[str, Field]:
    found = _FIELD.fullmatch(word)
    assert found is not None
    name, sign, rest = found.groups("")
    if sign == ":":
        shape, may_be_plain, pattern = rest.partition("?")
        return name, Field(shape, re.compile(pattern or _ANY) if may_be_plain else None)
    return name, Field(pattern=re.compile(rest or _ANY), is_required=sign == "!")


def _fits(shape: str, node: dict[str, Any]) -> bool:
    kind = NO_TYPE if node.get("type") is None else node["type"]
    if not isinstance(kind, str) or (fields := shapes()[shape].get(kind)) is None:
        return False
    given = {name: value for name, value in node.items() if name != "type" and value is not None and value != []}
    has_required = all(name in given for name, field in fields.items() if field.is_required)
    return has_required and all(name in fields and _holds(fields[name], value) for name, value in given.items())


def _holds(field: Field, value: Any) -> bool:
    return field.shape == "*" or all(_is_one(field, item) for item in (value if isinstance(value, list) else [value]))


def _is_one(field: Field, item: Any) -> bool:
    if isinstance(item, dict):
        return bool(field.shape) and _fits(field.shape, item)
    return not isinstance(item, list) and field.pattern is not None and bool(field.pattern.fullmatch(str(item)))


def _is_inert_header(name: str, value: str) -> bool:
    known = shapes()["headers"][NO_TYPE]
    if name in known:
        return _holds(known[name], value.replace(",", " ").split())
    return any(fnmatchcase(name, family) for family in known)
