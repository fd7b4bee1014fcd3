"""The facts needed to convert between FHIR XML and JSON: which elements repeat, their types, and their order.

`structure.txt` has these facts for FHIR R4 (HL7, CC0); `tests/rules/fhir/test_xml.py` writes it. Each line is a type or
a backbone element, then its own elements as `name[*][:type]`, where `*` repeats and no type means a string.
"""

import functools
import pkgutil
from typing import NamedTuple


class Element(NamedTuple):
    repeats: bool = False
    type: str = ""  # `number`, `boolean`, or a line of the table; empty for a string, and where it is not known


_COMMON_ELEMENTS = (
    "id meta:Meta implicitRules language text:Narrative contained* extension*:Extension modifierExtension*:Extension"
)


def element(parent: str, name: str) -> Element:
    """Look up an element. One that R4 lacks is treated like R4's other elements of that name, if they all agree."""
    known = elements_of(parent).get(name)
    return known if known is not None else _by_name().get(name, Element())


@functools.lru_cache(maxsize=1024)
def elements_of(parent: str) -> dict[str, Element]:
    """Return a type's elements, in the order that XML prescribes."""
    own = _parsed(_lines().get(parent, ""))
    return {name: found for name, found in _parsed(_COMMON_ELEMENTS).items() if name not in own} | own


@functools.cache
def _lines() -> dict[str, str]:
    table = (pkgutil.get_data(__package__, "structure.txt") or b"").decode()
    return dict(line.split(" ", 1) for line in table.splitlines())


@functools.cache
def _by_name() -> dict[str, Element]:
    agreed: dict[str, Element] = {}
    for line in _lines().values():
        for name, found in _parsed(line).items():
            other = agreed.setdefault(name, found)
            agreed[name] = (
                Element(found.repeats and other.repeats, found.type) if found.type == other.type else Element()
            )
    return agreed


def _parsed(line: str) -> dict[str, Element]:
    words = (word.partition(":") for word in line.split())
    return {name.removesuffix("*"): Element(name.endswith("*"), kind) for name, _, kind in words}
