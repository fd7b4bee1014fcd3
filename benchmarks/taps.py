"""What the model tap adds to the first token, and how long a note takes to judge. See docs/performance.md."""

import asyncio
import json
import statistics
import sys
import tempfile
import time

import uvloop

from proxy import ROOT, free_port, started
from readback_proxy.runs.vocabulary import vocabulary
from readback_rules.claims import chart, judging, names, reading

sys.path.insert(0, str(ROOT / "tests"))
from support import corpus

TURNS = 1000
NOTES = 30
HISTORY = [{"role": role, "content": "word " * 200} for role in ("user", "assistant") * 20][:-1]


async def first_tokens(ports: dict[str, int]) -> dict[str, list[float]]:
    body = json.dumps({"model": "m", "stream": True, "messages": HISTORY}).encode()
    request = b"POST /v1/chat/completions HTTP/1.1\r\nHost: m\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
    connections = {name: await asyncio.open_connection("127.0.0.1", port) for name, port in ports.items()}
    waits: dict[str, list[float]] = {name: [] for name in ports}
    for _ in range(TURNS):  # in turns, so that a noisy moment falls on all
        for name, (reader, writer) in connections.items():
            began = time.perf_counter()
            writer.write(request)
            await reader.readuntil(b'"content"')
            waits[name].append((time.perf_counter() - began) * 1e3)
            await reader.readuntil(b"0\r\n\r\n")
            await asyncio.sleep(0.002)
    return waits


def tap() -> None:
    ports = {"direct": free_port(), "observe": free_port(), "enforce": free_port()}
    upstream = f"http://127.0.0.1:{ports['direct']}"

    def proxy(mode: str, folder: str):
        serve = ("serve", "--upstream", f"{upstream}/fhir", "--data-dir", f"{folder}/{mode}", "--mode", mode)
        listeners = ("--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0", "--model-upstream", upstream)
        command = (sys.executable, "-m", "readback_proxy", *serve, *listeners)
        return started(ports[mode], *command, "--model-listen", f"127.0.0.1:{ports[mode]}")

    model = started(ports["direct"], sys.executable, ROOT / "benchmarks/upstream.py", ports["direct"])
    with (
        tempfile.TemporaryDirectory(dir=ROOT / ".parts") as folder,
        model,
        proxy("observe", folder) as process,
        proxy("enforce", folder),
    ):
        time.sleep(5)  # for the vocabulary
        waits = uvloop.run(first_tokens(ports))
        memory = process.memory_info().rss / 2**20
    direct = statistics.median(waits.pop("direct"))
    for mode, found in waits.items():
        p99 = statistics.quantiles(found, n=100)[98]
        print(f"first token, {mode}: {statistics.median(found) - direct:.2f} ms added (median), p99 {p99:.2f} ms")
    print(f"memory with the tap and the vocabulary: {memory:.0f} MiB")


def notes() -> None:
    """Notes of the corpus end to end, against all their orders; and one of them after the others' first halves."""
    cases, times = [case for case in corpus.cases("tuned") if case["where"] == "note"], {}
    for first in range(0, 10 * NOTES, 10):
        for name, part in (("one plan", 0.5), ("many plans", 1)):
            (own, *others), texts = cases[first:], []
            while len(" ".join([*texts, own["text"]]).split()) < 2000:
                texts.append(others[len(texts)]["text"][: int(part * len(others[len(texts)]["text"]))])
            text = "\n\n".join([*texts, own["text"]])
            placed = [
                entry for case in (own, *others[: len(texts) * (part == 1)]) for entry in case.get("placed") or ()
            ]
            times.setdefault(name, []).append(judged(text, placed))
    for name, found in times.items():
        took, claims, orders = (statistics.median(column) for column in zip(*found, strict=True))
        print(f"a 2,000-word note with {name}: {took:.0f} ms, for {claims:.0f} claims and {orders:.0f} orders")


def judged(text: str, placed: list[str]) -> tuple[float, int, int]:
    known, resources = vocabulary(), [corpus.resource(entry) for entry in placed]
    names.read.cache_clear()
    began = time.perf_counter()
    items = [item for resource in resources if (item := chart.item(resource, "stored", known, action="create"))]
    claims = reading.read(text, known, is_note=True)
    judging.judge(claims, items, known)
    return (time.perf_counter() - began) * 1e3, len(claims), len(items)


def accuracy() -> None:
    for name in ("held-out-notes", "held-out-answers"):
        for label, (caught, due, false, clean) in corpus.scores(corpus.cases(name)).items():
            print(f"{name}, {label}: caught {caught} of {due}; false alarms {false} of {clean}")


if __name__ == "__main__":
    tap()
    notes()
    accuracy()
