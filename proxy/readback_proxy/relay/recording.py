"""What the ledger keeps of the requests and answers that cross the relay. It never keeps a credential."""

import contextlib
import os
import time
from collections.abc import Mapping
from urllib.parse import unquote

from readback_proxy.checks.credentials import Credential, redacted
from readback_proxy.relay.delivery import Delivery
from readback_proxy.relay.headers import storable
from readback_rules.events import AnswerDetail, Answered, ReadDetail, ReadRelayed
from readback_rules.fhir import bodies, types

REQUEST_HEADERS = ("content-type", "content-encoding", "if-match", "if-none-exist", "if-none-match", "prefer",
                   "traceparent", "user-agent", "x-request-id")  # fmt: skip
ANSWER_HEADERS = ("content-type", "location", "content-location", "etag", "last-modified", "date", "x-request-id")


def new_id() -> str:
    """Unique across a fleet, and roughly in order of time, which keeps the ledger's indexes compact."""
    return f"{int(time.time()):08x}{os.urandom(6).hex()}"


def kept_headers(headers: Mapping[str, str], names: tuple[str, ...]) -> dict[str, str]:
    return {name: redacted(storable(value)) for name in names if (value := headers.get(name)) is not None}


def answered(exchange: str, delivery: Delivery, credential: Credential) -> Answered:
    body = b"".join(delivery.kept)
    with contextlib.suppress(bodies.Unreadable):
        body = bodies.decompress(body, delivery.headers.get("Content-Encoding", ""))
    return Answered(
        subject=exchange,
        status=delivery.status,
        handed=delivery.handed,
        failure=delivery.failure,
        detail=AnswerDetail(headers=kept_headers(delivery.headers, ANSWER_HEADERS)),
        body=credential.scrubbed(body) or None,
    )


def read(route: list[str], query: str, run: str | None, status: int) -> ReadRelayed:
    """A read's summary. Its patients are those that its address names."""
    if route[:1] == ["Patient"] and len(route) > 1 and route[1][0] not in "$_":
        ids, route = [route[1]], route[2:3] if route[2:] and route[2] in types.RESOURCE_TYPES else route
    else:
        ids = _patients_in(query, by_id=route[:1] == ["Patient"])
    patients = tuple(f"Patient/{storable(patient)}" for patient in ids)
    detail = ReadDetail(patients=patients, run=run) if patients or run else None
    return ReadRelayed(subject=new_id(), resource_type=types.label("".join(route[:1])), status=status, detail=detail)


def _patients_in(query: str, by_id: bool) -> list[str]:
    found = []
    for parameter in query.split("&"):
        name, _, values = parameter.partition("=")
        if name in ("patient", "subject", "subject:Patient", "subject%3APatient") or (by_id and name == "_id"):
            for value in unquote(values).split(",")[:100]:
                kind, _, patient = value.rpartition("/")
                if patient and (not kind or kind.endswith("Patient")):
                    found.append(patient)
    return found
