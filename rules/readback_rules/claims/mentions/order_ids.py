"""The ids of orders that a text cites."""

import re

from readback_rules.fhir.types import ORDERS

_ID = r"(?=[\w.-]*\d)[A-Za-z0-9](?:[A-Za-z0-9.-]{0,62}[A-Za-z0-9])?(?![\w/]|-|\.\.\.|…)"
_CITED = re.compile(
    rf"\b((?:{'|'.join(sorted(ORDERS))})/{_ID})|"
    rf"\b(?i:(?:order|request|prescription|referral) ?(?:id\b|number|ref\b|#)|(?<=\()(?:id|order)\b)"
    rf"(?: is)?[\s:#=]*({_ID})"
)


def cited(sentence: str) -> list[str]:
    """Each is a reference, such as `MedicationRequest/7`, or a bare id."""
    return list(dict.fromkeys(reference or bare for reference, bare in _CITED.findall(sentence)))


def shape(order_id: str) -> tuple[str, int]:
    """Ids from one source have one shape: the same letters at the start, and the same length."""
    prefix = re.match(r"[A-Za-z]*[g-zG-Z][A-Za-z]*-?", order_id)
    return "digits" if order_id.isdigit() else prefix[0] if prefix else "", len(order_id)
