"""Each event reaches the hub once, whatever happens on the way."""

import base64
import contextlib
import os
import re
import shutil
import time

import msgspec
import pytest
from redis.exceptions import NoPermissionError

from readback_proxy.app import sidecar_services
from readback_proxy.config.settings import Settings
from readback_proxy.fleet import membership, shipper, worker
from readback_proxy.fleet.protocol import GROUP, Channel, Parcel
from readback_proxy.ledger.hub.sidecars import Heartbeat
from readback_proxy.ledger.storage.chain import Chain, new_id
from readback_rules.findings import of_runs
from support import fleet_servers
from support.console import faulty
from support.fhir import order
from support.fleet import Fleet
from support.parts import ROOT
from support.product import in_process, readback, until

both_stores = pytest.mark.parametrize("store", ["sqlite", "postgres"])
ORIGIN = "0123456789abcdef"


@pytest.fixture
async def channel(redis):
    async with contextlib.AsyncExitStack() as stack:
        stack.push_async_callback((wire := Channel(Settings(**redis.settings))).close)
        yield wire


def drills(count):
    chain = Chain(ORIGIN)
    return [chain.seal(of_runs.for_drill(new_id(), "", "a test"), time.time()) for _ in range(count)]


async def send(channel, events, **changes):
    parcel = Parcel(ORIGIN, Heartbeat(committed=events[-1].sequence), [(one.envelope, one.blobs) for one in events])
    await channel.redis.xadd(channel.stream, {"parcel": channel.pack(msgspec.structs.replace(parcel, **changes))})


async def reaches(hub, name, value, **labels):
    async def is_so():
        return await hub.metric(name, **labels) == value

    return await until(is_so)


async def ids(hub):
    return [finding["id"] for finding in await hub.items("findings")]


def key_file(path, *numbers):
    path.write_text("\n".join(base64.b64encode(bytes([number]) * 32).decode() for number in numbers))
    return path


@both_stores
async def test_parcels_in_any_order_and_any_number_make_one_chain(fleet, channel, monkeypatch):
    monkeypatch.setattr(membership, "_LONG_PARKED", -1)
    hub, events = await fleet.hub(), drills(9)
    for some in (events[6:], events[3:7], events[:2], events[6:]):
        await send(channel, some)
    await reaches(hub, "hub_stored_events_total", 2)
    await reaches(hub, "hub_gaps", 1)
    assert (len(await ids(hub)), (await hub.items("sidecars"))[0]["gap"]) == (2, 1)
    await send(channel, events[1:3])
    await reaches(hub, "hub_gaps", 0)
    assert await ids(hub) == [one.subject for one in events]
    assert await hub.metric("findings_total") == 9
    assert [entry for entry in await channel.redis.xrange(channel.stream) if b"parcel" in entry[1]] == []


@both_stores
async def test_what_waits_behind_a_gap_is_let_in_once_its_sidecar_is_retired(fleet, channel):
    hub, events = await fleet.hub(silence=1), drills(5)
    for some in (events[:1], events[3:]):
        await send(channel, some)
    await reaches(hub, "hub_sidecars", 1, state="silent")
    assert (await readback("fleet", "retire", ORIGIN, *hub.flags, "--by", "me", "--reason", "the node burnt")).code == 0
    await reaches(hub, "hub_stored_events_total", 3)
    report = (await readback("ledger", "verify", *hub.flags, "--json")).json
    assert (report["intact"], report["skipped"], await hub.metric("hub_missing_events_total")) == (True, 2, 2)


@both_stores
@pytest.mark.parametrize(
    "flaw", ["noise", "no field", "changed blob", "changed event", "another origin", "other chain"]
)
async def test_a_bad_entry_is_set_aside_and_counted_and_holds_up_nothing(fleet, channel, flaw):
    hub, events = await fleet.hub(), drills(4)
    await send(channel, events[:1])
    [(name, salt, content)] = events[1].blobs
    await {
        "noise": lambda: channel.redis.xadd(channel.stream, {"parcel": b"\xc1noise"}),
        "no field": lambda: channel.redis.xadd(channel.stream, {"something": "else"}),
        "changed blob": lambda: send(channel, [events[1]._replace(blobs=[(name, salt, content + b" ")])]),
        "changed event": lambda: send(channel, [events[1]._replace(envelope=events[1].envelope + " "), events[2]]),
        "another origin": lambda: send(channel, events[1:], origin="f" * 16),
        "other chain": lambda: send(channel, drills(2)[1:]),
    }[flaw]()
    await send(channel, events[1:])
    await reaches(hub, "hub_set_aside_entries_total", 1, reason="chain" if flaw == "other chain" else "unreadable")
    await reaches(hub, "hub_stored_events_total", 4)
    await until(lambda: channel.redis.xlen(channel.set_aside))
    assert await ids(hub) == [one.subject for one in events]


async def test_a_dead_workers_entries_are_taken_over(fleet, channel, monkeypatch):
    monkeypatch.setattr(worker, "TAKE_OVER_AFTER", 0.1)
    await send(channel, drills(3))
    await channel.redis.xgroup_create(channel.stream, GROUP, "0")
    await channel.redis.xreadgroup(GROUP, "dead", {channel.stream: ">"})
    hub = await fleet.hub()
    await reaches(hub, "hub_stored_events_total", 3)
    assert await hub.metric("hub_taken_over_entries_total") == 1


@pytest.mark.parametrize("loss", ["restart", "flush"])
async def test_a_redis_that_forgets_loses_nothing(fleet, redis, channel, loss):
    a = await fleet.sidecar()
    await faulty(a)
    await until(lambda: a.shipper._chains[0].sent == a.sidecar.services.ledger.sequence)
    if loss == "flush":
        await channel.redis.flushall()
    else:
        await redis.kill()
        await redis.start()
    hub = await fleet.hub()
    await fleet.shipped()
    assert await hub.alarms() == ["critical not_stored"]


@pytest.mark.parametrize("trouble", ["kill", "freeze"])
async def test_without_redis_the_agent_is_served_and_the_sidecar_pages_by_itself(fleet, redis, monkeypatch, trouble):
    monkeypatch.setattr(shipper, "FLUSH_TIMEOUT", 0)
    monkeypatch.setattr(sidecar_services, "PAGES_ITSELF_AFTER", -1)
    a = await fleet.sidecar("a", mode="enforce", hold=60)
    await redis.kill() if trouble == "kill" else redis.freeze()
    assert (await a.fhir("POST MedicationRequest", order(2))).status == 201
    await faulty(a, "tenfold")
    assert (await a.metric("open_findings"), (await a.call("GET", f"{a.admin}/readyz")).status) == (1, 200)
    assert await a.metric("unshipped_events") > 0
    assert (await a.sidecar.services.maintenance.prune(time.time() + 1))["cut"] == 0
    await a.stop()
    await redis.kill()
    await redis.start()
    hub, a = await fleet.hub(), await fleet.sidecar("a")
    await fleet.shipped()
    await reaches(a, "open_findings", 0)
    assert await hub.verdicts() == ["confirmed", "altered"]


async def test_a_stream_that_nobody_reads_gets_no_copies_and_a_bounded_share(fleet, channel, monkeypatch):
    monkeypatch.setattr(shipper, "WINDOW", 1)
    monkeypatch.setattr(shipper, "FLUSH_TIMEOUT", 0)
    a = await fleet.sidecar()
    await until(lambda: a.shipper._chains[0].sent)
    await faulty(a)
    await until(lambda: a.shipper._number > 20)
    parcels = [channel.unpack(fields[b"parcel"], Parcel)[0] for _, fields in await channel.redis.xrange(channel.stream)]
    assert sum(bool(parcel.events) for parcel in parcels) == 1


async def test_a_full_redis_is_emptied_by_the_hub(fleet, channel):
    a = await fleet.sidecar()
    await a.fhir("POST MedicationRequest", order(note=[{"text": "x" * 2**21}]))
    await until(lambda: a.shipper._chains[0].sent > 3)
    await channel.redis.config_set("maxmemory", (await channel.redis.info("memory"))["used_memory"] - 2**20)
    await until(lambda: a.shipper._failures)
    hub = await fleet.hub()
    await fleet.shipped()
    assert await hub.verdicts() == ["confirmed"]


async def test_a_new_hub_gets_all_that_the_sidecar_still_has_and_marks_the_rest(fleet):
    first, a = await fleet.hub(), await fleet.sidecar()
    await a.fhir("POST MedicationRequest", order())
    await fleet.shipped()
    await until(lambda: a.sidecar.services._slowest() >= a.sidecar.services.ledger.committed)
    cut = (await a.sidecar.services.maintenance.prune(time.time() + 1))["cut"]
    await faulty(a, resource=order(2))
    await fleet.shipped()
    await first.stop()
    second = await fleet.hub()
    await reaches(second, "writes_total", 1)
    report = (await readback("ledger", "verify", *second.flags, "--json")).json
    assert (report["intact"], report["skipped"], await second.verdicts()) == (True, cut, ["not_stored"])


async def test_a_restored_ledger_ships_both_its_origins(fleet, ehr, tmp_path):
    async with in_process(ehr.base, tmp_path / "alone") as alone:
        await faulty(alone)
    await readback("ledger", "backup", tmp_path / "backup", "--data-dir", tmp_path / "alone")
    await readback("ledger", "restore", tmp_path / "backup", "--data-dir", tmp_path / "restored")
    hub, a = await fleet.hub(), await fleet.sidecar("restored")
    await a.fhir("POST MedicationRequest", order(2))
    await fleet.shipped()
    assert sorted(await hub.verdicts()) == ["confirmed", "not_stored"]
    assert [one["state"] for one in await hub.items("sidecars")] == ["live", "stopped"]
    assert (await readback("ledger", "verify", *hub.flags, "--json")).json["intact"]


@pytest.mark.logs_an_exception  # if a reader meets the damage first
async def test_a_sidecar_whose_ledger_is_emptied_ships_the_new_one_with_its_gap(fleet):
    hub, a = await fleet.hub(), await fleet.sidecar()
    await faulty(a)
    await fleet.shipped()
    os.truncate(a.folder / "ledger.sqlite3", 0)
    await a.fhir("POST MedicationRequest", order(2))
    await fleet.shipped()
    assert sorted(write["verdict"] for write in await hub.items("writes")) == ["confirmed", "not_stored"]
    report = (await readback("ledger", "verify", *hub.flags, "--json")).json
    gaps = [(gap["cause"], gap["origin"]) for gap in report["gaps"]]
    assert (report["intact"], gaps) == (True, [("damaged", a.sidecar.services.ledger.origin)])


@pytest.mark.logs_an_exception  # if a reader meets the damage first
async def test_a_hub_whose_ledger_is_emptied_is_sent_everything_again(fleet, monkeypatch):
    monkeypatch.setattr(worker, "_RESERVED_FOR", 1)
    hub, a = await fleet.hub(), await fleet.sidecar()
    await faulty(a)
    await fleet.shipped()
    os.truncate(hub.folder / "ledger.sqlite3", 0)
    await until(lambda: hub.metric("ledger_last_gap_timestamp_seconds"))
    await until(lambda: hub.metric("open_findings", severity="critical"))
    assert await hub.verdicts() == ["not_stored"]
    report = (await readback("ledger", "verify", *hub.flags, "--json")).json
    assert (report["intact"], [gap["cause"] for gap in report["gaps"]]) == (True, ["damaged"])


async def test_a_ledger_that_was_rolled_back_is_never_taken_for_shipped(fleet, tmp_path, monkeypatch):
    hub = await fleet.hub()
    await (await fleet.sidecar("a")).stop()
    shutil.copytree(tmp_path / "a", tmp_path / "copy")
    await (await fleet.sidecar("a")).stop()
    monkeypatch.setattr(shipper, "FLUSH_TIMEOUT", 0)
    copy = await fleet.sidecar("copy")
    await faulty(copy)
    await until(lambda: copy.shipper._chains[0].is_forked)
    assert (copy.shipper.unshipped > 0, await hub.items("writes")) == (True, [])


async def test_with_a_key_redis_sees_no_patient_and_a_hub_believes_nothing_else(fleet, channel, tmp_path, monkeypatch):
    a = await fleet.sidecar(fleet_key_file=key_file(tmp_path / "old", 1))
    await faulty(a)
    await until(lambda: a.shipper._chains[0].sent == a.sidecar.services.ledger.sequence)
    assert "quill" not in str(await channel.redis.xrange(channel.stream))
    wrong = await fleet.hub(fleet_key_file=key_file(tmp_path / "new", 2))
    await send(channel, drills(1))
    await until(lambda: channel.redis.xlen(channel.set_aside))
    await wrong.stop()
    await send(channel, drills(1))
    hub = await fleet.hub(fleet_key_file=key_file(tmp_path / "both", 2, 1))
    await reaches(hub, "writes_total", 1)
    assert (await hub.alarms(), await hub.metric("hub_set_aside_entries_total", reason="key") > 0) == (
        ["critical not_stored"],
        True,
    )


@pytest.mark.parametrize("kind", ["redis_with_tls", "redis_sentinel", "redis_cluster"])
async def test_a_fleet_runs_on_each_kind_of_redis(tmp_path, ehr, kind):
    async with getattr(fleet_servers, kind)(tmp_path) as redis, contextlib.AsyncExitStack() as stack:
        fleet = Fleet(stack, tmp_path, ehr, redis, "")
        hub, a = await fleet.hub(), await fleet.sidecar()
        await faulty(a)
        if kind == "redis_sentinel":
            await redis.fail_over()
        await a.fhir("POST MedicationRequest", order(2))
        await fleet.shipped()
        assert await hub.verdicts() == ["not_stored", "confirmed"]


async def test_the_manuals_users_may_do_all_that_they_need_and_a_sidecar_cannot_read_the_stream(tmp_path, ehr):
    users = "\n".join(re.findall("^user .*", (ROOT / "docs/how-to/run-a-fleet.md").read_text(), re.M))
    async with fleet_servers.redis_server(tmp_path, config=users) as redis, contextlib.AsyncExitStack() as stack:
        fleet, url = Fleet(stack, tmp_path, ehr, redis, ""), redis.url.replace("//", "//{}:SECRET@")
        hub, a = await fleet.hub(redis=url.format("hub")), await fleet.sidecar(redis=url.format("sidecar"))
        await faulty(a)
        await redis.ask("XADD", "readback:events", "*", "some", "noise")
        await fleet.shipped()
        assert await hub.verdicts() == ["not_stored"]
        await hub.services.worker.remove_dead_workers()
        await until(lambda: redis.ask("XLEN", "readback:set-aside"))
        assert [entry for entry in await redis.ask("ACL", "LOG") if "client|" not in str(entry)] == []
        with pytest.raises(NoPermissionError):
            await a.shipper._channel.redis.xrange("readback:events")
