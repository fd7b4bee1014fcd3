"""`readback doctor` says what to fix, and writes nothing."""

import pytest
from aiohttp import web

from support.fhir import order
from support.parts import free_port
from support.product import readback
from support.servers import outcome


async def examined(base, folder, *flags):
    result = await readback(
        "doctor", "--upstream", base, "--data-dir", folder, "--type", "MedicationRequest", "--json", *flags
    )
    assert result.code == (0 if result.json["ok"] else 1)
    return {check["name"].split()[0]: check for check in result.json["checks"]}


async def test_a_fit_server_passes_and_is_only_read(ehr, folder, tmp_path):
    ehr.seed(order(id="o1"))
    ehr.on_read = lambda request: None if request.headers.get("Authorization") == "Bearer t0ken" else outcome(401)
    (tmp_path / "token").write_text("t0ken\r\n", "utf-8-sig")
    checks = await examined(ehr.base, folder, "--token-file", tmp_path / "token")
    assert {name: check["state"] for name, check in checks.items()} == dict.fromkeys(
        ("data_dir", "reach", "search", "read", "vread", "clock"), "ok"
    )
    assert (ehr.writes, folder.exists()) == ([], False)


@pytest.mark.parametrize(
    ("where", "response", "name", "state", "fix"),
    [
        ("/Med", lambda: outcome(401), "search", "failed", "--token-file"),
        ("_history", lambda: outcome(404), "vread", "warning", "versioning"),
        ("/", lambda: web.Response(text="<html>Sign in</html>"), "reach", "failed", "not a portal"),
        ("/", lambda: outcome(302, Location="/elsewhere"), "reach", "failed", "redirects"),
    ],
)
async def test_an_ailment_comes_with_its_fix(ehr, folder, where, response, name, state, fix):
    ehr.seed(order(id="o1"))
    ehr.on_read = lambda request: response() if where in request.path else None
    check = (await examined(ehr.base, folder))[name]
    assert check["state"] == state
    assert fix in check["fix"]


async def test_an_unreachable_server_is_put_in_words(folder):
    result = await readback("doctor", "--upstream", f"http://127.0.0.1:{free_port()}/fhir", "--data-dir", folder)
    assert result.code == 1
    assert "no connection could be made. Fix: check the host and port" in result.out
