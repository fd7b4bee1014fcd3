"""Decides whether a request to a model is inert: it only asks for an answer, so sending it again changes nothing.

Providers keep adding ways for a request to make them run a tool. So `inert.txt` lists every allowed field, at every
depth, and a request with any other field is assumed to have side effects.
"""

import functools
import pkgutil
import re
from collections.abc import Container, Iterable
from fnmatch import fnmatchcase
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote

from readback_rules.conversation.providers.registry import model_in
from readback_rules.fhir.bodies import text

NO_TYPE = "-"
_OF_INVOKE = ("anthropic", "converse", "chat")
_UNDERSCORE = re.compile("_([a-z])")
_ANY = r"(?s).*"
_FIELD = re.compile(r"([\w*-]+)(?:([=!:])(.+))?")
# The allowed paths below `model_upstream`. Any other, such as an agent's or a session's, may keep state or run tools.
_ROUTE = re.compile(
    r"(?:/(?:api|openai|anthropic|inference|models|v\d\w*|endpoints/openapi"
    r"|(?:deployments|projects|locations|publishers)/[^/]+))*"
    r"/(?:chat/completions|responses|messages|api/chat"
    r"|models/[^/]+:(?:rawPredict|streamRawPredict|generateContent|streamGenerateContent)"
    # Of Bedrock's ARNs, only those of models. That of a stored prompt may declare tools, or stand for an agent.
    r"|model/(?:(?!arn:)|arn:[\w:-]+:(?:foundation-model|provisioned-model|(?:application-)?inference-profile)/)[^/]+"
    r"/(?:converse|converse-stream|invoke|invoke-with-response-stream))/?"
)
# Model names are too many to list. Those that match this have built-in tools that the request does not show.
_MODEL_WITH_TOOLS = re.compile(r"search|:online|compound|sonar|@preset/|^agents?[:/]", re.IGNORECASE)


class Field(NamedTuple):
    shape: str = ""  # the name of the shape that an object here must have; empty if none is allowed, `*` for anything
    pattern: re.Pattern[str] | None = None  # what a plain value here must match; None if none is allowed
    is_required: bool = False


Fields = dict[str, Field]


def is_inert(form: str, body: Any, inert_answers: Container[str]) -> bool:
    """Whether a request's body is inert. `inert_answers` has the ids of the answers to earlier inert requests.

    A request may only continue one of those, since any other history that the provider keeps might declare tools.
    """
    if not isinstance(body, dict) or _MODEL_WITH_TOOLS.search(text(body, "model") or ""):
        return False
    follows = body.get("previous_response_id")
    is_known = follows is None or (isinstance(follows, str) and follows in inert_answers)
    return is_known and any(_has_shape(shape, body) for shape in (_OF_INVOKE if form == "invoke" else [form]))


def has_inert_envelope(target: str, headers: Iterable[tuple[str, str]]) -> bool:
    """Whether the route, query and headers are all allowed. `target` is what follows `model_upstream`."""
    path, _, query = target.partition("?")
    parameters = {name for name, _ in parse_qsl(query, keep_blank_values=True)}
    is_known = _ROUTE.fullmatch(unquote(path)) is not None and parameters <= shapes()["query"][NO_TYPE].keys()
    is_known &= not _MODEL_WITH_TOOLS.search(model_in(path))
    return is_known and all(_is_inert_header(name.lower(), value) for name, value in headers)


@functools.cache
def shapes() -> dict[str, dict[str, Fields]]:
    """Parse `inert.txt` into the allowed fields, by the name of the shape and then by the object's `type`."""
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


def _has_shape(shape: str, node: dict[str, Any]) -> bool:
    kind = NO_TYPE if node.get("type") is None else node["type"]
    if not isinstance(kind, str) or (fields := shapes()[shape].get(kind)) is None:
        return False
    given = {name: value for name, value in node.items() if name != "type" and value is not None and value != []}
    has_required = all(name in given for name, field in fields.items() if field.is_required)
    known = ((fields.get(_as_listed(shape, name)), value) for name, value in given.items())
    return has_required and all(field is not None and _allows(field, value) for field, value in known)


def _as_listed(shape: str, name: str) -> str:
    return _UNDERSCORE.sub(lambda found: found[1].upper(), name) if shape.startswith("gemini") else name


def _allows(field: Field, value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return field.shape == "*" or all(_allows_item(field, item) for item in items)


def _allows_item(field: Field, item: Any) -> bool:
    if isinstance(item, dict):
        return bool(field.shape) and _has_shape(field.shape, item)
    return not isinstance(item, list) and field.pattern is not None and bool(field.pattern.fullmatch(str(item)))


def _is_inert_header(name: str, value: str) -> bool:
    known = shapes()["headers"][NO_TYPE]
    if name in known:
        return _allows(known[name], value.replace(",", " ").split())
    return any(fnmatchcase(name, family) for family in known)
