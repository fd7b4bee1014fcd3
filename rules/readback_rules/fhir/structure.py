"""What FHIR's definitions say of each element, in STU3, R4 and R5 together. The table loads on first use.

`tools/fhir_definitions.py` writes `structure.txt` from HL7's packages (CC0). Each line is a type or a backbone element,
and then its own elements, those of R4 first and in their order, as `name[*][:type|type][=marks][#role]`:

    *       it repeats
    type    none means a string; `Reference>Patient` is a reference that can have only that target
    marks   M: it is a modifier. S: it is in the summary. O: its order has a meaning. P: it can name the patient whose
            compartment the resource is in
    role    its place among FHIR's "five Ws", such as `what`, `subject` or `recorded`
"""

import functools
import pkgutil
import re
from collections.abc import Iterator
from typing import NamedTuple

_WORD = re.compile(r"(\w+)(\[x\])?(\*?)(?::([^\s=#]+))?(?:=(\w+))?(?:#(\w+))?")
_NUMBERS = ("decimal", "integer", "positiveInt", "unsignedInt")
_COMMON_ELEMENTS = (
    "id meta:Meta implicitRules:uri=M language:code text:Narrative contained*:Resource extension*:Extension "
    "modifierExtension*:Extension=M"
)


class Element(NamedTuple):
    repeats: bool = False
    types: tuple[str, ...] = ()  # R4's first; none if the element is not known
    marks: str = ""
    role: str = ""
    choice: str = ""  # `value`, for `valueQuantity`
    alternatives: tuple[str, ...] = ()  # all the types that the choice offers

    @property
    def type(self) -> str:
        """`number`, `boolean`, or a line of the table. It is empty for a string, and where the type is not known."""
        first = self.types[0].partition(">")[0] if self.types else ""
        return "number" if first in _NUMBERS else first if first == "boolean" or first[:1].isupper() else ""

    @property
    def is_modifier(self) -> bool:
        return "M" in self.marks

    @property
    def is_summary(self) -> bool:
        return "S" in self.marks

    @property
    def is_ordered(self) -> bool:
        return "O" in self.marks

    @property
    def may_name_the_patient(self) -> bool:
        return "P" in self.marks


def element(parent: str, name: str) -> Element:
    """Look up an element. One that its parent lacks is treated like the others of that name, if they all agree."""
    known = elements_of(parent).get(name)
    return known if known is not None else _by_name().get(name, Element())


@functools.lru_cache(maxsize=2048)
def elements_of(parent: str) -> dict[str, Element]:
    """Return a type's elements, in the order that XML prescribes. A choice is there once for each of its types."""
    own = dict(_parsed(_lines().get(parent, "")))
    return {name: found for name, found in _parsed(_COMMON_ELEMENTS) if name not in own} | own


def is_defined(parent: str) -> bool:
    return parent in _lines()


@functools.cache
def names() -> frozenset[str]:
    """Return the name of every element. A choice is there with each of its types, and with none."""
    return frozenset(_by_name()).union(re.findall(r"(\w+)\[x\]", " ".join(_lines().values())))


@functools.cache
def _lines() -> dict[str, str]:
    table = (pkgutil.get_data(__package__, "structure.txt") or b"").decode()
    return dict(line.split(" ", 1) for line in table.splitlines())


@functools.cache
def _by_name() -> dict[str, Element]:
    agreed: dict[str, Element] = {}
    words = {word for line in (_COMMON_ELEMENTS, *_lines().values()) for word in line.split()}
    for name, found in _parsed(" ".join(sorted(words))):
        other = agreed.get(name, found)
        agreed[name] = Element(found.repeats and other.repeats, found.types) if found.type == other.type else Element()
    return agreed


def _parsed(line: str) -> Iterator[tuple[str, Element]]:
    for name, is_choice, repeats, listed, marks, role in _WORD.findall(line):
        types = tuple((listed or "string").split("|"))
        if not is_choice:
            yield name, Element(bool(repeats), types, marks, role)
        for one in types if is_choice else ():
            yield name + one[0].upper() + one[1:], Element(bool(repeats), (one,), marks, role, name, types)
