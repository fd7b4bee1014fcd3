"""Follow-up reads under a credential of Readback's own."""

import asyncio
import json

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from readback_proxy.base.errors import Problem
from readback_proxy.credentials import own
from support.fhir import PATIENT, STOP, order
from support.product import TIMEOUT, in_process, until
from support.servers import outcome
from support.sign_in import AWS_SECRET, AWS_SESSION, CLIENT, KEY_ID, SECRET, aws_keys, check_aws_signature, pem

CREATE = "POST MedicationRequest"
AGENT = {"Authorization": "Bearer the-agents-write-only-token"}


@pytest.fixture
def with_secret(issuer, ehr, tmp_path):
    (tmp_path / "secret").write_text(f"{SECRET}\n")
    ehr.on_read = issuer.guard
    return {"oauth_client_id": CLIENT, "oauth_client_secret_file": tmp_path / "secret", "oauth_token_url": issuer.url}


@pytest.mark.parametrize("form", ["RSA as PEM", "EC as PEM", "EC in a key set"])
async def test_smart_backend_services_signs_an_assertion_that_the_token_server_checks(
    start, ehr, issuer, tmp_path, form
):
    key = rsa.generate_private_key(65537, 2048) if "RSA" in form else ec.generate_private_key(ec.SECP384R1())
    if "PEM" in form:
        (tmp_path / "key").write_bytes(pem(key))
    else:
        jwks = [
            jwt.algorithms.ECAlgorithm.to_jwk(part, as_dict=True) | {"kid": KEY_ID} for part in (key.public_key(), key)
        ]
        (tmp_path / "key").write_text(json.dumps({"keys": jwks}))
    issuer.public_key, ehr.on_read = key.public_key(), issuer.guard
    key_id = KEY_ID if "PEM" in form else ""
    proxy = await start(ehr.base, oauth_client_id=CLIENT, oauth_private_key_file=tmp_path / "key", oauth_key_id=key_id)
    await asyncio.gather(*(proxy.fhir(CREATE, order(mg), AGENT) for mg in range(1, 21)))
    assert await proxy.verdicts() == ["confirmed"] * 20
    assert [form["scope"] for form in issuer.asked] == ["system/*.read"]
    assert {write.headers["Authorization"] for write in ehr.writes} == {AGENT["Authorization"]}
    assert issuer.issued[0].encode() not in proxy.bytes_on_disk()


async def test_a_refused_client_makes_writes_unverifiable_and_holds_up_no_agent(start, ehr, issuer, tmp_path, caplog):
    (tmp_path / "key").write_bytes(pem(ec.generate_private_key(ec.SECP384R1())))
    issuer.public_key, ehr.on_read = ec.generate_private_key(ec.SECP384R1()).public_key(), issuer.guard
    client = {"oauth_client_id": CLIENT, "oauth_private_key_file": tmp_path / "key", "oauth_key_id": KEY_ID}
    proxy = await start(ehr.base, mode="enforce", settle=3000, hold=3600, **client)
    answer = await proxy.fhir(CREATE, order(), AGENT)
    assert (answer.status, answer.headers["X-Readback-Verdict"]) == (201, "unverifiable")
    assert (await proxy.writes())[0]["reason"].endswith("the token endpoint refused it (invalid_client)")
    assert await proxy.metric("credential_healthy") == 0
    assert issuer.asked[0]["client_assertion"] not in str([vars(record) for record in caplog.records])


@pytest.mark.parametrize("place", ["header", "body"])
async def test_client_credentials_go_where_the_token_server_wants_them(start, ehr, issuer, with_secret, place):
    issuer.secret_place = place
    proxy = await start(ehr.base, oauth_audience="fhir", **with_secret)
    await proxy.fhir(CREATE, order(), AGENT | {"X-Tenant": "7"})
    assert (await proxy.verdicts(), issuer.asked[-1]["audience"]) == (["confirmed"], "fhir")
    assert ehr.requests[-1].headers["X-Tenant"] == "7"


@pytest.mark.parametrize("how", ["expires", "is revoked"])
async def test_a_token_is_fetched_anew_when_it(start, ehr, issuer, with_secret, monkeypatch, how):
    monkeypatch.setattr(own, "PAUSE", 0 if how == "is revoked" else 3600)
    issuer.lifetime = 1e-6 if how == "expires" else 3600
    proxy = await start(ehr.base, **with_secret)
    for mg in (1, 2):
        await proxy.fhir(CREATE, order(mg), AGENT)
        await proxy.idle()
        issuer.valid.clear()
    assert await proxy.verdicts() == ["confirmed"] * 2


async def test_a_token_server_that_hangs_holds_up_no_write(start, ehr, wire, with_secret, monkeypatch):
    monkeypatch.setattr("readback_proxy.checks.checker.PRIOR_STATE_TIMEOUT", 0.05)
    wire.reply = lambda writer: asyncio.Event().wait()
    ehr.seed(order(id="o1"))
    proxy = await start(ehr.base, read_timeout=3600, **with_secret | {"oauth_token_url": wire.base})
    assert (await proxy.fhir("PATCH MedicationRequest/o1", STOP)).status == 200


async def test_a_token_file_may_come_late_and_rotate(start, ehr, tmp_path):
    ehr.on_read = lambda request: None if request.headers["Authorization"] == f"Bearer {token}" else outcome(401)
    proxy = await start(ehr.base, mode="enforce", hold=TIMEOUT, read_token_file=tmp_path / "token")
    await proxy.fhir(CREATE, order(1))
    for mg, token in enumerate(("first", "second"), 2):
        (tmp_path / "token").write_text(token)
        await proxy.fhir(CREATE, order(mg))
    assert await proxy.verdicts() == ["unverifiable", "confirmed", "confirmed"]
    assert await proxy.metric("credential_healthy") == 1


@pytest.mark.parametrize(("more", "verdict"), [({}, "not_stored"), ({"X-Tenant": "7"}, "unverifiable")])
async def test_a_check_outlives_a_restart_unless_the_caller_may_have_chosen_a_tenant(
    ehr, folder, with_secret, more, verdict
):
    ehr.fault = "lose"
    async with in_process(ehr.base, folder, settle=3600, **with_secret) as proxy:
        await proxy.fhir(CREATE, order(), AGENT | more)
        await until(lambda: ehr.reads)
    async with in_process(ehr.base, folder, **with_secret) as proxy:
        assert await proxy.verdicts() == [verdict]


@pytest.mark.parametrize("mode", ["observe", "passthrough"])
async def test_sigv4_signs_forwarded_requests_and_follow_up_reads_anew(start, ehr, tmp_path, mode):
    ehr.on_read = ehr.on_write = check_aws_signature
    proxy = await start(ehr.base, mode=mode, aws_region="eu-west-2", aws_keys_file=aws_keys(tmp_path))
    for_the_proxy = {"Authorization": "AWS4-HMAC-SHA256 Credential=agent", "X-Amz-Date": "20200101T000000Z"}
    assert (await proxy.fhir(CREATE, order(), for_the_proxy)).status == 201
    assert (await proxy.fhir(f"GET MedicationRequest?patient={PATIENT}&identifier=urn:a|b%20c")).status == 200
    assert await proxy.verdicts() == ["confirmed"] * (mode == "observe")
    await proxy.call("POST", f"{proxy.origin}/another/datastore", b"{}")
    assert "Authorization" not in ehr.requests[-1].headers


async def test_a_refused_signature_leaves_no_key_in_the_ledger(start, ehr, tmp_path):
    ehr.on_read = ehr.on_write = check_aws_signature
    proxy = await start(ehr.base, aws_region="eu-west-2", aws_keys_file=aws_keys(tmp_path, f"{AWS_SECRET}-old"))
    assert (await proxy.fhir(CREATE, order())).status == 403
    await proxy.writes()
    assert b"x-amz-security-token:redacted" in proxy.bytes_on_disk()
    assert [secret for secret in (AWS_SECRET, AWS_SESSION) if secret.encode() in proxy.bytes_on_disk()] == []


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ({"oauth_client_id": "a"}, "oauth_client_id: it needs exactly one of"),
        ({"oauth_scope": "a"}, "oauth_scope: it has no effect alone"),
        ({"oauth_client_id": "a", "oauth_private_key_file": "FILE"}, "holds no unencrypted RSA or EC private key"),
        (
            {"oauth_client_id": "a", "oauth_client_secret_file": "FILE", "oauth_token_url": "http://a.example"},
            "plain http",
        ),
        ({"oauth_client_id": "a", "read_token_file": "FILE"}, "signs in one way"),
        ({"aws_region": "eu-west-2"}, "aws_region: it needs exactly one of"),
        ({"aws_region": "eu-west-2", "aws_keys_file": "FILE"}, "must hold one aws_access_key_id"),
        ({"aws_region": "eu-west-2", "aws_keys_file": "FILE", "listen": "0.0.0.0:0"}, "keep it on loopback"),
    ],
)
async def test_a_wrong_credential_setting_stops_start_up(start, ehr, tmp_path, given, problem):
    (tmp_path / "file").write_text("no key")
    with pytest.raises(Problem, match=problem):
        await start(ehr.base, **{key: tmp_path / "file" if value == "FILE" else value for key, value in given.items()})


async def test_rotated_aws_keys_are_taken_up(start, ehr, tmp_path, monkeypatch):
    monkeypatch.setattr("readback_proxy.credentials.aws.FILE_LIFETIME", 0)
    ehr.on_read = ehr.on_write = check_aws_signature
    proxy = await start(ehr.base, aws_region="eu-west-2", aws_keys_file=aws_keys(tmp_path, "old"))
    await proxy.fhir(CREATE, order())
    await proxy.idle()
    assert await proxy.metric("credential_healthy") == 0
    aws_keys(tmp_path)
    assert (await proxy.fhir(CREATE, order())).status == 201
