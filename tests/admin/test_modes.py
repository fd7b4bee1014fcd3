"""Modes and settings change while the proxy runs, and passthrough mode is always available."""

import asyncio
import signal

import pytest

from support.fhir import order
from support.product import TIMEOUT, as_process, readback, until

CREATE = "POST MedicationRequest"
LOSE = {"X-Sandbox-Fault": "lose"}


async def modes(proxy):
    return [(item["mode"], item["through"]) for item in await proxy.items("configurations")]


async def test_passthrough_only_forwards(start, ehr):
    proxy = await start(ehr.base, mode="passthrough")
    answer = await proxy.fhir(CREATE, order(), LOSE)
    assert (answer.status, await proxy.writes(), ehr.reads) == (201, [], [])
    assert answer.headers["Location"].startswith(proxy.base)
    assert b"warfarin" not in proxy.bytes_on_disk()
    assert (await proxy.metric("mode", mode="passthrough"), await proxy.metric("mode")) == (1, 1)


async def test_passthrough_starts_although_the_data_folder_is_unusable(start, ehr, folder):
    folder.write_bytes(b"ruined")
    proxy = await start(ehr.base, mode="passthrough")
    assert (await proxy.fhir(CREATE, order())).status == 201
    assert await proxy.metric("ledger_healthy") == 0
    assert (await proxy.api("mode", {"mode": "enforce"})).status == 409


async def test_a_command_switches_the_mode_and_the_ledger_says_who_and_why(proxy, folder):
    result = await readback("mode", "passthrough", "--by", "on call", "--reason", "EHR upgrade", "--data-dir", folder)
    assert "neither recorded nor checked" in result.out
    assert (await proxy.api("reload", {})).json["mode"] == "passthrough"
    assert await modes(proxy) == [("observe", "start"), ("passthrough", "command")]
    assert "passthrough  by on call  EHR upgrade" in (await readback("changes", "--data-dir", folder)).out


async def test_no_request_is_dropped_while_the_mode_changes(start, ehr):
    proxy, held = await start(ehr.base, mode="enforce", hold=TIMEOUT), asyncio.Event()

    async def slow(request):
        await held.wait()

    ehr.on_read = slow
    in_the_hold = asyncio.create_task(proxy.fhir(CREATE, order(), LOSE))
    await until(lambda: ehr.reads)
    for mg, mode in enumerate(("passthrough", "observe"), 1):
        await proxy.api("mode", {"mode": mode})
        assert (await proxy.fhir(CREATE, order(mg))).status == 201
    held.set()
    assert (await in_the_hold).status == 424


async def test_a_changed_file_is_taken_and_a_bad_one_keeps_what_was_running(ehr, folder, tmp_path):
    async def reaches(name, value, **labels):
        async def has_reached():
            return await proxy.metric(name, **labels) == value

        await until(has_reached)

    config, suppressions = tmp_path / "readback.yaml", tmp_path / "suppressions.yaml"
    common = "settle: 0\nhold: 60\nsuppressions_file: suppressions.yaml\n"
    config.write_text(common)
    suppressions.write_text("")
    async with as_process(ehr.base, folder, "--config", config) as proxy:
        config.write_text(common + "mode: enforce\nseverities: {not_stored: warning}\nread_rate: 5")
        await reaches("mode", 1, mode="enforce")
        assert (await proxy.fhir(CREATE, order(), LOSE)).status == 424
        assert await proxy.alarms() == ["warning not_stored"]
        assert "only with a restart: read_rate" in (await readback("reload", "--data-dir", folder)).out

        suppressions.write_text("- kind: not_stored")
        config.write_text(common + "mode: passthrough")
        proxy.process.send_signal(signal.SIGHUP)
        await reaches("reload_successful", 0)
        assert "line 1: the suppression has no owner" in (await readback("reload", "--data-dir", folder)).errors
        assert await modes(proxy) == [("observe", "start"), ("enforce", "reload")]

        suppressions.write_text("- {kind: not_stored, owner: a, reason: b, expires: 2999-01-01}")
        await reaches("suppressions", 1)
        assert (await proxy.metric("reload_successful"), (await modes(proxy))[-1]) == (1, ("passthrough", "reload"))


@pytest.mark.parametrize(("given", "warns"), [({}, False), ({"settle": 30}, True)])
async def test_enforce_warns_if_the_hold_is_too_short_to_catch_a_lost_order(start, ehr, caplog, given, warns):
    await start(ehr.base, mode="enforce", **{"settle": None} | given)
    assert ("settle < hold" in caplog.text) == warns


async def test_the_mode_can_be_switched_while_the_settings_file_is_wrong(proxy, folder, tmp_path):
    (tmp_path / "readback.yaml").write_text(f"data_dir: {folder}\nmode: bogus\nsetle: 1")
    result = await readback("mode", "passthrough", "--config", tmp_path / "readback.yaml", "--json")
    assert result.json["mode"] == "passthrough"
