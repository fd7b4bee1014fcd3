"""Keeps a number of connections busy, each sending its next request when the last is answered."""

import asyncio
import itertools
import json
import re
import time

LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
HEAD = b"%b HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer benchmark-token-0123456789\r\n"
UCUM = "http://unitsofmeasure.org"
ORDER = {
    "resourceType": "MedicationRequest",
    "status": "active",
    "intent": "order",
    "subject": {"reference": "Patient/p%d"},
    "authoredOn": "2026-03-01T08:00:00+01:00",
    "requester": {"reference": "Practitioner/7"},
    "medicationCodeableConcept": {
        "coding": [{"system": "http://www.nlm.nih.gov/research/umls/rxnorm", "code": "29046", "display": "lisinopril"}]
    },
    "dosageInstruction": [
        {
            "text": "10 mg by mouth once a day",
            "route": {"coding": [{"system": "http://snomed.info/sct", "code": "26643006", "display": "Oral"}]},
            "timing": {"repeat": {"frequency": 1, "period": 1, "periodUnit": "d"}},
            "doseAndRate": [{"doseQuantity": {"value": 10, "unit": "mg", "system": UCUM, "code": "mg"}}],
        }
    ],
}
BODY = json.dumps(ORDER).encode()
patients = itertools.count()


def read() -> bytes:
    return HEAD % b"GET /fhir/Patient/1" + b"\r\n"


def write() -> bytes:
    body = BODY % next(patients)
    head = b"Content-Type: application/fhir+json\r\nContent-Length: %d\r\n\r\n" % len(body)
    return HEAD % b"POST /fhir/MedicationRequest" + head + body


async def run(port: int, request, connections: int, seconds: float, pause: float = 0) -> list[float]:
    """The latency of each request. Any answer but a success is an error."""
    latencies, end = [], time.perf_counter() + seconds

    async def connection() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (began := time.perf_counter()) < end:
            writer.write(request())
            head = await reader.readuntil(b"\r\n\r\n")
            if head[9:10] != b"2":
                raise RuntimeError(f"the proxy answered {head[9:12].decode()}")
            await reader.readexactly(int(LENGTH.search(head)[1]))
            latencies.append(time.perf_counter() - began)
            if pause:
                await asyncio.sleep(pause)
        writer.close()

    await asyncio.gather(*(connection() for _ in range(connections)))
    return latencies
