"""Several hubs on one ledger, and what a hub refuses."""

import json
import shutil
import time

import pytest

from readback_proxy.base.errors import Problem
from readback_proxy.fleet import shipper
from support.console import Visitor, faulty
from support.fhir import order
from support.product import in_process, readback, until
from support.talk import transcript


@pytest.mark.parametrize("store", ["postgres"])
async def test_two_hubs_count_and_export_each_event_once_and_one_takes_the_others_place(fleet, tmp_path):
    export = tmp_path / "findings.jsonl"
    hubs = [await fleet.hub(jsonl_file=export) for _ in range(2)]
    a, b = await fleet.sidecar(), await fleet.sidecar()

    def exported():
        lines = export.read_text().splitlines() if export.exists() else []
        return [line["kind"] for line in map(json.loads, lines) if line.get("kind")]

    await until(lambda: any(hub.services.leader for hub in hubs))
    for dose in range(1, 5):
        await faulty(a, resource=order(dose))
    await fleet.shipped()
    await until(lambda: len(exported()) == 4)
    assert sum([await hub.metric("findings_total") for hub in hubs]) == 4
    assert [await hub.metric("open_findings") for hub in hubs] == [4, 4]
    assert len({hub.services.ledger.name for hub in hubs}) == 1

    other, leader = sorted(hubs, key=lambda hub: hub.services.leader is not None)
    assert other.services.leader is None
    await leader.stop()
    for sidecar in (a, b):
        await sidecar.fhir("POST MedicationRequest", order(9))
    await until(lambda: "duplicate_order" in exported())
    assert exported() == [*["not_stored"] * 4, "duplicate_order"]


async def test_a_hub_pages_on_a_drill_and_has_no_mode(fleet):
    hub = await fleet.hub()
    assert (await readback("drill", *hub.flags)).code == 0
    assert await hub.metric("open_findings", kind="drill") == 1
    assert "a hub has none" in (await readback("mode", "enforce", *hub.flags)).errors


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (("hub",), "redis: not set"),
        (("hub", "--redis", "localhost:6379"), "this is no Redis URL"),
        (("hub", "--redis", "redis://127.0.0.1:1", "--database", "mysql://u:hunter2@x"), "no PostgreSQL URL"),
        (("hub", "--redis", "redis://127.0.0.1:1", "--fleet", "a b"), "fleet: it begins each Redis key"),
        (("hub", "--redis", "redis://127.0.0.1:1", "--admin-listen", "9464"), "is not HOST:PORT"),
        (("serve", "--upstream", "http://127.0.0.1:1", "--fleet", "other"), "set redis too"),
        (("serve", "--upstream", "http://127.0.0.1:1", "--database", "postgresql://x"), "it is for `readback hub`"),
        (("ledger", "backup", "copy", "--database", "postgresql://x"), "pg_dump"),
    ],
)
async def test_a_wrong_setting_is_named(tmp_path, arguments, problem):
    result = await readback(*arguments, cwd=tmp_path)
    assert (result.code, problem in result.errors, "hunter2" in result.errors) == (2, True, False)


@pytest.mark.parametrize("store", ["postgres"])
async def test_a_command_makes_no_ledger_in_a_database_that_has_none(database):
    for command in (("writes",), ("resolve", "f0", "--by", "a", "--reason", "b")):
        assert "it holds no ledger" in (await readback(*command, "--database", database)).errors


async def test_a_sidecar_can_drill_again_though_only_the_hub_saw_the_first_resolved(fleet):
    hub, a = await fleet.hub(), await fleet.sidecar()
    for _ in range(2):
        drill = (await a.api("drill", {"by": "me"})).json["id"]
        await fleet.shipped()
        assert (await hub.api(f"findings/{drill}/resolve", {"by": "me", "reason": "it came"})).json["changed"] == 1


async def test_the_console_says_when_it_may_lack_something(fleet, redis, monkeypatch):
    monkeypatch.setattr(shipper, "FLUSH_TIMEOUT", 0)
    hub, a = await fleet.hub(), await fleet.sidecar(mode="passthrough")

    async def says(where, words):
        return words in (await Visitor(where).get()).text

    await until(lambda: says(a, "Use the hub's console"))
    await until(lambda: says(hub, "A sidecar is in passthrough mode"))
    await redis.kill()
    await until(lambda: says(hub, "findings may be missing"))


async def test_a_hub_with_another_ledger_takes_nothing_from_the_stream(fleet):
    first, a = await fleet.hub(), await fleet.sidecar()
    await fleet.shipped()
    second = await fleet.hub()
    await until(lambda: "another ledger" in second.services.worker._last_failure)
    await faulty(a)
    await fleet.shipped()
    assert (await first.verdicts(), await second.items("sidecars")) == (["not_stored"], [])


async def test_a_hubs_folder_is_no_sidecars_and_a_sidecars_copy_stalls_no_hub(fleet, ehr, tmp_path, monkeypatch):
    async with in_process(ehr.base, tmp_path / "a") as alone:
        await faulty(alone)
    shutil.copytree(tmp_path / "a", tmp_path / "hub")
    monkeypatch.setattr(shipper, "FLUSH_TIMEOUT", 0)
    hub, _, b = await fleet.hub("hub"), await fleet.sidecar("a"), await fleet.sidecar()
    await until(lambda: hub.metric("hub_set_aside_entries_total", reason="chain"))
    await faulty(b, resource=order(2))
    await until(lambda: hub.metric("writes_total"))
    await hub.stop()
    with pytest.raises(Problem, match="holds a hub's ledger"):
        await fleet.sidecar("hub")


@pytest.mark.parametrize("store", ["postgres"])
async def test_a_command_finds_a_hub_by_its_folder_alone(fleet):
    assert (await readback("drill", "--data-dir", (await fleet.hub()).folder)).code == 0


async def test_findings_go_on_after_the_clock_of_redis_went_back(fleet, redis):
    hub, old = await fleet.hub(), await fleet.sidecar()
    await redis.ask("XADD", "readback:events", f"{int(time.time() + 600) * 1000}-0", "mark", "")
    await old.stop()
    await redis.kill()
    await redis.start()
    await (await fleet.sidecar()).submit(transcript("I ordered a CBC."))
    await until(lambda: hub.items("findings"))
