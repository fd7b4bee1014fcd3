"""Searches raw bytes for a patient. Erasure needs this for data that no index covers, such as a malformed request."""

import html
import json
import re
from collections.abc import Iterable
from urllib.parse import unquote

from readback_rules.fhir.patient_refs import Identifier

_END = r"(?![\w-]|\.\w)"
_NO_MATCH = r"(?!)"
_BY_ID = r"(?:\b(?:patient|subject)(?::Patient)?(?:\._id)?|Patient\?_id)=(?:[\w./-]{1,80},){0,100}"
_BY_NUMBER = r"(?:\b(?:patient|subject)(?::Patient)?[.:]|Patient\?)identifier=\|?"
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\[\\/bfnrt]")
_XML_ENTITY = re.compile(r"&(?:#x?[0-9a-fA-F]{1,7}|amp|apos|quot|lt|gt);")
_NEAR = r"(?:\s*+(?!</[\w:]*dentifier)[^{}\s]){0,80}?\s*+"  # within one identifier, however it is indented
_KEY = re.compile(r"\b[A-Z][A-Za-z]{2,40}/[\w.-]{1,64}")


class PatientTextSearch:
    """A bare id could be a dose, a code or someone else's id. So it counts only where a patient is expected."""

    def __init__(
        self,
        patient: str | None,
        numbers: Iterable[Identifier],
        values: Iterable[str],
        also: Iterable[str],
        resources: Iterable[str],
    ) -> None:
        """`values` are the values in `numbers` that nobody else has. `also` holds more texts to search for, such as a
        name. `resources` holds the `Type/id` of the patient's orders."""
        ids = [patient.removeprefix("Patient/")] if patient else []
        numbers, values = sorted(numbers), sorted(values)
        texts = sorted({form for text in also for form in (text, text.replace(" ", "+"))})
        forms = [
            *(rf"(?:Patient/|{_BY_ID}){re.escape(name)}{_END}" for name in ids),
            *(_identifier_pattern(*number) for number in numbers if number.system),
            *(rf"{_BY_NUMBER}{re.escape(value)}{_END}" for value in values),
            *(rf"(?<!\w)(?i:{re.escape(text)})(?!\w)" for text in texts),
        ]
        self._named = re.compile("|".join(forms) or _NO_MATCH)
        self._clues = [""] if texts else [*ids, *(number.value for number in numbers)]  # a fast test before the pattern
        distinctive = [name for name in ids if len(name) >= 8 and not name.isdigit()]
        distinctive += [value for value in values if len(value) >= 6]
        self._bare = re.compile("|".join(rf"(?<![\w.-]){re.escape(one)}{_END}" for one in distinctive) or _NO_MATCH)
        self._distinctive, self._resources = distinctive, frozenset(resources)

    def names_the_patient(self, content: bytes) -> bool:
        text = readable(content)
        return any(clue in text for clue in self._clues) and bool(self._named.search(text))

    def may_name_the_patient(self, content: bytes) -> bool:
        """Also match a bare id or identifier, or one of their resources. Use this if no other patient is involved."""
        text = readable(content)
        if any(one in text for one in self._distinctive) and self._bare.search(text):
            return True
        return not self._resources.isdisjoint(_KEY.findall(text)) or self.names_the_patient(content)


def _identifier_pattern(system: str, value: str) -> str:
    """Return a pattern for an identifier as a search token, or as one object in JSON or XML."""
    token = rf"{re.escape(system)}\|{re.escape(value)}{_END}"
    system, value = (rf"""["']{re.escape(text)}["']""" for text in (system, value))
    return f"{token}|{system}{_NEAR}{value}|{value}{_NEAR}{system}"


def readable(content: bytes) -> str:
    """Decode bytes to text, and undo the escapes of JSON, XML and URLs."""
    if content[:2] in (b"\xff\xfe", b"\xfe\xff"):
        text = content.decode("utf-16", errors="replace")
    else:
        try:
            text = content.decode()
        except UnicodeDecodeError:
            text = content.decode("latin-1")
    text = _XML_ENTITY.sub(lambda found: html.unescape(found[0]), text)
    return unquote(_ESCAPE.sub(lambda found: str(json.loads(f'"{found[0]}"')), text))
