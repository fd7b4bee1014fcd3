"""The commands that read the ledger, and `ack`."""

import json

import pytest

from support.fhir import DOSE, order
from support.product import in_process, readback, started

CAVEAT = "does not mean that an order is clinically right"


@pytest.fixture
async def busy(proxy):
    for mg, fault in enumerate(("none", "lose", "tenfold"), 1):
        await proxy.fhir("POST MedicationRequest", order(mg), {"X-Sandbox-Fault": fault, "X-Readback-Run": fault})
        await proxy.idle()
    return proxy


async def test_writes_and_findings_print_what_the_api_gives(busy, folder):
    assert (await readback("writes", "--data-dir", folder, "--json")).json["items"] == await busy.writes()
    assert (await readback("findings", "--data-dir", folder, "--json")).json["items"] == await busy.findings()
    latest = await readback("writes", "--data-dir", folder, "--limit", "2")
    assert [line.split()[3] for line in latest.out.splitlines()[1:3]] == ["not_stored", "altered"]
    assert "--limit shows more" in latest.out
    assert CAVEAT in latest.out
    assert "No findings." in (await readback("findings", "--data-dir", folder, "--run", "none")).out


async def test_show_gives_a_writes_history_by_its_own_id_or_its_findings(busy, folder):
    for subject in ((await busy.writes())[2], (await busy.findings())[1]):
        shown = (await readback("show", subject["id"], "--data-dir", folder)).out
        assert [part for part in ("dose: sent 3 mg, the record holds 30 mg", DOSE, CAVEAT) if part not in shown] == []


async def test_show_begins_with_the_finding_that_was_asked_about(busy, folder):
    finding = (await busy.findings())[1]
    before, _, after = (await readback("show", finding["id"], "--data-dir", folder)).out.partition("about this write:")
    assert finding["id"] in before.splitlines()[0]
    assert after.split()[:2] == ["Write", *finding["writes"]]
    assert finding["id"] not in after


@pytest.mark.parametrize("command", [["findings"], ["causes"], ["writes", "--run", "absent"]])
async def test_a_list_without_verdicts_does_not_explain_confirmed(busy, folder, command):
    assert CAVEAT not in (await readback(*command, "--data-dir", folder)).out


async def test_what_an_agent_wrote_cannot_redraw_the_screen(proxy, folder):
    drug = {"text": "\x1b[2J[green]confirmed[/]\u202e"}
    await proxy.fhir("POST MedicationRequest", order(medicationCodeableConcept=drug), {"X-Sandbox-Fault": "lose"})
    [write] = await proxy.writes()
    for command in (["writes"], ["findings"], ["show", write["id"], "--bodies"]):
        out = (await readback(*command, "--data-dir", folder)).out
        assert r"\x1b[2J[green]confirmed[/]\u202e" in out
        assert not {"\x1b", "\u202e"} & set(out)


async def test_tail_begins_with_the_latest_writes_and_follows(busy, folder):
    async with started("tail", "-n", "1", "--json", "--data-dir", folder) as tail:
        lines = [json.loads(await tail.stdout.readline()) for _ in range(2)]
        await busy.fhir("POST MedicationRequest", order(9))
        lines.append(json.loads(await tail.stdout.readline()))
    assert (lines[0]["write"]["verdict"], lines[1]["finding"]["kind"]) == ("altered", "altered")
    assert lines[2]["write"]["verdict"] == "confirmed"


async def test_ack_works_through_a_running_proxy_and_without_one(ehr, folder):
    def ack(finding, *more):
        return readback("ack", finding["id"], "--by", "a", "--reason", "b", "--data-dir", folder, "--json", *more)

    ehr.fault = "lose"
    async with in_process(ehr.base, folder, admin_token="sesame") as proxy:
        proxy.admin_headers = {"Authorization": "Bearer sesame"}
        for mg in (1, 2):
            await proxy.fhir("POST MedicationRequest", order(mg))
        first, second = await proxy.findings()
        assert "admin_token" in (await ack(first)).errors
        assert (await ack(first, "--admin-token", "sesame")).json["state"] == "acknowledged"
    assert (await ack(second)).json["state"] == "acknowledged"
    assert (await readback("ledger", "verify", "--data-dir", folder, "--json")).json["intact"]


@pytest.mark.parametrize("command", [["writes"], ["show", "x"], ["tail"], ["ledger", "verify"], ["ledger", "rebuild"]])
async def test_a_folder_without_a_ledger_is_named_and_not_made(folder, command):
    result = await readback(*command, "--data-dir", folder)
    assert (result.code, result.out, folder.exists()) == (2, "", False)
    assert f"there is no ledger in {folder}" in result.errors
