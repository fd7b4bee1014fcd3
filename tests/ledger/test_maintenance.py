"""Encryption, backups, and a head that is kept elsewhere."""

import asyncio
import base64
import json
import os
import stat

import pytest

from readback_proxy.ledger.maintenance.verify import verify
from readback_proxy.ledger.storage import projections
from readback_proxy.ledger.storage.encryption import Keys
from support.fhir import PATIENT, order
from support.ledgers import sql
from support.product import as_process, in_process, readback

CREATE = "POST MedicationRequest"
OLD, NEW = base64.b64encode(b"o" * 32).decode(), (b"n" * 32).hex()


@pytest.fixture
def keys(tmp_path):
    (tmp_path / "keys").write_text(f"{OLD}\n")
    return tmp_path / "keys"


async def fill(ehr, folder, count=3, **settings):
    async with in_process(ehr.base, folder, **settings) as proxy:
        for _ in range(count):
            await proxy.fhir(CREATE, order(len(ehr.writes) + 1), {"X-Sandbox-Fault": "tenfold"})
        return await proxy.writes()


def on_disk(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def is_plain(folder):
    return any(word in content for content in on_disk(folder).values() for word in (b"warfarin", b"ada-quill"))


async def test_an_encrypted_ledger_shows_nothing_and_reads_the_same_with_its_key(ehr, folder, keys):
    writes = await fill(ehr, folder, encryption_key_file=keys)
    flags = ("--data-dir", folder, "--encryption-key-file", keys, "--json")
    assert not is_plain(folder)
    assert (await readback("writes", "--patient", PATIENT, *flags)).json["items"] == writes
    assert (await readback("ledger", "verify", *flags)).json["intact"]
    sql(folder, "UPDATE blobs SET content = substr(content, 2) WHERE name = 'body'")
    assert (await readback("ledger", "verify", *flags)).json["faults"][0]["problem"] == "its body was changed"


@pytest.mark.parametrize(
    ("content", "problem"),
    [(None, "not set"), (NEW, "lacks the key"), ("hunter2", "line 1 is not 32 bytes"), ("", "no key")],
)
async def test_a_wrong_or_missing_key_stops_start_up_and_damages_nothing(ehr, folder, keys, content, problem):
    await fill(ehr, folder, encryption_key_file=keys)
    before = on_disk(folder)["ledger.sqlite3"]
    keys.write_text(content or "")
    flags = () if content is None else ("--encryption-key-file", keys)
    result = await readback("serve", "--upstream", ehr.base, "--data-dir", folder, *flags)
    assert (result.code, result.errors.count("\n"), on_disk(folder)["ledger.sqlite3"]) == (2, 1, before)
    assert result.errors.startswith("readback: encryption_key_file: ")
    assert problem in result.errors
    assert "hunter2" not in result.errors


async def test_a_key_is_rotated_while_orders_flow(ehr, folder, keys):
    await fill(ehr, folder, encryption_key_file=keys)
    async with in_process(ehr.base, folder, encryption_key_file=keys) as proxy:
        keys.write_text(f"# the first encrypts\r\n{NEW}\r\n{OLD}\r\n")
        rekeying = asyncio.create_task(readback("ledger", "rekey", "--data-dir", folder, "--json"))
        while not rekeying.done():
            await proxy.fhir(CREATE, order(len(ehr.writes) + 1))
        assert rekeying.result().json["blobs"] > 0
        written = len(await proxy.writes())
    keys.write_text(NEW)
    assert len(await fill(ehr, folder, 1, encryption_key_file=keys)) == written + 1
    assert verify(folder, Keys.read(keys)).intact


async def test_a_plain_ledger_can_be_encrypted_afterwards(ehr, folder, keys):
    await fill(ehr, folder, 50)
    await fill(ehr, folder, 1, encryption_key_file=keys)
    assert is_plain(folder)
    assert (await readback("ledger", "rekey", "--data-dir", folder, "--encryption-key-file", keys)).code == 0
    assert (is_plain(folder), verify(folder, Keys.read(keys)).intact) == (False, True)


async def test_a_backup_of_a_running_proxy_is_restored_under_a_new_origin(ehr, folder, keys, tmp_path):
    file, elsewhere, key = tmp_path / "monday's backup", tmp_path / "restored", ("--encryption-key-file", keys)
    async with in_process(ehr.base, folder, encryption_key_file=keys) as proxy:
        await proxy.fhir(CREATE, order(), {"X-Sandbox-Fault": "lose"})
        writes = await proxy.writes()
        assert (await readback("ledger", "backup", file, "--data-dir", folder, *key)).code == 0
        assert "exists already" in (await readback("ledger", "backup", file, "--data-dir", folder, *key)).errors
    assert (stat.S_IMODE(file.stat().st_mode), b"warfarin" in file.read_bytes()) == (0o600, False)
    assert "holds a ledger already" in (await readback("ledger", "restore", file, "--data-dir", folder, *key)).errors
    assert (await readback("ledger", "restore", file, "--data-dir", elsewhere, *key)).code == 0

    assert (await fill(ehr, elsewhere, 1, encryption_key_file=keys))[:1] == writes
    report = verify(elsewhere, Keys.read(keys))
    assert (report.intact, len(report.heads)) == (True, 2)
    names = [sql(place, "SELECT value FROM meta WHERE name = 'name'") for place in (folder, elsewhere)]
    assert names[0] == names[1]  # by which an alert knows it
    sql(elsewhere, "DELETE FROM events WHERE position = (SELECT position - 1 FROM events WHERE type = 'restored')")
    assert "end of the backup" in verify(elsewhere, Keys.read(keys)).faults[0].problem


@pytest.mark.parametrize(
    "damage", [lambda content: content.replace(b"warfarin", b"heparins"), lambda _: os.urandom(9000)]
)
async def test_a_damaged_backup_is_not_restored(ehr, folder, tmp_path, damage):
    await fill(ehr, folder)
    await readback("ledger", "backup", tmp_path / "b", "--data-dir", folder)
    (tmp_path / "b").write_bytes(damage((tmp_path / "b").read_bytes()))
    result = await readback("ledger", "restore", tmp_path / "b", "--data-dir", tmp_path / "restored")
    assert (result.code, (tmp_path / "restored").exists()) == (1, False)


async def test_a_clean_truncation_shows_only_against_a_head_kept_in_the_log(ehr, folder):
    async with as_process(ehr.base, folder, "--settle", "0") as proxy:
        await proxy.fhir(CREATE, order(), {"X-Sandbox-Fault": "lose"})
        await proxy.idle()
        head = (await proxy.api("ledger/head")).json["head"]
        proxy.process.terminate()
        await proxy.process.wait()
    assert head in [json.loads(line).get("head") for line in proxy.log.read_text().splitlines()]
    assert (await readback("ledger", "verify", "--data-dir", folder, "--head", proxy.log)).code == 0

    for table in ("events", "blobs", *projections.TABLES[1:3]):
        sql(folder, f"DELETE FROM {table} WHERE position > 2")
    assert (await readback("ledger", "verify", "--data-dir", folder)).code == 0
    result = await readback("ledger", "verify", "--data-dir", folder, "--head", proxy.log)
    assert (result.code, "lacks the kept head" in result.out) == (1, True)


async def test_rekey_refuses_a_key_that_the_running_proxy_would_not_use(ehr, folder, keys, tmp_path):
    (tmp_path / "other").write_text(f"{NEW}\n{OLD}")
    async with in_process(ehr.base, folder, encryption_key_file=keys):
        result = await readback("ledger", "rekey", "--data-dir", folder, "--encryption-key-file", tmp_path / "other")
    assert (result.code, f"reads its keys from {keys}" in result.errors) == (2, True)


async def test_a_command_with_a_key_does_not_lock_a_plain_ledger(ehr, folder, keys):
    await fill(ehr, folder)
    await readback("ledger", "erase", "nobody", "--dry-run", "--data-dir", folder, "--encryption-key-file", keys)
    assert verify(folder).intact


async def test_a_damaged_blob_does_not_keep_an_old_key_in_use(ehr, folder, keys):
    await fill(ehr, folder, encryption_key_file=keys)
    sql(folder, "UPDATE blobs SET content = substr(content, 2) WHERE rowid = 3")
    keys.write_text(f"{NEW}\n{OLD}")
    assert (await readback("ledger", "rekey", "--data-dir", folder, "--encryption-key-file", keys)).code == 0
    keys.write_text(NEW)
    assert len(verify(folder, Keys.read(keys)).faults) == 1


async def test_a_crashed_ledger_is_restored_with_its_log_and_never_beside_one(ehr, folder, tmp_path):
    async with as_process(ehr.base, folder) as proxy:
        await proxy.fhir(CREATE, order())
        writes = await proxy.writes()
    await readback("ledger", "restore", folder / "ledger.sqlite3", "--data-dir", tmp_path / "restored")
    assert await fill(ehr, tmp_path / "restored", 0) == writes
    (folder / "ledger.sqlite3").rename(tmp_path / "aside")
    assert (await readback("ledger", "restore", tmp_path / "aside", "--data-dir", folder)).code == 2
