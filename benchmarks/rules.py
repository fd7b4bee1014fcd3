"""What 50 rules add to a write, off the request path. The method is in docs/measurements/performance.md."""

import json
import sys
import tempfile
import time
from pathlib import Path

import uvloop

import load
from processes import ROOT, fetch, free_port, started

RULES, ROUNDS, SECONDS = 50, 3, 3


def pack(code_of) -> str:
    """Half bound a dose, and half forbid a route, each for one drug."""
    rules = []
    for number in range(RULES):
        drug = f"medication.coding.where(code = '{code_of(number)}').exists()"
        route = f"{drug} and dosageInstruction.route.coding.code.exists(startsWith('{number}x'))"
        check = {"dose": {"write": "MedicationRequest", "where": drug, "at_most": f"{number + 1} g"}}
        check = check if number % 2 else {"forbid": {"write": "MedicationRequest", "where": route}}
        rules.append({"id": f"rule-{number}", "reason": "An example.", **check})
    return json.dumps({"pack": "many", "rules": rules})


def with_children(process) -> float:
    """Seconds of CPU. FHIRPath is evaluated in a child."""
    return sum(sum(one.cpu_times()[:2]) for one in (process, *process.children()))


def cost(folder: Path, server: int, rules: str) -> tuple[float, float]:
    """CPU for each write until all is judged, and the median latency, in ms."""
    port, admin = free_port(), free_port()
    serve = ("serve", "--upstream", f"http://127.0.0.1:{server}/fhir", "--data-dir", folder, "--rules", rules)
    listeners = ("--listen", f"127.0.0.1:{port}", "--admin-listen", f"127.0.0.1:{admin}")
    with started(port, sys.executable, "-m", "readback_proxy", *serve, *listeners) as process:
        cpu = with_children(process)
        waits = sorted(uvloop.run(load.run(port, load.write, 1, SECONDS, pause=0.02)))
        while json.loads(fetch(admin, "/api/v1/status"))["pending"]:
            time.sleep(0.02)
        return (with_children(process) - cpu) / len(waits) * 1e3, waits[len(waits) // 2] * 1e3


def main() -> None:
    server = free_port()
    with (
        tempfile.TemporaryDirectory(dir=ROOT / ".parts") as scratch,
        started(server, sys.executable, ROOT / "benchmarks/upstream.py", server),
    ):
        Path(scratch, "few.yaml").write_text(pack(lambda number: 29046 + number // 2))
        Path(scratch, "all.yaml").write_text(pack(lambda number: 29046))
        cases = {"no rule": "none", "the default": "default"}
        cases |= {"50 rules on 25 drugs": f"{scratch}/few.yaml", "50 rules on this one drug": f"{scratch}/all.yaml"}
        found = {name: [] for name in cases}
        for turn in range(ROUNDS):  # in turns, so that a noisy moment falls on all
            for number, (name, rules) in enumerate(cases.items()):
                found[name].append(cost(Path(scratch, f"{turn}-{number}"), server, rules))
    for name, rounds in found.items():
        cpu, wait = (sorted(figures)[ROUNDS // 2] for figures in zip(*rounds, strict=True))
        print(f"{name}: {cpu:.1f} ms of CPU a write, median latency {wait:.2f} ms")


if __name__ == "__main__":
    main()
