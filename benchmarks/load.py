"""The requests that benchmarks send, and two ways of sending them: as fast as they are answered, or at a fixed rate."""

import asyncio
import itertools
import json
import re
import sys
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
CREATE = b'"request":{"method":"POST","url":"MedicationRequest"}'
ENTRY = b'{"fullUrl":"urn:uuid:5c1f0e9b-7a10-4c1f-8a55-%012d","resource":%b,' + CREATE + b"}"
HISTORY = [{"role": role, "content": "word " * 200} for role in ("user", "assistant") * 20][:-1]
TURN = json.dumps({"model": "m", "stream": True, "messages": HISTORY}).encode()
patients = itertools.count()


def read() -> bytes:
    return HEAD % b"GET /fhir/Patient/1" + b"\r\n"


def post(target: bytes, body: bytes, headers: bytes = b"Content-Type: application/fhir+json\r\n") -> bytes:
    return HEAD % (b"POST " + target) + headers + b"Content-Length: %d\r\n\r\n" % len(body) + body


def write() -> bytes:
    return post(b"/fhir/MedicationRequest", BODY % next(patients))


def bundle(entries: int = 100) -> bytes:
    listed = b",".join(ENTRY % (number, BODY % next(patients)) for number in range(entries))
    return post(b"/fhir", b'{"resourceType":"Bundle","type":"transaction","entry":[%b]}' % listed)


def turn() -> bytes:
    return post(b"/v1/chat/completions", TURN, b"Content-Type: application/json\r\n")


async def exchange(reader, writer, request: bytes) -> float:
    """The seconds to the whole answer, or to a stream's first token. Any answer but a success is an error."""
    began = time.perf_counter()
    writer.write(request)
    head = await reader.readuntil(b"\r\n\r\n")
    if head[9:10] != b"2":
        raise RuntimeError(f"the proxy answered {head[9:12].decode()}")
    length = LENGTH.search(head)
    await (reader.readexactly(int(length[1])) if length else reader.readuntil(b'"content"'))
    seconds = time.perf_counter() - began
    if not length:
        await reader.readuntil(b"\r\n0\r\n\r\n")
    return seconds


async def run(port: int, request, connections: int, seconds: float, pause: float = 0, most: int = sys.maxsize):
    """The latencies, when each connection sends its next request once the last is answered."""
    latencies, end, sent = [], time.perf_counter() + seconds, itertools.count()

    async def connection() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while time.perf_counter() < end and next(sent) < most:
            latencies.append(await exchange(reader, writer, request()))
            if pause:
                await asyncio.sleep(pause)
        writer.close()

    await asyncio.gather(*(connection() for _ in range(connections)))
    return latencies


async def at_rate(port: int, request, rate: int, seconds: float) -> list[float]:
    """The latencies, when a slow answer holds up no later request."""
    free = [await asyncio.open_connection("127.0.0.1", port) for _ in range(8)]

    async def one() -> float:
        connection = free.pop() if free else await asyncio.open_connection("127.0.0.1", port)
        latency = await exchange(*connection, request())
        free.append(connection)
        return latency

    began, sent = time.perf_counter(), []
    for number in range(int(rate * seconds)):
        await asyncio.sleep(began + number / rate - time.perf_counter())
        sent.append(asyncio.create_task(one()))
    latencies = await asyncio.gather(*sent)
    for _, writer in free:
        writer.close()
    return latencies
