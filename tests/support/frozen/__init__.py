"""Frozen behaviour: what the rules say of fixed inputs, kept in `tests/fixtures/frozen` with one JSON object a line."""

from pathlib import Path

from readback_rules.fhir import bodies

FOLDER = Path(__file__).parents[2] / "fixtures" / "frozen"


def read(name):
    return [bodies.load(line) for line in (FOLDER / f"{name}.jsonl").read_bytes().splitlines()]


def write(name, rows):
    (FOLDER / f"{name}.jsonl").write_bytes(b"".join(bodies.dump(row) + b"\n" for row in rows))
