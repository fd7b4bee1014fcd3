"""Decides, for erasure, whether a record is about a given patient, however the record identifies them.

A `IdentifierIndex` collects which ids and identifiers belong together. A `PatientMatcher` uses it to classify each
mention of a patient as this patient, another patient, or unknown. An identifier that two patients share proves nothing.
A name or birth date can only show that a record is about someone else.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from readback_rules.fhir.patient_refs import Identifier, PatientRef


class Whose(IntEnum):
    """Whose record it is. If a record names several patients, the highest value counts."""

    ANOTHERS = 0
    UNKNOWN = 1
    THEIRS = 2


class PatientQuery(NamedTuple):
    """The patient to erase, as the operator and the FHIR server identify them."""

    patient: str | None
    numbers: Sequence[Identifier] = ()  # an empty value means that the patient has no identifier in that system
    also: Sequence[str] = ()  # more texts to search for, such as a name
    on_server: Sequence[PatientRef] | None = None  # the server's matches, which may be several; None without an answer
    server: str = ""  # the name of the patient's FHIR upstream
    url: str = ""  # its URL, in a fleet whose sidecars give that name to several


class IdentifierIndex:
    def __init__(self) -> None:
        self._by_id: dict[str, set[PatientRef]] = defaultdict(set)
        self._sealed: dict[str, set[str]] = defaultdict(set)
        self._systems: dict[str, set[str]] = defaultdict(set)  # the systems in which each value occurs
        self._holders: dict[Identifier, set[str]] = defaultdict(set)

    def note(self, naming: PatientRef) -> None:
        for number in naming.numbers:
            self._systems[number.value].add(number.system)
            if naming.patient:
                self._holders[number].add(naming.patient)
        if naming.patient:
            self._by_id[naming.patient].add(naming)
            # Agents mistake an identifier for an id, so an id is also a value to try against the digests.
            self._systems.setdefault(naming.patient.removeprefix("Patient/"), set())

    def note_digests(self, patient: str, sealed: Iterable[str]) -> None:
        """Record the digests of the identifiers that the server showed for a patient."""
        self._sealed[patient].update(sealed)

    def namings(self, patient: str) -> set[PatientRef]:
        return self._by_id.get(patient, set())

    def systems_of(self, patient: str) -> set[str]:
        """Return the systems in which the patient is known to have an identifier."""
        plain = {number.system for naming in self.namings(patient) for number in naming.numbers}
        return plain | {sealed.rpartition("|")[0] for sealed in self._sealed.get(patient, ())}

    def identifiers_of(self, patient: str) -> set[Identifier]:
        """Return a patient's identifiers. One known only by digest is found only if its value was seen elsewhere."""
        sealed = self._sealed.get(patient, set())
        systems = {one.rpartition("|")[0] for one in sealed}
        candidates = (Identifier(system, value) for system in systems for value in self._systems)
        plain = {number for naming in self.namings(patient) for number in naming.numbers}
        return plain | {number for number in candidates if number.sealed(patient) in sealed}

    def holders(self, number: Identifier) -> set[str]:
        sealed = (patient for patient, digests in self._sealed.items() if number.sealed(patient) in digests)
        return {*self._holders.get(number, ()), *sealed}

    def systems_with(self, value: str) -> set[str]:
        """Return the systems in which somebody has this value."""
        found = set(self._systems.get(value, ()))
        for patient, digests in self._sealed.items():
            digest = Identifier("", value).sealed(patient)
            found.update(sealed.removesuffix(digest) for sealed in digests if sealed.endswith(digest))
        return found - {""}

    def with_inferred_system(self, number: Identifier) -> list[Identifier]:
        """Add the system if only one has this value. Short values are skipped, since they often collide by chance."""
        systems = self.systems_with(number.value) if not number.system and len(number.value) >= 6 else set()
        return [Identifier(system, number.value) for system in systems if len(systems) == 1]

    def is_contradicted(self, patient: str, number: Identifier) -> bool:
        """Whether the server showed only other values in this system. An agent may have mixed up two patients."""
        sealed = self._sealed.get(patient, set())
        return number.sealed(patient) not in sealed and any(one.startswith(f"{number.system}|") for one in sealed)

    def has_holder(self, number: Identifier) -> bool:
        return number in self._holders


class PatientMatcher:
    def __init__(self, register: IdentifierIndex, wanted: PatientQuery) -> None:
        """Raise ValueError if what the operator gave could mean two patients."""
        for naming in wanted.on_server or ():
            register.note(naming)
            register.note_digests(naming.patient or "", (one.sealed(naming.patient or "") for one in naming.numbers))
        self._register = register
        self._server_answered = wanted.on_server is not None
        given = {_with_system(register, number) for number in wanted.numbers if number.value}
        self.patient = patient = _only_patient(register, wanted.patient, given)

        known, self._ambiguous = _identifiers_of(register, patient, given)
        self.numbers = known - self._ambiguous
        # Nobody else has these values in any system, so they identify the patient even without a system.
        self.values = {one.value for one in self.numbers if register.systems_with(one.value) <= {one.system}}
        self.all_values = {number.value for number in known}
        self._systems = {number.system for number in (*wanted.numbers, *known)}
        self._systems |= register.systems_of(patient) if patient else set()
        self._own = register.namings(patient) if patient else set()
        self.has_known_identifiers = self._server_answered or bool(self._systems)  # also if they are known to have none

    def whose(self, namings: Iterable[PatientRef]) -> Whose | None:
        """Return whose record has these mentions, or None if there are none."""
        return max(map(self._whose, namings), default=None)

    def _whose(self, naming: PatientRef) -> Whose:
        if naming.patient and self.patient:
            return Whose.THEIRS if naming.patient == self.patient else Whose.ANOTHERS
        if naming.patient:  # the operator gave only an identifier, and no known patient has it
            systems = self._register.systems_of(naming.patient)
            is_ruled_out = self._server_answered or any(number.system in systems for number in self.numbers)
            return Whose.ANOTHERS if is_ruled_out else Whose.UNKNOWN
        found = set(map(self._by_number, naming.numbers))
        if Whose.THEIRS in found:
            return Whose.THEIRS
        if Whose.ANOTHERS in found or self._has_other_name_or_birth_date(naming):
            return Whose.ANOTHERS
        return Whose.UNKNOWN

    def _by_number(self, number: Identifier) -> Whose:
        if number in self.numbers:
            return Whose.THEIRS
        if not number.system and (number.value in self.values or f"Patient/{number.value}" == self.patient):
            return Whose.THEIRS
        is_alike = number.value in self.all_values and not (number.system and number.system in self._systems)
        if number in self._ambiguous or (is_alike and not self._register.has_holder(number)):
            return Whose.UNKNOWN
        is_compared = number.system in self._systems if number.system else bool(self._systems)
        return (
            Whose.ANOTHERS
            if is_compared or self._server_answered or self._register.has_holder(number)
            else Whose.UNKNOWN
        )

    def _has_other_name_or_birth_date(self, naming: PatientRef) -> bool:
        names = {word for own in self._own for word in own.names}
        born = {own.birth_date for own in self._own if own.birth_date}
        is_a_day = re.fullmatch(r"\d{4}-\d\d-\d\d", naming.birth_date)
        if born and is_a_day and not any(naming.birth_date.startswith(date) for date in born):
            return True
        return bool(names and naming.names) and not any(own.startswith(tuple(naming.names)) for own in names)


def _only_patient(register: IdentifierIndex, patient: str | None, given: set[Identifier]) -> str | None:
    """Return the one patient that an id and some identifiers mean, if known. Raise ValueError if they conflict."""
    holders = {holder for number in given for holder in register.holders(number)}
    if holders and (patient not in holders if patient else len(holders) > 1):
        listed = ", ".join(sorted(holders)[:5])
        raise ValueError(f"that identifier belongs to {listed}; check it, or name one patient by their id")
    return patient or next(iter(holders), None)


def _identifiers_of(
    register: IdentifierIndex, patient: str | None, given: set[Identifier]
) -> tuple[set[Identifier], set[Identifier]]:
    """Return every identifier seen for a patient, and those among them that may be someone else's."""
    known = given | (register.identifiers_of(patient) if patient else set())
    known |= {found for number in known for found in register.with_inferred_system(number)}
    shared = {number for number in known if register.holders(number) - {patient}}
    contradicted = {number for number in known - given if patient and register.is_contradicted(patient, number)}
    return known, shared | contradicted


def _with_system(register: IdentifierIndex, number: Identifier) -> Identifier:
    if number.system:
        return number
    if len(systems := register.systems_with(number.value)) > 1:
        raise ValueError(f"that identifier is in use in {' and '.join(sorted(systems))}; give it as 'SYSTEM|VALUE'")
    return Identifier(next(iter(systems), ""), number.value)
