"""Tells which kinds of data a read asked for, from its resource type and its `category` parameter."""

from collections.abc import Collection
from urllib.parse import unquote

from readback_rules.events import Data

_BY_TYPE: dict[str, Data] = {
    "DocumentReference": "notes",
    "Composition": "notes",
    "ClinicalImpression": "notes",
    "ImagingStudy": "imaging",
    "ImagingSelection": "imaging",
    "Media": "imaging",
    "Observation": "results",
    "DiagnosticReport": "results",
}
# FHIR's observation categories, HL7 v2's table 0074, and the LOINC parts that US Core uses.
_BY_CATEGORY: dict[str, Data] = {
    "laboratory": "labs",
    "lab": "labs",
    "vital-signs": "vitals",
    "imaging": "imaging",
    "rad": "imaging",
    "lp29684-5": "imaging",
}


def asked_for(resource_type: str, query: str) -> tuple[Data, ...]:
    if (usual := _BY_TYPE.get(resource_type)) != "results":
        return (usual,) if usual else ()
    parameters = (parameter.partition("=") for parameter in query.split("&"))
    tokens = (token for name, _, value in parameters if name == "category" for token in unquote(value).split(","))
    kinds = {_BY_CATEGORY.get(token.rpartition("|")[2].lower(), "results") for token in tokens}
    return tuple(sorted(kinds)) or ("results",)


def in_words(kinds: Collection[str]) -> str:
    return "+".join(sorted(set(kinds))) or "none"
