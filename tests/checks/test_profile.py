"""A running proxy learns its server's profile, keeps it, and shows it."""

import pytest
from aiohttp import web

from readback_proxy.checks import profile as learner
from support.fhir import order
from support.product import in_process, readback, until
from support.servers import outcome

CREATE = "POST MedicationRequest"


async def place(proxy, *patients):
    for name in patients:
        await proxy.fhir(CREATE, order(subject={"reference": f"Patient/invented-{name}"}))
        await proxy.idle()


def needs_a_status(request):
    return outcome(400) if request.query and "status" not in request.query else None


@pytest.mark.parametrize(("status", "has_vread"), [(None, True), (404, False), (501, False), (403, None), (500, None)])
async def test_vread_is_learnt_from_the_server_and_not_from_a_credential_or_a_fault(proxy, ehr, status, has_vread):
    ehr.on_read = lambda request: outcome(status) if status and "_history" in request.path else None
    await place(proxy, *"abc")
    [shown] = await proxy.items("profiles")
    assert (shown["has_vread"], shown["has_last_updated"]) == (has_vread, True)
    assert await proxy.verdicts() == ["confirmed"] * 3


async def test_the_form_of_a_search_survives_a_restart_and_is_unlearnt_when_the_server_changes(ehr, folder):
    ehr.on_read, ehr.on_answer = needs_a_status, lambda response: web.Response(status=201)
    async with in_process(ehr.base, folder) as proxy:
        await place(proxy, *"abc")
        ehr.requests.clear()
        await place(proxy, "d")
        assert ["status=" in target for target in ehr.reads if "?" in target] == [True]
        assert await proxy.verdicts() == ["confirmed"] * 4
    shown = await readback("profile", "--json", "--data-dir", folder)
    assert shown.json["items"][0]["searches"]["MedicationRequest"]["form"]["filters"] == ["status"]
    assert "invented" not in shown.out
    assert "a filter by `status`" in " ".join((await readback("profile", "--data-dir", folder)).out.split())
    ehr.on_read = None
    async with in_process(ehr.base, folder) as proxy:
        assert list((await proxy.items("profiles"))[0]["searches"]) == ["MedicationRequest"]
        await place(proxy, *"ef")
        assert (await proxy.items("profiles"))[0]["searches"] == {}


async def test_the_fhir_version_is_read_once_there_are_writes(start, ehr, monkeypatch):
    monkeypatch.setattr(learner, "VERSION_READ_AFTER", 0)
    await place(proxy := await start(ehr.base), "a")

    async def versions():
        return [one["fhir_version"] for one in await proxy.items("profiles") if one["fhir_version"]]

    assert await until(versions) == ["4.0.1"]
