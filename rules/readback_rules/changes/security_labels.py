"""Finds the security labels that a server dropped or weakened. They are the only part of `meta` that is compared."""

from readback_rules.events import Difference
from readback_rules.fhir.bodies import Resource, dicts, dig
from readback_rules.fhir.resources import code_of

# HL7's levels of confidentiality, from unrestricted to very restricted.
_LEVELS = [f"http://terminology.hl7.org/CodeSystem/v3-Confidentiality|{code}" for code in "ULMNRV"]


def lost(sent: Resource, stored: Resource) -> list[Difference]:
    """A lost label exposes a record, but changes no care, so it is not clinical. A stricter level loses nothing."""
    labels = dicts(dig(sent, "meta", "security"))
    held = {code_of(label): label for label in dicts(dig(stored, "meta", "security"))} if labels else {}
    level = max((code for code in held if code in _LEVELS), key=_LEVELS.index, default="")
    kept = {*held, *_LEVELS[: _LEVELS.index(level) if level else 0]}
    return [
        Difference(f"meta.security[{index}]", label, held.get(level) if code_of(label) in _LEVELS else None, False)
        for index, label in enumerate(labels)
        if code_of(label) not in kept
    ]
