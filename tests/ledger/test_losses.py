"""A fault of the disk or of the ledger's files stops no order in observe mode, holds back no page, and shows."""

import errno
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import pytest

from readback_proxy.base.errors import Problem
from readback_proxy.ledger.maintenance.verify import verify
from readback_proxy.ledger.storage import damage as damage_module
from readback_proxy.ledger.storage import reserve, resilient_store, schema, scrub, state_file, writer
from readback_proxy.ledger.storage.encryption import Keys
from readback_proxy.ledger.storage.follower import Follower
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.store import Store, lock_holder
from support.console import Visitor
from support.fhir import PATIENT, order
from support.ledgers import sql
from support.product import as_process, in_process, readback, until

CREATE, LOSE = "POST MedicationRequest", {"X-Sandbox-Fault": "lose"}
QUICK = ("--settle", "0", "--ledger-timeout", "0.5", "--drain-timeout", "0.1")


def shell(script):
    """Run a script in another process, since closing a ledger's file in this one would drop SQLite's locks on it."""
    return lambda folder: subprocess.run(["sh", "-ec", script], cwd=folder, check=True, capture_output=True)


def overwrite(folder, word, by):
    """Overwrite a word in the ledger's file, wherever it stands between quotes."""
    places = f"""$(grep -abo '"{word}"' ledger.sqlite3 | cut -d: -f1)"""
    shell(f"for at in {places}; do printf {by} | dd of=ledger.sqlite3 bs=1 seek=$((at+1)) conv=notrunc; done")(folder)


def overwrite_an_order(folder):
    at = "$(grep -abo warfarin ledger.sqlite3 | head -1 | cut -d: -f1)"
    shell(f"printf heparins | dd of=ledger.sqlite3 bs=1 seek={at} conv=notrunc")(folder)


DAMAGE = {
    "emptied": shell(": > ledger.sqlite3"),
    "short of its last page": shell("truncate -s -4096 ledger.sqlite3"),
    "overwritten": shell("head -c 90000 /dev/urandom > ledger.sqlite3"),
    "zeroed in the middle": shell("dd if=/dev/zero of=ledger.sqlite3 bs=4096 seek=20 count=8 conv=notrunc"),
    "with an envelope changed": partial(overwrite, word="intended", by="invented"),
}
each_damage = pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)


def causes(folder):
    return [gap.cause for gap in verify(folder).gaps]


def limit(process, size=resource.RLIM_INFINITY):
    """A limit on the size of files stands in for a full disk."""
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


async def filled(ehr, folder):
    """Fill a ledger that has one open finding, and return its origin."""
    async with in_process(ehr.base, folder) as proxy:
        for mg in range(1, 6):
            await proxy.fhir(CREATE, order(mg), LOSE if mg == 1 else None)
        await proxy.idle()
        return proxy.sidecar.services.ledger.origin


async def records(proxy, mg=77):
    """Whether an order gets through, and is recorded and checked."""
    status = (await proxy.fhir(CREATE, order(mg))).status
    return (status, (await proxy.verdicts())[-1], await proxy.metric("ledger_healthy")) == (201, "confirmed", 1)


@pytest.fixture
def fail(monkeypatch):
    """Return a function that makes commits fail, and that returns one which ends this."""

    def full(store, batch):
        raise sqlite3.OperationalError("database or disk is full")

    def begin(usual=Store.commit):
        monkeypatch.setattr(Store, "commit", full)
        return lambda: monkeypatch.setattr(Store, "commit", usual)

    monkeypatch.setattr(writer, "RETRY", 0.01)
    return begin


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("this user may not mount a file system")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


fill_up = shell("cat /dev/zero >> ballast || true")


async def test_a_lost_order_pages_once_while_the_disk_fails(proxy, fail, caplog):
    async def counts():
        raised = [record for record in caplog.records if record.message == "finding raised"]
        names = ("open_findings", "findings_total")
        return [len(raised), *[await proxy.metric(name, severity="critical") for name in names]]

    await proxy.fhir(CREATE, order(1), LOSE)
    await proxy.idle()
    mend = fail()
    await proxy.fhir(CREATE, order(2), LOSE)
    await until(lambda: not proxy.sidecar.services.servers[""].checker.pending)
    assert (await counts(), await proxy.metric("ledger_healthy")) == ([2, 2, 2], 0)
    mend()
    await proxy.idle()
    assert (await counts(), proxy.sidecar.services.ledger.unstored) == ([2, 2, 2], [])
    await until(lambda: causes(proxy.folder) == [])


async def test_a_recheck_that_falls_due_while_the_disk_fails_is_not_given_up(proxy, ehr, fail):
    mend = fail()
    lost = await proxy.fhir(CREATE, order(), LOSE)
    await until(lambda: proxy.metric("open_findings", severity="critical"))
    ehr.store.put("MedicationRequest", lost.json["id"], lost.json)
    mend()
    assert await proxy.states() == ["not_stored retracted"]


async def test_findings_are_kept_when_other_events_are_dropped(proxy, fail, monkeypatch):
    monkeypatch.setattr(writer, "MAX_HELD", 0)
    mend = fail()
    await proxy.fhir(CREATE, order(), LOSE)
    await until(lambda: not proxy.sidecar.services.servers[""].checker.pending)
    assert await proxy.metric("open_findings", severity="critical") == 1
    monkeypatch.setattr(writer, "MAX_HELD", 2**20)
    mend()
    assert await proxy.alarms() == ["critical not_stored"]
    await until(lambda: causes(proxy.folder) == ["dropped"])
    assert await proxy.metric("ledger_last_gap_timestamp_seconds") > 0


@pytest.mark.parametrize("ending", ["terminate", "kill"])
@pytest.mark.parametrize("size", [0, 2**16])
async def test_an_end_on_a_full_disk_leaves_a_gap(ehr, folder, ending, size):
    await filled(ehr, folder)
    async with as_process(ehr.base, folder, *QUICK) as proxy:
        await proxy.fhir(CREATE, order(6))
        await proxy.idle()
        limit(proxy.process, size)
        assert (await proxy.fhir(CREATE, order(7))).status == 201
        await until(lambda: (folder / state_file.MARKER_FILE).exists())
        getattr(proxy.process, ending)()
        assert await proxy.process.wait() != 0
    assert causes(folder) == ["unwritten"]
    for _ in range(2):
        async with in_process(ehr.base, folder) as proxy:
            assert await proxy.metric("ledger_last_gap_timestamp_seconds") > 0
    result = await readback("ledger", "verify", "--data-dir", folder, "--json")
    [gap] = result.json["gaps"]
    assert (result.code, gap["cause"], gap["since"] < gap["until"]) == (0, "unwritten", True)
    assert bool(gap["events"]) == (ending == "terminate" and size > 0)
    assert "records were or may have been lost" in (await readback("ledger", "verify", "--data-dir", folder)).out


async def test_a_disk_that_hangs_leaves_its_mark(start, ehr, folder, monkeypatch):
    proxy, freed, usual = await start(ehr.base, ledger_timeout=0.05), threading.Event(), Store.commit
    monkeypatch.setattr(Store, "commit", lambda store, batch: freed.wait() and usual(store, batch))
    await proxy.fhir(CREATE, order())
    await until(lambda: causes(folder) == ["unwritten"])
    freed.set()
    await until(lambda: causes(folder) == [])


async def test_a_clean_stop_leaves_no_gap_and_a_plain_kill_raises_no_alert(ehr, folder):
    await filled(ehr, folder)
    async with as_process(ehr.base, folder):
        assert causes(folder) == []
    async with in_process(ehr.base, folder) as proxy:
        assert await proxy.metric("ledger_last_gap_timestamp_seconds") == 0
    assert (causes(folder), verify(folder).intact) == (["killed"], True)


async def test_the_reserve_carries_orders_over_a_full_disk_and_is_taken_again(ehr, small_disk):
    async with in_process(ehr.base, small_disk / "data", mode="enforce") as proxy:
        whole = await proxy.metric("ledger_reserve_bytes")
        assert whole == await proxy.metric("ledger_disk_size_bytes") / 8
        await proxy.idle()
        fill_up(small_disk)
        assert await proxy.metric("ledger_disk_free_bytes") < whole
        assert await records(proxy)
        assert (await proxy.metric("ledger_reserve_bytes") < whole, await proxy.metric("ledger_failures_total")) == (
            True,
            0,
        )
        (small_disk / "ballast").unlink()
        await until(lambda: reserve.Reserve(proxy.folder).size == whole)


def make_full(disk):
    (disk / "data" / reserve.FILE).unlink(missing_ok=True)
    fill_up(disk)
    return (disk / "ballast").unlink


def make_read_only(disk):
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
    return lambda: subprocess.run(["mount", "-o", "remount,rw", disk], check=True)


@pytest.mark.parametrize("spoil", [make_full, make_read_only])
@pytest.mark.parametrize("before", ["nothing", "a stop", "a kill", "damage"])
async def test_observe_starts_on_a_disk_that_takes_nothing_and_records_once_it_does(ehr, small_disk, spoil, before):
    folder = small_disk / "data"
    if before != "nothing":
        await filled(ehr, folder)
    if before == "a kill":
        async with as_process(ehr.base, folder):
            pass
    if before == "damage":
        DAMAGE["short of its last page"](folder)
    mend, earlier = spoil(small_disk), before in ("a stop", "a kill")
    async with in_process(ehr.base, folder) as proxy:
        assert (await proxy.fhir(CREATE, order(9), LOSE)).status == 201
        await until(lambda: not proxy.sidecar.services.servers[""].checker.pending)
        assert await proxy.metric("open_findings", severity="critical") == 1 + earlier
        assert await proxy.metric("ledger_healthy") == 0
        mend()
        await proxy.idle()
        assert await records(proxy)
        assert await proxy.alarms() == ["critical not_stored"] * (1 + earlier)
        assert await proxy.metric("findings_total", severity="critical") == 1
    assert verify(folder).intact
    assert causes(folder) == {"a kill": ["killed"], "damage": ["damaged"]}.get(before, [])


@pytest.mark.parametrize(("mode", "status"), [("observe", 201), ("enforce", 503)])
async def test_a_start_that_can_write_no_byte(ehr, folder, mode, status):
    await filled(ehr, folder)
    sent, usual = len(ehr.writes), resource.getrlimit(resource.RLIMIT_FSIZE)
    no_bytes = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (4000, usual[1]))  # but for some lines of its log
    async with as_process(ehr.base, folder, *QUICK, "--mode", mode, preexec_fn=no_bytes) as proxy:
        assert (await proxy.fhir(CREATE, order(9))).status == status
        assert (await proxy.metric("ledger_healthy"), len(ehr.writes)) == (0, sent + (status == 201))
        assert await proxy.metric("open_findings", severity="critical") == 1
        limit(proxy.process)
        await proxy.idle()
        assert await records(proxy)
        assert len(await proxy.writes()) == 7


@each_damage
@pytest.mark.parametrize("mode", ["observe", "enforce"])
async def test_a_damaged_ledger_is_kept_and_a_new_one_records_the_gap(ehr, folder, damage, mode):
    origin = await filled(ehr, folder)
    damage(folder)
    damaged = (folder / schema.FILE).read_bytes()
    assert not verify(folder).intact
    for mg in (77, 78):
        async with in_process(ehr.base, folder, mode=mode) as proxy:
            assert await records(proxy, mg)
            assert await proxy.metric("ledger_last_gap_timestamp_seconds") > 0
    [gap] = (report := verify(folder)).gaps
    assert (report.intact, gap.cause, gap.since, origin in report.heads) == (True, "damaged", None, False)
    assert (folder / gap.kept / schema.FILE).read_bytes() == damaged


@each_damage
@pytest.mark.logs_an_exception  # if a reader meets the damage first
async def test_damage_while_it_runs_is_found_with_no_traffic(ehr, folder, damage):
    origin = await filled(ehr, folder)
    async with in_process(ehr.base, folder) as proxy:
        await proxy.idle()
        await proxy.sidecar.services.ledger.between_commits(Store.empty_log)
        damage(folder)
        await until(lambda: proxy.metric("ledger_last_gap_timestamp_seconds"))
        assert await records(proxy)
        counts = [line for line in (await proxy.metrics()).splitlines() if line.startswith("readback_open_findings")]
        assert {origin in line for line in counts} == {False}  # a zero under the old name would end its page
        assert "Records were lost" in proxy.sidecar.services.caveat()
    assert (causes(folder), verify(folder).intact) == (["damaged"], True)


@pytest.mark.parametrize("script", [": > ledger.sqlite3", ": > ledger.sqlite3-wal"])
@pytest.mark.logs_an_exception  # if a reader meets the damage first
async def test_a_write_just_after_the_damage_is_recorded_before_enforce_sends_it(ehr, folder, script):
    seen = []
    async with in_process(ehr.base, folder, mode="enforce") as proxy:
        assert await records(proxy, 1)
        shell(script)(folder)
        ehr.on_write = lambda request: seen.append(verify(folder))
        assert await records(proxy, 2)
    assert [(report.intact, len(report.gaps), report.events > 1) for report in seen] == [(True, 1, True)]


GONE = {
    "the folder is removed": (shutil.rmtree, "removed"),
    "the folder is moved": (lambda folder: folder.rename(folder.with_name("moved")), "removed"),
    "the file is removed": (lambda folder: (folder / schema.FILE).unlink(), "removed"),
    "its log is removed": (lambda folder: (folder / schema.LOG).unlink(), "removed"),
    "the file is replaced": (shell("cp ledger.sqlite3 copy; mv copy ledger.sqlite3"), "replaced"),
}


@pytest.mark.parametrize(("remove", "cause"), GONE.values(), ids=GONE)
async def test_a_ledger_that_goes_while_it_is_open_is_put_back_whole(ehr, folder, tmp_path, remove, cause):
    origin = await filled(ehr, folder)
    async with in_process(ehr.base, folder, jsonl_file=tmp_path / "rows") as proxy:
        assert await records(proxy, 6)
        remove(folder)
        assert await records(proxy, 7)
        assert (len(await proxy.writes()), await proxy.alarms()) == (7, ["critical not_stored"])
        assert (lock_holder(folder), proxy.sidecar.services.ledger.origin != origin) == (proxy.admin, True)
    assert (causes(folder), verify(folder).intact) == ([cause], True)
    assert (tmp_path / "rows").read_text().count('"event":"judged"') == 2


async def test_a_ledger_that_was_removed_or_rolled_back_while_it_was_stopped(ehr, folder):
    await filled(ehr, folder)
    older = (folder / schema.FILE).read_bytes()
    origin = await filled(ehr, folder)
    (folder / schema.FILE).write_bytes(older)
    assert causes(folder) == ["replaced"]
    assert await filled(ehr, folder) != origin
    assert causes(folder) == ["replaced"]
    (folder / schema.FILE).unlink()
    assert (causes(folder), verify(folder).intact) == (["removed"], False)
    await filled(ehr, folder)
    assert (causes(folder), verify(folder).intact) == (["removed"], True)


async def test_a_start_that_meets_damage_before_the_scrub_does_starts_again(ehr, folder, monkeypatch):
    def when_hurried(self, usual=scrub.Scrub._run):
        self._no_pauses.wait()
        usual(self)

    await filled(ehr, folder)
    [(page,)] = sql(folder, "SELECT rootpage FROM sqlite_master WHERE name = 'open_writes'")
    shell(f"dd if=/dev/zero of=ledger.sqlite3 bs=4096 seek={page - 1} count=1 conv=notrunc")(folder)
    monkeypatch.setattr(scrub, "HEAD_START", 0)
    monkeypatch.setattr(scrub.Scrub, "_run", when_hurried)
    async with in_process(ehr.base, folder) as proxy:
        assert await records(proxy)
    assert causes(folder) == ["damaged"]


@pytest.mark.logs_an_exception  # if a reader meets the damage first
async def test_a_check_that_is_open_as_the_ledger_is_emptied_pages_from_the_new_one(proxy, ehr, folder):
    async def empty(request):
        DAMAGE["emptied"](folder)

    ehr.on_write = empty
    await proxy.fhir(CREATE, order(), LOSE)
    [finding] = await proxy.findings()
    assert await proxy.metric("open_findings", severity="critical") == 1
    for page in ("", f"findings/{finding['id']}", "writes"):
        assert (await Visitor(proxy).get(page)).status == 200
    assert (await proxy.api("writes")).status == 200
    assert (await readback("show", finding["id"], "--data-dir", folder)).code == 0
    assert (await proxy.api(f"findings/{finding['id']}/resolve", {"by": "a", "reason": "b"})).status == 200
    assert await proxy.metric("open_findings", severity="critical") == 0


async def test_a_follower_in_another_process_does_not_go_on_reading_a_ledger_that_was_replaced(ehr, folder):
    await filled(ehr, folder)
    with Reader(folder) as reader:
        follower = Follower(reader, 0, (), print)
        shutil.rmtree(folder)
        with pytest.raises(Problem, match="removed or replaced"):
            await follower.catch_up()


async def test_a_commit_after_which_the_files_cannot_be_checked_is_not_stored_twice(proxy, folder, monkeypatch):
    def commit(store, batch, usual=Store.commit):
        usual(store, batch)
        looks.extend([OSError(errno.EIO, "")] * (len(commits) == 0))
        commits.append(batch)

    def stamp(path, usual=damage_module.stamp):
        if looks:
            raise looks.pop()
        return usual(path)

    looks, commits = [], []
    monkeypatch.setattr(Store, "commit", commit)
    monkeypatch.setattr(damage_module, "stamp", stamp)
    assert await records(proxy)
    assert (await proxy.metric("ledger_failures_total"), verify(folder).intact) == (1, True)


@pytest.mark.logs_an_exception  # if a reader meets the damage first
async def test_rot_that_leaves_no_trace_on_the_file_is_found_by_the_daily_scrub(ehr, folder, monkeypatch):
    await filled(ehr, folder)
    async with in_process(ehr.base, folder) as proxy:
        await proxy.idle()
        await proxy.sidecar.services.ledger.between_commits(Store.empty_log)
        usual = damage_module.stamp
        as_it_was = {folder / schema.FILE: usual(folder / schema.FILE)}
        monkeypatch.setattr(damage_module, "stamp", lambda path: usual(path) and as_it_was.get(path, usual(path)))
        overwrite_an_order(folder)
        monkeypatch.setattr(resilient_store, "SCRUB_INTERVAL", 0)
        await until(lambda: proxy.metric("ledger_last_gap_timestamp_seconds"))
    assert causes(folder) == ["damaged"]


@pytest.mark.parametrize("is_encrypted", [False, True])
@pytest.mark.parametrize("kind", ["requested", "intended", "answered", "judged", "raised"])
async def test_changed_blobs_alone_are_set_aside_and_their_finding_goes_on_paging(ehr, folder, kind, is_encrypted):
    key = Path(__file__).parents[1] / "fixtures" / "invented.key" if is_encrypted else None
    async with in_process(ehr.base, folder, encryption_key_file=key) as proxy:
        await proxy.fhir(CREATE, order(), LOSE)
        [finding], origin = await proxy.findings(), proxy.sidecar.services.ledger.origin
    [(position,)] = sql(folder, "SELECT min(position) FROM events WHERE type = ?", kind)
    sql(folder, "UPDATE blobs SET content = CAST('garbled' AS BLOB) WHERE position = ?", position)
    for mg in (77, 78):
        async with in_process(ehr.base, folder, encryption_key_file=key) as proxy:
            assert (await records(proxy, mg), await proxy.states()) == (True, ["not_stored open"])
            assert await proxy.metric("open_findings", severity="critical") == 1
            assert await proxy.metric("ledger_last_gap_timestamp_seconds") > 0
            for page in ("", f"findings/{finding['id']}", "writes"):
                assert (await Visitor(proxy).get(page)).status == 200
    [gap] = (report := verify(folder, Keys.read(key))).gaps
    assert (report.intact, gap.cause, gap.events, list(report.heads)) == (True, "damaged", 1, [origin])
    assert (folder / gap.kept / f"{position}.detail").read_bytes().endswith(b"garbled")
    sql(folder, "UPDATE blobs SET codec = 'nil' WHERE position = (SELECT max(position) FROM blobs)")
    assert not verify(folder, Keys.read(key)).intact


async def test_a_change_through_sqlite_while_it_runs_is_a_gap(proxy, folder):
    await proxy.fhir(CREATE, order(), LOSE)
    await proxy.idle()
    script = "import sqlite3; sqlite3.connect('ledger.sqlite3', isolation_level=None).execute('DELETE FROM findings')"
    shell(f'{sys.executable} -c "{script}"')(folder)
    assert await records(proxy)
    assert causes(folder) == ["changed"]


@pytest.mark.logs_an_exception  # if a reader meets the damage first
async def test_a_suppression_from_the_console_ends_with_the_ledger_that_recorded_it(proxy, folder):
    await proxy.fhir(CREATE, order(1), LOSE)
    [finding] = await proxy.findings()
    assert (await proxy.api(f"findings/{finding['id']}/suppress", {"by": "a", "reason": "b", "hours": 1})).status == 200
    DAMAGE["emptied"](folder)
    await until(lambda: not proxy.sidecar.config.from_console)
    await proxy.fhir(CREATE, order(2), LOSE)
    assert await proxy.states() == ["not_stored open"]


async def test_a_file_that_another_program_changed_and_left_sound_stays_and_alerts(proxy, folder):
    assert await records(proxy, 1)
    os.utime(folder / schema.FILE, (1, 1))
    assert await records(proxy, 2)
    assert (causes(folder), len(await proxy.writes())) == (["changed"], 2)
    assert await proxy.metric("ledger_last_gap_timestamp_seconds") > 0


async def test_a_ledger_whose_name_is_no_longer_text_is_set_aside(ehr, folder):
    await filled(ehr, folder)
    sql(folder, "UPDATE meta SET value = CAST(x'ff' AS TEXT) WHERE name = 'name'")
    async with in_process(ehr.base, folder) as proxy:
        assert await proxy.metric("ledger_healthy") == 1
    assert causes(folder) == ["damaged"]


async def test_a_newer_format_is_not_set_aside(ehr, folder):
    await filled(ehr, folder)
    sql(folder, "PRAGMA user_version = 999")
    with pytest.raises(Problem, match="upgrade Readback"):
        await filled(ehr, folder)
    assert (sql(folder, "PRAGMA user_version"), list(folder.glob("set-aside*"))) == ([(999,)], [])


async def test_a_command_does_not_take_an_emptied_ledger_for_a_new_one(ehr, folder):
    await filled(ehr, folder)
    DAMAGE["emptied"](folder)
    result = await readback("ledger", "erase", PATIENT, "--by", "a", "--reason", "b", "--data-dir", folder)
    assert (result.code, "was emptied" in result.errors) == (2, True)


async def test_erasure_names_the_ledgers_that_were_set_aside(ehr, folder):
    await filled(ehr, folder)
    DAMAGE["short of its last page"](folder)
    async with in_process(ehr.base, folder) as proxy:
        assert await records(proxy)
    result = await readback("ledger", "erase", PATIENT, "--by", "a", "--reason", "b", "--data-dir", folder)
    assert f"may still hold this patient; delete {folder / verify(folder).gaps[0].kept}" in result.out
