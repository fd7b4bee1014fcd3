"""Several hubs on one ledger, and what a hub refuses."""

import json

import pytest

from support.console import faulty
from support.fhir import order
from support.product import readback, until


@pytest.mark.parametrize("store", ["postgres"])
async def test_two_hubs_count_and_export_each_event_once_and_one_takes_the_others_place(fleet, tmp_path):
    export = tmp_path / "findings.jsonl"
    hubs = [await fleet.hub(jsonl_file=export) for _ in range(2)]
    a, b = await fleet.sidecar(), await fleet.sidecar()

    def exported():
        lines = export.read_text().splitlines() if export.exists() else []
        return [line["kind"] for line in map(json.loads, lines) if line.get("kind")]

    await until(lambda: any(hub.books.leader for hub in hubs))
    for dose in range(1, 5):
        await faulty(a, resource=order(dose))
    await fleet.shipped()
    await until(lambda: len(exported()) == 4)
    assert sum([await hub.metric("findings_total") for hub in hubs]) == 4
    assert [await hub.metric("open_findings") for hub in hubs] == [4, 4]
    assert len({hub.books.ledger.name for hub in hubs}) == 1

    other, leader = sorted(hubs, key=lambda hub: hub.books.leader is not None)
    assert other.books.leader is None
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
        (("hub", "--redis", "redis://127.0.0.1:1", "--admin-listen", "0.0.0.0:0"), "needs a token"),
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
