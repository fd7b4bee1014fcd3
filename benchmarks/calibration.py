"""How long `readback calibration` takes over 100,000 invented predictions, from start to exit."""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from readback_proxy.ledger.storage.chain import new_id
from readback_proxy.ledger.storage.store import Store
from readback_rules.events import Event, Judged, OutcomeDetail, OutcomeKnown, VerdictDetail

PREDICTIONS = 100_000
AIM = 10.0
INPUTS = ("notes", "labs", "notes+labs", "notes+labs+imaging")


def rows(agents: int, digits: int) -> Iterator[str]:
    chance = random.Random(1)
    yield "probability,outcome" + ",agent,case,inputs" * (agents > 1)
    for case in range(PREDICTIONS // agents):
        risk = chance.betavariate(1, 4)
        happened = int(chance.random() < risk)
        for agent in range(agents):
            row = f"{risk ** chance.uniform(0.5, 1.2):.{digits}f},{happened}"
            yield row + f",agent-{agent},{case},{chance.choice(INPUTS)}" * (agents > 1)


def events() -> Iterator[Event]:
    """What a ledger holds of the same predictions, but for their requests and reads."""
    for number, row in enumerate(list(rows(4, 2))[1:]):
        probability, happened, agent, case, _ = row.split(",")
        patients = (f"Patient/{case}",)
        stored = {
            "resourceType": "RiskAssessment",
            "status": "final",
            "subject": {"reference": patients[0]},
            "prediction": [{"outcome": {"text": "In-hospital mortality"}, "probabilityDecimal": float(probability)}],
        }
        facts = {"verdict": "confirmed", "told": "success", "action": "create", "seconds": 0, "reads": 1}
        detail, body = VerdictDetail(patients=patients, resource_id=str(number)), json.dumps(stored).encode()
        yield Judged(subject=new_id(), resource_type="RiskAssessment", agent=agent, detail=detail, body=body, **facts)
        if agent == "agent-3":
            known = {"name": "in_hospital_death", "happened": happened == "1", "known": time.time() + 3600}
            yield OutcomeKnown(subject=new_id(), detail=OutcomeDetail(patients=patients, **known))


def seconds(*source: object) -> float:
    began = time.perf_counter()
    command = (sys.executable, "-m", "readback_proxy", "calibration", *map(str, source), "--json")
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert report["used"] == PREDICTIONS
    return time.perf_counter() - began


def main() -> None:
    print(f"| {PREDICTIONS:,} predictions | Seconds | Aim |\n|---|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for title, agents, digits in (
            ("Probabilities of two digits", 1, 2),
            ("All distinct", 1, 12),
            ("Two digits, with every breakdown", 4, 2),
            ("All distinct, with every breakdown", 4, 12),
        ):
            (path := Path(folder) / "predictions.csv").write_text("\n".join(rows(agents, digits)))
            print(f"| {title} | {seconds(path):.1f} | {AIM:.0f} |", flush=True)
        (store := Store(home := Path(folder) / "ledger")).append(*events())
        store.close()
        print(f"| Two digits, from a ledger | {seconds('--data-dir', home):.1f} | {AIM:.0f} |")


if __name__ == "__main__":
    main()
