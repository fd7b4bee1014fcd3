"""Whether some bytes speak of a patient. Erasure needs this for what no index covers, such as a malformed request."""

import json
import re
from collections.abc import Iterable
from urllib.parse import unquote

from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import identifiers

SHORTEST_TEXT = 4

_END = r"(?![\w-]|\.\w)"
_KEY = re.compile(r"\b[A-Z][A-Za-z]{2,40}/[\w.-]{1,64}")


class Mentions:
    """A short or numeric id could be anyone's dose or code, so it counts only where it stands for a patient."""

    def __init__(self, patient: str, known: Iterable[Resource], also: Iterable[str], resources: Iterable[str]) -> None:
        """`known` are the patient's own Patient resources, and `resources` the keys of their orders and results."""
        name = patient.removeprefix("Patient/")
        is_telling = len(name) >= 8 and not name.isdigit()
        before = r"(?<![\w-])" if is_telling else r"(?:Patient/|\b(?:patient|subject|subject:Patient)=)"
        texts = {form for text in also for form in (text, json.dumps(text)[1:-1], text.replace(" ", "+"))}
        others = (rf"(?<!\w)(?i:{re.escape(text)})(?!\w)" for text in sorted(texts))
        self._named = re.compile("|".join([before + re.escape(name) + _END, *others]))
        self._name = "" if texts else name
        numbers = {number for resource in known for number in identifiers(resource) if number[0]}
        self._numbers = [(system, re.compile(rf'[|"]{re.escape(value)}{_END}')) for system, value in numbers]
        self._resources = frozenset(resources)

    def names_the_patient(self, content: bytes) -> bool:
        text = _readable(content)
        if self._name in text and self._named.search(text):
            return True
        return any(system in text and value.search(text) for system, value in self._numbers)

    def names_a_resource(self, content: bytes) -> bool:
        return bool(self._resources) and not self._resources.isdisjoint(_KEY.findall(_readable(content)))


def _readable(content: bytes) -> str:
    if content[:2] in (b"\xff\xfe", b"\xfe\xff"):
        text = content.decode("utf-16", errors="replace")
    else:
        try:
            text = content.decode()
        except UnicodeDecodeError:
            text = content.decode("latin-1")
    return unquote(text.replace("\\/", "/"))
