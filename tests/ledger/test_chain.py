"""What is in the ledger stays there, and a change to it shows."""

import contextlib
import sqlite3
import stat
import subprocess
import sys

import pytest

from readback_proxy.base.errors import Problem
from readback_proxy.ledger.maintenance.verify import verify
from readback_proxy.ledger.storage import projections, schema
from readback_proxy.ledger.storage.store import Store
from readback_rules.events import Event
from support.fhir import order
from support.ledgers import sql
from support.product import in_process, readback


@pytest.fixture
async def filled(ehr, folder):
    async with in_process(ehr.base, folder) as proxy:
        for mg, fault in enumerate(("none", "lose", "tenfold"), 1):
            await proxy.fhir("POST MedicationRequest", order(mg), {"X-Sandbox-Fault": fault, "X-Readback-Run": "r"})
            await proxy.idle()
        await proxy.api(f"findings/{(await proxy.findings())[0]['id']}/acknowledge", {"by": "a", "reason": "b"})
        assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}
        assert verify(folder).intact
    return folder


@pytest.mark.parametrize(
    ("statements", "problem"),
    [
        ("UPDATE events SET envelope = replace(envelope, 'not_stored', 'confirmed')", "the event was changed"),
        ("UPDATE events SET type = 'read' WHERE type = 'raised'", "filed under another name"),
        ("UPDATE blobs SET content = replace(content, 'warfarin', 'aspirin')", "was changed"),
        ("DELETE FROM blobs WHERE name = 'body'", "its body was removed"),
        ("DELETE FROM events WHERE position = 3", "removed or reordered"),
        ("DELETE FROM events WHERE position = 1", "removed or reordered"),
        ("UPDATE events SET position = -position WHERE position = 3", "removed or reordered"),
        ("UPDATE findings SET state = 'retracted'", "the index hides"),
        ("DELETE FROM events WHERE position > 5", "cut off the end"),
    ],
)
async def test_tampering_shows(filled, statements, problem):
    sql(filled, statements)
    result = await readback("ledger", "verify", "--data-dir", filled, "--json")
    assert (result.code, result.json["intact"]) == (1, False)
    assert problem in result.json["faults"][0]["problem"]


async def test_an_event_that_is_forged_with_its_hash_breaks_the_next(filled):
    sql(filled, "UPDATE events SET envelope = envelope || ' ', hash = sha256(envelope || ' ') WHERE position = 3")
    assert [(fault.position, fault.problem) for fault in verify(filled).faults] == [
        (4, "the event before this one was replaced")
    ]


async def test_envelopes_and_projections_hold_no_patient_data(filled):
    tables = [
        name for (name,) in sql(filled, "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'blobs'")
    ]
    everything = str([sql(filled, f"SELECT * FROM {table}") for table in tables])
    assert "not_stored" in everything
    assert "ada-quill" not in everything
    assert "warfarin" not in everything


async def test_projections_are_rebuilt_as_they_were(filled):
    before = [sql(filled, f"SELECT * FROM {table}") for table in projections.TABLES]
    for table in projections.TABLES:
        sql(filled, f"DELETE FROM {table}")
    assert (await readback("ledger", "rebuild", "--data-dir", filled)).code == 0
    assert [sql(filled, f"SELECT * FROM {table}") for table in projections.TABLES] == before


async def test_an_event_of_an_unknown_type_is_kept(filled):
    class FromLater(Event, kw_only=True):
        TYPE = "from_a_later_release"

    with contextlib.closing(Store(filled)) as store:
        store.append(FromLater(subject="x", body=b"kept"))
        store.rebuild()
    assert verify(filled).intact
    assert sql(filled, "SELECT type FROM events")[-1] == (FromLater.TYPE,)


async def test_a_migration_runs_once_and_a_failed_one_leaves_the_ledger_as_it_was(filled, monkeypatch):
    def step(db):
        db.execute("CREATE TABLE added (x)")
        if not attempts:
            attempts.append("failed")
            raise sqlite3.OperationalError("disk full")

    attempts, events = [], sql(filled, "SELECT * FROM events")
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, step])
    with pytest.raises(Problem, match="disk full"):
        Store(filled)
    for _ in range(2):
        Store(filled).close()
    assert sql(filled, "PRAGMA user_version") == [(len(schema.MIGRATIONS),)]
    assert sql(filled, "SELECT * FROM events") == events


@pytest.mark.parametrize(
    ("statement", "problem"),
    [("PRAGMA user_version = 999", "upgrade Readback"), ("PRAGMA application_id = 1", "another program's")],
)
async def test_a_ledger_that_is_not_ours_to_write_is_left_alone(filled, statement, problem):
    sql(filled, statement)
    before = (filled / schema.FILE).read_bytes()
    with pytest.raises(Problem, match=problem):
        Store(filled)
    assert (filled / schema.FILE).read_bytes() == before


async def test_one_process_holds_a_folder(proxy, folder):
    with pytest.raises(Problem, match="another Readback is using"):
        Store(folder)


def test_a_network_file_system_is_refused(tmp_path, monkeypatch):
    (tmp_path / "mounts").write_text(f"a / ext4 rw\nb {tmp_path} nfs4 rw\nc {tmp_path}/disk xfs rw\n")
    monkeypatch.setattr("readback_proxy.ledger.storage.store.MOUNTS", tmp_path / "mounts")
    Store(tmp_path / "disk/data").close()
    with pytest.raises(Problem, match="network file system"):
        Store(tmp_path / "data")


def test_a_process_that_reads_a_ledger_keeps_its_locks_when_it_opens_it_to_write(filled):
    take = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('PRAGMA journal_mode = DELETE')"
    with contextlib.closing(schema.open_for_reading(filled)), contextlib.closing(Store(filled)):
        other = subprocess.run([sys.executable, "-c", take, filled / schema.FILE], capture_output=True, check=False)
    assert b"database is locked" in other.stderr
