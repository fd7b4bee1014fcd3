"""Tells the patients and resources of several FHIR servers apart.

In the ledger, a named server's patient is `NAME/Patient/ID`, and the detail of each of its events has its name. The
server with no name has neither, so a ledger with one server stays as it is when a second is added.
"""

import re
from collections.abc import Iterable
from typing import TypeVar

from msgspec.structs import replace

from readback_rules.events import Detail, Event

UNKNOWN = "?"  # A conversation names a patient, and does not say on which of several servers.
NAME = r"[a-z][a-z0-9_]{0,31}"

_PREFIX = re.compile(rf"({NAME}|\?)/")

E = TypeVar("E", bound=Event)


def on(server: str, name: str) -> str:
    """Return a patient's name, or a resource's key or id, as it is known across servers."""
    return f"{server}/{name}" if server and not _PREFIX.match(name) else name


def split(name: str) -> tuple[str, str]:
    """Return the server, and the name by which that server knows the patient."""
    found = _PREFIX.match(name)
    return (found[1], name[found.end() :]) if found else ("", name)


def bare(patients: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(split(patient)[1] for patient in patients))


def only(server: str, patients: Iterable[str]) -> list[str]:
    """Return one server's patients, as it knows them."""
    return [name for its, name in map(split, patients) if its == server]


def of_patients(patients: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(split(patient)[0] for patient in patients))


def may_be_on(server: str, patient: str | None, known: list[str]) -> bool:
    """Whether an id from a conversation may mean this server's patient. `known` are the run's patients."""
    return patient is None or on(server, patient) in known or patient not in bare(known)


def as_typed(patient: str) -> str:
    """Read `[NAME/][Patient/]ID`."""
    server, name = split(patient)
    return on(server, f"Patient/{name.removeprefix('Patient/')}")


def of_detail(detail: Detail | None) -> str:
    """What a hub or a run records has the server only in its patients' names."""
    return "" if detail is None else detail.server or (split(detail.patients[0])[0] if detail.patients else "")


def stamped(server: str, event: E) -> E:
    """Return one server's event as the ledger holds it. The original is unchanged, since its check may still use it."""
    if not server or (detail := event.detail) is None:
        return event
    patients = tuple(on(server, patient) for patient in detail.patients)
    return replace(event, detail=replace(detail, server=server, patients=patients))


def make_local(server: str, detail: Detail | None) -> None:
    """Undo `stamped`, except that the detail keeps the server's name."""
    if server and detail and of_detail(detail) == server:
        detail.server, detail.patients = server, tuple(one.removeprefix(f"{server}/") for one in detail.patients)
