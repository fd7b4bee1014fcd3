"""Known quirks that raise no alert. What a suppression hides is still recorded and counted.

A finding with several differences is hidden only if every one of them is covered. To cover a clinical difference, a
suppression must name the value that was sent, and also the value that was stored unless the server dropped it.

A server that does one thing to every order does it to a different value each time. So in place of a value, a
suppression may say `anything`, for one exact path, or `unsettled`, for what Readback could not compare.
"""

import hashlib
import re
from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from readback_rules.changes.elements import is_within, path_is_clinical, without_indexes
from readback_rules.events import Difference, Kind
from readback_rules.fhir.bodies import dicts, dig, dump
from readback_rules.fhir.types import BOOKKEEPING, RESOURCE_TYPES
from readback_rules.fhir.values import same_value
from readback_rules.findings.severities import KINDS, USUAL
from readback_rules.orders import describing

NOTHING, ANYTHING, UNSETTLED = "nothing", "anything", "unsettled"
_WITH_DIFFERENCES = ("altered", "no_effect")
# A `no_effect` suppression without a path hides only findings without differences, and those never page.
_PAGING = {kind for kind, severity, _ in USUAL if severity == "critical"} - {"no_effect"}
_URGENT_PRIORITIES = ("stat", "asap", "urgent")


class Suppression(Struct, frozen=True, omit_defaults=True, kw_only=True):
    kind: Kind
    resource_type: str = ""  # empty for any
    path: str = ""
    value: tuple[str, ...] = ()  # as sent
    stored: tuple[str, ...] = ()
    because: str = ""  # words in the verdict's reason
    owner: str
    reason: str
    expires: float
    # A suppression's id is a digest that outlives an erasure. Without a salt, it would confirm a guess at a dose.
    salt: str = ""

    @property
    def id(self) -> str:
        return "s" + hashlib.sha256(dump(self)).hexdigest()[:11]

    @property
    def is_sweeping(self) -> bool:
        """Whether it hides all findings of a kind that can page."""
        return not self.path and self.kind in _PAGING and self.resource_type not in BOOKKEEPING

    @property
    def is_of_a_detail(self) -> bool:
        """Whether all that it hides is that an element is dropped, which names no drug, patient or amount."""
        is_dropped = bool(self.path) and self.stored in ((), (NOTHING,))
        return is_dropped and not re.search(
            "(?i)^(medication|subject|patient|code|value|status)|doseAndRate", self.path
        )

    def flaw(self) -> str | None:
        if self.kind not in KINDS:
            return f"{self.kind!r} is not a kind of finding; use one of {', '.join(KINDS)}"
        if self.resource_type and self.resource_type not in RESOURCE_TYPES:
            return f"{self.resource_type!r} is not a FHIR resource type; write it as in MedicationRequest"
        if self.path and self.kind not in _WITH_DIFFERENCES:
            return f"a {self.kind} finding has no path; take it out"
        if not self.path and (self.kind == "altered" or self.value or self.stored):
            return "it needs the path of the difference, as in `path: priority`"
        if self.path and path_is_clinical(self.path, self.resource_type) and not self.value:
            return f"{self.path} is clinical, so name the value that was sent, as in `value: routine`"
        if ANYTHING in (*self.value, *self.stored) and not self.resource_type:
            return f"`{ANYTHING}` needs a resource_type"
        if self.path == "priority" and {value.lower() for value in self.value} & {*_URGENT_PRIORITIES}:
            return "a change to a priority of stat, asap or urgent cannot be suppressed"
        return None

    def covers(self, difference: Difference) -> bool:
        path = without_indexes(difference.path)
        if not self.path or not is_within(path, self.path):
            return False
        if ANYTHING in (*self.value, *self.stored) and (path != self.path or _is_urgency(difference)):
            return False
        stored = self.stored or ((NOTHING,) if difference.clinical else ())
        is_named = self.value and self.value != (UNSETTLED,)
        sent_fits = _is_among(difference.sent, self.value) if is_named else not difference.clinical
        return sent_fits and (not stored or _is_among(difference.stored, stored))


def apply(
    suppressions: Iterable[Suppression],
    kind: Kind,
    resource_type: str,
    reason: str,
    found: list[Difference],
    now: float,
) -> tuple[tuple[str, ...], list[Difference]]:
    """Return the ids of the suppressions that hide a finding. If none do, also leave out the covered differences."""
    fitting = [
        s
        for s in suppressions
        if s.kind == kind and s.resource_type in ("", resource_type) and now < s.expires and s.because in reason
    ]
    if kind == "stored_despite_error" and any(difference.clinical for difference in found):
        return (), found
    if not found or kind not in _WITH_DIFFERENCES:
        return tuple(s.id for s in fitting if not s.path)[:1], found
    covers = [next((s for s in fitting if s.covers(difference)), None) for difference in found]
    if left := [difference for difference, cover in zip(found, covers, strict=True) if cover is None]:
        return (), left
    return tuple(sorted({cover.id for cover in covers if cover})), found


def for_finding(kind: Kind, resource_type: str, reason: str, found: list[Difference]) -> list[Suppression]:
    """Return the narrowest suppressions that would hide this finding. They have no owner and no expiry yet."""
    known_type = resource_type if resource_type in RESOURCE_TYPES else ""
    blank = Suppression(kind=kind, resource_type=known_type, owner="", reason="", expires=0)
    if not found or kind not in _WITH_DIFFERENCES:
        return [replace(blank, because=reason if kind == "unverifiable" else "")]
    each = (
        replace(
            blank,
            path=without_indexes(one.path),
            value=_forms(one.sent) if one.clinical else (UNSETTLED,) * path_is_clinical(one.path, known_type),
            stored=_forms(one.stored) if one.clinical else (),
        )
        for one in found
    )
    return list(dict.fromkeys(each))


def _is_urgency(difference: Difference) -> bool:
    return difference.path == "priority" and str(difference.sent).lower() in _URGENT_PRIORITIES


def _forms(value: Any) -> tuple[str, ...]:
    """Return a name for a value, or for each item of a list."""
    if isinstance(value, list):
        return tuple(form for item in value for form in _forms(item))
    if not isinstance(value, dict):
        plain = NOTHING if value is None else describing.number(value)
        return (dump(plain).decode() if plain in (ANYTHING, UNSETTLED) else plain,)
    return (describing.quantity(value) or describing.concept(value) or dump(value).decode(),)


def _is_among(value: Any, named: tuple[str, ...]) -> bool:
    if value is None:
        return NOTHING in named
    if isinstance(value, list):
        return all(_is_among(item, named) for item in value)
    forms = [value, *_forms(value)]
    if isinstance(value, dict):
        forms += [describing.concept(value), *(coding.get("code") for coding in dicts(dig(value, "coding")))]
    return ANYTHING in named or any(same_value(name, form) for name in named for form in forms)
