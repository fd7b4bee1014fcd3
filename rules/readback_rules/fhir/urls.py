"""Redacts URLs before they are stored. A URL keeps its path, and the parameters that FHIR defines.

Any other parameter could be a credential, so its value becomes `redacted`. `search_parameters.txt` has the names that
FHIR R4 defines (HL7, CC0); `tests/rules/fhir/test_urls.py` writes it.
"""

import functools
import pkgutil
import re
from urllib.parse import unquote

from readback_rules.fhir.types import RESOURCE_TYPES

REDACTED = "redacted"

_GENERAL_PARAMETERS = frozenset(
    """
    _at _contained _containedType _content _count _elements _filter _format _has _id _in _include _language
    _lastUpdated _list _maxresults _pretty _profile _query _revinclude _score _security _since _sort _source _summary
    _tag _text _total _type fhir_cm fhir_vs persist
    """.split()  # noqa: SIM905
)
# Parameters that are certainly credentials, and so never narrow a search. Being absent here keeps nothing unredacted.
_CREDENTIAL = re.compile(
    r"key|sig|jwt|auth(?:orization)?|(?:access|id|refresh|auth|api|bearer|session|xamzsecurity)?token|j?sessionid"
    r"|.*(?:apikey|subscriptionkey|secret|password|signature|credential)"
)
_QUERY = re.compile(r"(\?|(?<!&)#(?=[\w.-]+=))")  # a fragment with parameters is treated as a query
_AMPERSAND = re.compile(r"&(?!#\w+;|(?:apos|quot|lt|gt);)")  # not the `&` that starts an XML entity
_USER = re.compile(r"(?<=/)[^/@\s]+(?=@[^/@]*$)")
_AUTHORITY = re.compile(r"/\\*+/[^/\\]*+")
_PATH_PARAMETER = re.compile(r";([\w.~%-]+=[^;/\\]*)")
_NAME = re.compile(r"[\w.:%$\[\]-]{1,60}")
_NESTED = re.compile(r"[?;#&]([\w.:-]+)=")
_REDACTION = re.compile(rf"[=?&;#]{REDACTED}\b|/{REDACTED}@")


def redact(url: str, may_search: bool = True) -> str:
    """Redact a URL. Unless `may_search`, redact search parameters too: in a POST, `code` can only be an API key."""
    path, mark, query = _parts(url)
    if "@" in path and (authority := _AUTHORITY.search(path)):
        path = path[: authority.start()] + _USER.sub(REDACTED, authority[0]) + path[authority.end() :]
    if ";" in path:
        path = _PATH_PARAMETER.sub(lambda found: f";{_redact_parameter(found[1])}", path)
    return path + mark + _redact_query(query, may_search and mark == "?" and _is_search_path(path))


def redact_condition(condition: str) -> str:
    """Redact an If-None-Exist condition. Clients send it as a bare query, as `Type?query`, or as a whole URL."""
    before, mark, _ = condition.partition("?")
    return redact(condition) if mark and "=" not in before.partition(";")[0] else _redact_query(condition, True)


def parameters(query: str) -> list[str]:
    return _AMPERSAND.split(query)


def is_redacted(text: str) -> bool:
    return REDACTED in text and _REDACTION.search(text) is not None


def nonstandard_parameters(url: str, may_search: bool = True) -> tuple[list[str], list[str]]:
    """Return the parameters that redaction would change: those in the path, and those in the query."""
    path, _, query = url.partition("?")
    is_search = may_search and _is_search_path(path)
    return _PATH_PARAMETER.findall(path), [part for part in query.split("&") if not _is_standard(part, is_search)]


def is_credential(parameter: str) -> bool:
    """Whether the name in `name=value` is that of a credential."""
    return _CREDENTIAL.fullmatch(re.sub(r"[-_]", "", parameter.partition("=")[0].lower())) is not None


def without_credentials(query: str) -> str:
    return "&".join(part for part in query.split("&") if not is_credential(part))


def standard_parameters(query: str) -> str:
    return "&".join(part for part in query.split("&") if _is_standard(part, True) and not is_redacted(part))


def lost_a_search_parameter(condition: str) -> bool:
    """Whether redaction removed a parameter that may have narrowed this condition."""
    return is_redacted(f"?{condition}") and is_redacted(f"?{without_credentials(condition) or REDACTED}")


def _parts(url: str) -> list[str]:
    return [*_QUERY.split(url, maxsplit=1), "", ""][:3]


def _redact_query(query: str, is_search: bool) -> str:
    return "&".join(part if _is_standard(part, is_search) else _redact_parameter(part) for part in parameters(query))


def _is_search_path(path: str) -> bool:
    last = path.rstrip("/\\").rpartition("/")[2].partition(";")[0]
    return last in RESOURCE_TYPES or last in ("", "_search") or last[0] == "$"


def _is_standard(parameter: str, is_search: bool) -> bool:
    name, _, value = parameter.partition("=")
    if not _is_defined(name, is_search):
        return not parameter
    inner = _NESTED.findall(unquote(value))  # a value may itself be a link, or a media type
    return all(_is_defined(one, False) or one.lower() in ("charset", "fhirversion") for one in inner)


def _is_defined(name: str, is_search: bool) -> bool:
    """Whether FHIR defines a parameter, which may have a modifier or a chain, as in `subject:Patient.identifier`."""
    names = _search_parameters() if is_search else _GENERAL_PARAMETERS
    return name in names or all(link.partition(":")[0] in names for link in unquote(name).split("."))


def _redact_parameter(parameter: str) -> str:
    """Redact the value. With no value or an odd name, redact everything, since the name itself may be the secret."""
    name, _, value = parameter.partition("=")
    return f"{name}={REDACTED}" if value.strip("=") and _NAME.fullmatch(name) else REDACTED


@functools.cache
def _search_parameters() -> frozenset[str]:
    return _GENERAL_PARAMETERS.union((pkgutil.get_data(__package__, "search_parameters.txt") or b"").decode().split())
