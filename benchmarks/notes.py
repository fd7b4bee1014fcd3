"""How long a note takes to judge. See docs/measurements/performance.md."""

import statistics
import sys
import time

from processes import ROOT
from readback_proxy.config.vocabulary import vocabulary
from readback_rules.claims import chart, names, reading, scoring
from readback_rules.claims.verify import rulings

sys.path.insert(0, str(ROOT / "tests"))
from support import corpus

NOTES = 30


def notes() -> None:
    """Notes of the corpus end to end, against all their orders; and one of them after the others' first halves."""
    cases, times = [case for case in corpus.cases("tuned") if case.where == "note"], {}
    for first in range(0, 10 * NOTES, 10):
        for name, part in (("one plan", 0.5), ("many plans", 1)):
            (own, *others), texts = cases[first:], []
            while len(" ".join([*texts, own.text]).split()) < 2000:
                texts.append(others[len(texts)].text[: int(part * len(others[len(texts)].text))])
            text = "\n\n".join([*texts, own.text])
            placed = [entry for case in (own, *others[: len(texts) * (part == 1)]) for entry in case.placed]
            times.setdefault(name, []).append(judged(text, placed))
    for name, found in times.items():
        took, claims, orders = (statistics.median(column) for column in zip(*found, strict=True))
        print(f"a 2,000-word note with {name}: {took:.0f} ms, for {claims:.0f} claims and {orders:.0f} orders")


def judged(text: str, placed: list[str]) -> tuple[float, int, int]:
    known, resources = vocabulary(), [scoring.resource(entry) for entry in placed]
    names.read.cache_clear()
    began = time.perf_counter()
    items = [item for resource in resources if (item := chart.item(resource, "stored", known, action="create"))]
    claims = reading.read(text, known, is_note=True).claims
    rulings.judge(claims, items, known)
    return (time.perf_counter() - began) * 1e3, len(claims), len(items)


if __name__ == "__main__":
    notes()
