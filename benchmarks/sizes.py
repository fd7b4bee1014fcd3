"""What large requests cost, how long they hold up others, and what those beyond a limit do.

The method is in docs/measurements/performance.md.
"""

import asyncio
import gzip
import json
import re
import resource
import sys
import time
from pathlib import Path

import uvloop

import load
import processes
from processes import cpu, free_port
from readback_rules.fhir import xml

MEMORY_CAP = 2**30  # the chart's limit
MIB = 2**20


def note(size: int) -> bytes:
    about = {"resourceType": "Media", "status": "completed", "subject": {"reference": "Patient/1"}}
    return load.post(b"/fhir/Media", json.dumps(about | {"content": {"data": "QUJD" * (size // 4)}}).encode())


def series(points: int, write=lambda resource: json.dumps(resource).encode()) -> bytes:
    parts = [{"code": {"text": f"t{n}"}, "valueQuantity": {"value": n, "unit": "mV"}} for n in range(points)]
    about = {"resourceType": "Observation", "status": "final", "subject": {"reference": "Patient/1"}}
    return load.post(b"/fhir/Observation", write(about | {"component": parts}))


def refused(body: bytes, headers: bytes = b"") -> bytes:
    return load.post(b"/fhir/Refused", body, headers)


# Each with how often it is sent.
CASES = {
    "An attachment of 100 kB": (lambda: note(10**5), 100),
    "1 MB": (lambda: note(10**6), 20),
    "10 MB": (lambda: note(10**7), 3),
    "60 MB": (lambda: note(6 * 10**7), 1),
    "A result with 700 components": (lambda: series(700), 100),
    "7,000": (lambda: series(7000), 20),
    "70,000": (lambda: series(70_000), 3),
    "The same in XML: 700": (lambda: series(700, xml.write), 20),
    "7,000 ": (lambda: series(7000, xml.write), 5),
    "A Bundle of 100 orders": (lambda: load.bundle(100), 20),
    "1,000": (lambda: load.bundle(1000), 5),
    "5,000": (lambda: load.bundle(5000), 1),
    "Beyond a limit: a body of 65 MiB": (lambda: refused(bytes(65 * MIB)).partition(b"\r\n\r\n")[0] + b"\r\n\r\n", 1),
    "1 GiB of zeros, gzipped": (lambda: refused(gzip.compress(bytes(16 * MIB)) * 64, b"Content-Encoding: gzip\r\n"), 1),
    "20 million empty objects": (lambda: refused(b"[" + b"{}," * 20_000_000 + b"0]"), 1),
    "A million levels": (lambda: refused(b"[" * 10**6 + b"]" * 10**6), 1),
    "3 million XML elements": (lambda: refused(b"<Patient>" + b"<a/>" * 3_000_000 + b"</Patient>"), 1),
}


async def send(port: int, admin: int, requests: list[bytes]) -> tuple[float, float]:
    """The mean time to the answer's head, and the longest that a read waited meanwhile."""
    waits, answers = [], []

    async def read_on() -> None:
        connection = await asyncio.open_connection("127.0.0.1", port)
        while True:
            waits.append(await load.exchange(*connection, load.read()))
            await asyncio.sleep(0.01)

    reading = asyncio.create_task(read_on())
    for request in requests:
        reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=8 * MIB)
        began = time.perf_counter()
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        answers.append(time.perf_counter() - began)
        length = load.LENGTH.search(head)
        await (reader.readexactly(int(length[1])) if length else reader.readuntil(b"\r\n0\r\n\r\n"))
        writer.close()
        await asyncio.to_thread(processes.until_idle, admin)
    reading.cancel()
    return sum(answers) / len(answers), max(waits)


def row(server: int, folder: Path, request, times: int) -> str:
    port, admin, requests = free_port(), free_port(), [request() for _ in range(times)]
    with processes.readback(server, port, admin, folder) as process:
        process.rlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        uvloop.run(send(port, admin, [load.write()]))
        used = cpu(process)
        answered, stall = uvloop.run(send(port, admin, requests))
        used, verdicts = cpu(process) - used, processes.verdicts(admin)
        peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024
    verdicts["confirmed"] -= 1
    said = ", ".join(verdict for verdict, count in verdicts.items() if count)
    return f"{answered * 1e3:,.0f} | {used / times * 1e3:,.0f} | {stall * 1e3:,.0f} | {peak:.0f} | `{said}`"


def main() -> None:
    print("| Request | Answered, ms | CPU, ms | Slowest read, ms | Peak MiB | Verdict |\n|---|---:|---:|---:|---:|---|")
    with processes.upstream(server := free_port()):
        for name, case in CASES.items():
            if not sys.argv[1:] or sys.argv[1] in name:
                with processes.folder() as folder:
                    print(f"| {name.strip()} | {row(server, Path(folder), *case)} |", flush=True)


if __name__ == "__main__":
    main()
