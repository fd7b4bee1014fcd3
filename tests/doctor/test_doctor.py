"""`readback doctor` says what to fix, and writes nothing."""

import time
from email.utils import formatdate

import jwt
import pytest
from aiohttp import web

from support.fhir import PATIENT, lab, order
from support.parts import free_port
from support.product import in_process, readback
from support.servers import outcome
from support.sign_in import AWS_SECRET, CLIENT, SECRET, aws_keys, check_aws_signature


async def examined(base, folder, *flags):
    result = await readback(
        "doctor", "--upstream", base, "--data-dir", folder, "--type", "MedicationRequest", "--json", *flags
    )
    assert result.code == (0 if result.json["ok"] else 1)
    return {check["name"].split()[0]: check for check in result.json["checks"]}


async def test_a_healthy_server_passes_and_is_only_read(ehr, folder, tmp_path):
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
async def test_a_failed_read_comes_with_its_fix(ehr, folder, where, response, name, state, fix):
    ehr.seed(order(id="o1"))
    ehr.on_read = lambda request: response() if where in request.path else None
    check = (await examined(ehr.base, folder))[name]
    assert check["state"] == state
    assert fix in check["fix"]


async def test_an_unreachable_server_is_explained(folder):
    result = await readback("doctor", "--upstream", f"http://127.0.0.1:{free_port()}/fhir", "--data-dir", folder)
    assert result.code == 1
    assert "no connection could be made. Fix: check the host and port" in result.out


def token(**claims):
    return ["--header", f"Authorization: Bearer {jwt.encode(claims, 'an invented key of thirty-two bytes')}"]


@pytest.mark.parametrize(
    ("flags", "status", "name", "words"),
    [
        (token(scope="system/MedicationRequest.write system/Patient.read"), 403, "scope", "it is write-only"),
        (token(scp=["user/*.cud"]), 403, "scope", "it is write-only"),
        (token(aud="http://127.0.0.1:8080/fhir"), 401, "audience", "names the proxy"),
        (token(aud=["https://other.example"]), 401, "audience", "it is for https://other.example"),
        (token(aud="api://ehr", exp=1), 401, "token", "it expired"),
        (["--header", "Authorization: AWS4-HMAC-SHA256 Credential=a"], 403, "signature", "change of host breaks it"),
    ],
)
async def test_a_credential_that_cannot_read_is_diagnosed(ehr, folder, flags, status, name, words):
    ehr.on_read = lambda request: None if request.path.endswith("metadata") else outcome(status)
    checks = await examined(ehr.base, folder, *flags)
    assert checks.keys() & {"scope", "audience", "token", "signature"} == {name}
    assert checks[name]["state"] == "failed"
    assert words in f"{checks[name]['found']} {checks[name]['fix']}"


async def test_a_token_that_works_passes_although_its_audience_is_not_the_servers_url(ehr, folder):
    checks = await examined(ehr.base, folder, *token(aud="api://ehr", scope="system/*.rs"))
    assert {check["state"] for check in checks.values()} <= {"ok", "skipped"}


async def test_readbacks_own_sign_in_and_the_scope_that_it_was_granted_are_examined(ehr, issuer, folder, tmp_path):
    ehr.on_read, issuer.scope = issuer.guard, "system/*.write"
    flags = ("--oauth-client-id", CLIENT, "--oauth-client-secret-file", tmp_path / "secret")
    (tmp_path / "secret").write_text(SECRET)
    checks = await examined(ehr.base, folder, *flags)
    assert (checks["sign-in"]["state"], checks["search"]["state"], checks["scope"]["state"]) == ("ok", "ok", "warning")
    (tmp_path / "secret").write_text("wrong")
    assert "invalid_client" in (await examined(ehr.base, folder, *flags))["sign-in"]["found"]


@pytest.mark.parametrize(
    ("secret", "words"), [(None, "wants AWS SigV4"), ("old", "refuses Readback's"), (AWS_SECRET, "")]
)
async def test_aws_signatures_are_examined(ehr, folder, tmp_path, secret, words):
    ehr.on_read = check_aws_signature
    flags = ("--aws-region", "eu-west-2", "--aws-keys-file", aws_keys(tmp_path, secret)) if secret else ()
    found = (await examined(ehr.base, folder, *flags)).get("signature", {}).get("found", "")
    assert (words in found, bool(found)) == (True, bool(words))


@pytest.mark.parametrize(("signs", "state"), [(False, "warning"), (True, "failed")])
async def test_a_skewed_clock_is_noticed(ehr, folder, tmp_path, signs, state):
    ehr.on_read = lambda request: outcome(404, Date=formatdate(time.time() + 3 * 3600, usegmt=True))
    flags = ("--aws-region", "eu-west-2", "--aws-keys-file", aws_keys(tmp_path)) if signs else ()
    check = (await examined(ehr.base, folder, *flags))["clock"]
    assert check["state"] == state
    assert "minutes behind the FHIR server" in check["found"]


async def abilities(base, folder, *flags):
    result = await readback("doctor", "--upstream", base, "--data-dir", folder, "--json", *flags)
    return result.code, {one["name"]: one for one in result.json["abilities"] if one["state"] != "ok"}


async def test_every_check_works_on_a_server_that_needs_a_patient_and_a_status(ehr, folder):
    ehr.seed(order(id="o1"), lab(id="s1"))
    ehr.on_read = lambda r: outcome(400) if r.path.endswith("Request") and "status" not in r.query else None
    assert await abilities(ehr.base, folder, "--patient", PATIENT) == (0, {})


async def test_a_type_that_is_out_of_scope_limits_only_the_claims_about_it(ehr, folder):
    ehr.seed(order(id="o1"), lab(id="s1"))
    ehr.on_read = lambda request: outcome(403) if "Observation" in request.path else None
    code, limits = await abilities(ehr.base, folder, *token(sub="ward"))
    assert (code, list(limits)) == (0, ["claims of results"])
    assert "right to read and search" in limits["claims of results"]["fix"]


async def test_one_refused_type_on_an_open_server_is_not_blamed_on_a_missing_credential(ehr, folder):
    ehr.seed(order(id="o1"), lab(id="s1"))
    ehr.on_read = lambda request: outcome(403) if "Appointment" in request.path else None
    _, limits = await abilities(ehr.base, folder)
    assert limits["claims of appointments"]["fix"].startswith("ask the server's owner to allow this read")
    ehr.on_read = lambda request: None if request.path.endswith("metadata") else outcome(403)
    assert "--token-file" in (await examined(ehr.base, folder))["search"]["fix"]


async def test_a_server_with_no_search_can_have_its_writes_checked_only_by_id(ehr, folder):
    ehr.on_read = lambda request: outcome(403) if request.query else None
    code, limits = await abilities(ehr.base, folder, "--type", "MedicationRequest")
    assert (code, limits["creates with no id"]["state"], limits["updates"]["state"]) == (1, "failed", "skipped")


async def test_the_stored_profile_tells_what_the_probes_cannot_try(ehr, folder):
    ehr.on_read = lambda request: outcome(404) if "_history" in request.path else None
    async with in_process(ehr.base, folder) as proxy:
        for mg in (1, 2, 3):
            await proxy.fhir("POST MedicationRequest", order(mg))
        await proxy.idle()
    _, limits = await abilities(ehr.base, folder, "--type", "ServiceRequest")
    assert "changed again at once" in limits["creates with an id"]["found"]
