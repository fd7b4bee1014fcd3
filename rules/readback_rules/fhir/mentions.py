"""Whether some bytes speak of a patient. Erasure needs this for what no index covers, such as a malformed request."""

import html
import json
import re
from collections.abc import Iterable
from urllib.parse import unquote

from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import identifiers

_END = r"(?![\w-]|\.\w)"
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\[\\/bfnrt]")
_IN_XML = re.compile(r"&(?:#x?[0-9a-fA-F]{1,7}|amp|apos|quot|lt|gt);")
_NEAR = r"(?:\s*+(?!</[\w:]*dentifier)[^{}\s]){0,80}?\s*+"  # within one identifier, however it is indented
_KEY = re.compile(r"\b[A-Z][A-Za-z]{2,40}/[\w.-]{1,64}")


class Mentions:
    """An id alone could be anyone's, or a dose or a code. It names the patient only where it stands for one."""

    def __init__(self, patient: str, known: Iterable[Resource], also: Iterable[str], resources: Iterable[str]) -> None:
        """`known` are the patient's own Patient resources, and `resources` the keys of their orders and results."""
        name, texts = (
            patient.removeprefix("Patient/"),
            {form for text in also for form in (text, text.replace(" ", "+"))},
        )
        as_patient = rf"(?:Patient/|\b(?:patient|subject|subject:Patient)=){re.escape(name)}{_END}"
        others = (rf"(?<!\w)(?i:{re.escape(text)})(?!\w)" for text in sorted(texts))
        numbers = sorted({number for resource in known for number in identifiers(resource) if number[0]})
        self._named = re.compile("|".join([as_patient, *others, *(_pair(*number) for number in numbers)]))
        self._clues = [""] if texts else [name, *(value for _, value in numbers)]  # far quicker to look for
        is_telling = len(name) >= 8 and not name.isdigit()
        self._bare = re.compile(rf"(?<![\w-]){re.escape(name)}{_END}") if is_telling else None
        self._name, self._resources = name, frozenset(resources)

    def names_the_patient(self, content: bytes) -> bool:
        text = _readable(content)
        return any(clue in text for clue in self._clues) and bool(self._named.search(text))

    def may_name_the_patient(self, content: bytes) -> bool:
        """Also by their bare id, or by one of their resources. That counts where no other patient is concerned."""
        text = _readable(content)
        if self._bare and self._name in text and self._bare.search(text):
            return True
        return not self._resources.isdisjoint(_KEY.findall(text)) or self.names_the_patient(content)


def _pair(system: str, value: str) -> str:
    """An identifier as a search token, or as one object in JSON or XML."""
    token = rf"{re.escape(system)}\|{re.escape(value)}{_END}"
    system, value = (rf"""["']{re.escape(text)}["']""" for text in (system, value))
    return f"{token}|{system}{_NEAR}{value}|{value}{_NEAR}{system}"


def _readable(content: bytes) -> str:
    if content[:2] in (b"\xff\xfe", b"\xfe\xff"):
        text = content.decode("utf-16", errors="replace")
    else:
        try:
            text = content.decode()
        except UnicodeDecodeError:
            text = content.decode("latin-1")
    text = _IN_XML.sub(lambda found: html.unescape(found[0]), text)
    return unquote(_ESCAPE.sub(lambda found: str(json.loads(f'"{found[0]}"')), text))
