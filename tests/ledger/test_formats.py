"""A ledger of each format opens, whole, in this release.

Each folder in `fixtures/` holds a ledger as SQL, and what was read from it when it was made. Once its format is
released, a folder is never changed. `python tests/ledger/test_formats.py` makes the one for the current format.
"""

import asyncio
import contextlib
import json
import sqlite3
import sys
import tempfile
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1]))

from readback_proxy.ledger.storage import schema
from support.fhir import STOP, bundle, entry, order
from support.product import TIMEOUT, in_process, readback
from support.servers import ehr_server
from support.talk import ACCEPTED, create, transcript

FIXTURES = Path(__file__).parents[1] / "fixtures"
CURRENT = FIXTURES / f"format-{len(schema.MIGRATIONS)}"
KEY = FIXTURES / "invented.key"


async def read(folder):
    flags = ("--data-dir", folder, "--encryption-key-file", KEY, "--json")
    assert (await readback("ledger", "verify", *flags)).json["intact"]
    lists = ("writes", "findings", "runs", "changes", "orders")
    return {what: (await readback(what, *flags)).json["items"] for what in lists}


def holds(now, then):
    """A later release may add fields."""
    if isinstance(then, dict):
        return all(holds(now[name], value) for name, value in then.items())
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then


def test_the_current_format_has_a_fixture():
    assert CURRENT.is_dir()


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("format-*")), ids=lambda path: path.name)
async def test_a_ledger_of_this_format_opens_whole_and_can_be_added_to(fixture, ehr, folder):
    folder.mkdir()
    with contextlib.closing(sqlite3.connect(folder / schema.FILE)) as db:
        db.executescript((fixture / "ledger.sql").read_text())
    expected = json.loads((fixture / "expected.json").read_text())
    assert holds(await read(folder), expected)  # as it is, with no migration
    backup, folder = folder / schema.FILE, folder.with_name("restored")
    for command in (("restore", backup), ("rebuild",)):
        assert (await readback("ledger", *command, "--data-dir", folder, "--encryption-key-file", KEY)).code == 0
    assert holds(await read(folder), expected)
    async with in_process(ehr.base, folder, encryption_key_file=KEY) as proxy:
        await proxy.fhir("POST MedicationRequest", order(77))
        assert await proxy.verdicts() == [*(write["verdict"] for write in expected["writes"]), "confirmed"]


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("format-*")), ids=lambda path: path.name)
async def test_an_erasure_finds_a_patient_in_a_ledger_of_this_format(fixture, folder):
    folder.mkdir()
    with contextlib.closing(sqlite3.connect(folder / schema.FILE)) as db:
        db.executescript((fixture / "ledger.sql").read_text())
    flags = ("--data-dir", folder, "--encryption-key-file", KEY)
    await readback("ledger", "rebuild", *flags)
    writes = json.loads((fixture / "expected.json").read_text())["writes"]
    found = (await readback("ledger", "erase", "ada-quill", "--dry-run", "--json", *flags)).json
    assert (found["writes"], found["unattributed"]) == (sum(one["patient"] == "Patient/ada-quill" for one in writes), 0)


async def make(folder):
    why = {"by": "night pharmacist", "reason": "called the ward"}
    async with ehr_server() as ehr:
        async with in_process(ehr.base, folder) as proxy:
            await proxy.fhir(
                "POST", bundle("batch", entry(order(1)), entry(order(2, subject={"reference": "Patient/2"})))
            )
            await proxy.idle()
            await proxy.api("ledger/erase", why | {"patient": "2"})
        async with in_process(ehr.base, folder, mode="enforce", hold=TIMEOUT, encryption_key_file=KEY) as proxy:
            await proxy.fhir("GET MedicationRequest?patient=ada-quill")
            await proxy.fhir("POST MedicationRequest", order(3), {"X-Sandbox-Fault": "lose", "X-Readback-Run": "r"})
            wrong = await proxy.fhir("POST MedicationRequest", order(4), {"X-Sandbox-Fault": "tenfold"})
            await proxy.api(
                f"findings/{(await proxy.findings())[0]['id']}/acknowledge", why | {"reached_patient": "no"}
            )
            await proxy.fhir(f"PATCH MedicationRequest/{wrong.json['id']}", STOP)
            await proxy.fhir("POST MedicationRequest", order(6), {"X-Sandbox-Fault": "reject", "X-Readback-Run": "t"})
            await proxy.submit(transcript((create(order(6)), ACCEPTED), "I ordered a CBC."), "t")
            await proxy.idle()
        async with in_process(ehr.base, folder, follow=(86400,), encryption_key_file=KEY) as proxy:
            name = (await proxy.fhir("POST MedicationRequest", order(8, status="draft"))).json["id"]
            draft = (await proxy.writes())[-1]["id"]
            ehr.store.put("MedicationRequest", name, order(9))
            await proxy.api(f"orders/{draft}/recheck", {})
    CURRENT.mkdir(exist_ok=True)
    (CURRENT / "expected.json").write_text(json.dumps(await read(folder), indent=1) + "\n")
    with contextlib.closing(sqlite3.connect(folder / schema.FILE)) as db:
        marks = [
            f"PRAGMA {name} = {db.execute(f'PRAGMA {name}').fetchone()[0]};"
            for name in ("application_id", "user_version")
        ]
        (CURRENT / "ledger.sql").write_text("\n".join([*marks, *db.iterdump(), ""]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(make(Path(scratch)))
