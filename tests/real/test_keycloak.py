"""Readback signs in at a real Keycloak, and reads with the token that it gets."""

import json
import time
from types import SimpleNamespace

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from readback_proxy.config.settings import Settings
from readback_proxy.credentials import oauth, own
from support.fhir import order
from support.keycloak import SCOPE
from support.product import TIMEOUT, readback
from support.servers import outcome
from support.sign_in import KEY_ID, SECRET, pem

CREATE = "POST MedicationRequest"
CURVES = {"ES256": ec.SECP256R1, "ES384": ec.SECP384R1}


def new_key(algorithm):
    return (
        ec.generate_private_key(CURVES[algorithm]()) if algorithm in CURVES else rsa.generate_private_key(65537, 2048)
    )


def jwk(key, algorithm, key_id=KEY_ID):
    fields = jwt.get_algorithm_by_name(algorithm).to_jwk(key, as_dict=True)
    return fields | {"kid": key_id, "alg": algorithm, "use": "sig"}


@pytest.fixture
def usual(realm, ehr):
    ehr.on_read = realm.guard
    return {"oauth_token_url": realm.token_url, "read_timeout": TIMEOUT}


@pytest.fixture
def with_key(realm, usual, tmp_path):
    """Registers a client with a new key and an older one, and gives Readback's settings for it."""

    def register(algorithm="RS384", form="PEM"):
        key = new_key(algorithm)
        keys = [jwk(new_key(algorithm).public_key(), algorithm, "older"), jwk(key.public_key(), algorithm)]
        (tmp_path / "key").write_bytes(pem(key) if form == "PEM" else json.dumps(jwk(key, algorithm)).encode())
        client = realm.client_with_keys(json.dumps({"keys": keys}))
        settings = {"oauth_client_id": client, "oauth_private_key_file": tmp_path / "key"}
        return usual | settings | ({"oauth_key_id": KEY_ID} if form == "PEM" else {})

    return register


@pytest.fixture
def with_secret(realm, usual, tmp_path):
    (tmp_path / "secret").write_text(SECRET)
    return usual | {
        "oauth_client_id": realm.client_with_secret(SECRET),
        "oauth_client_secret_file": tmp_path / "secret",
    }


@pytest.mark.parametrize(
    ("algorithm", "form"),
    [("RS384", "PEM"), ("ES384", "PEM"), ("ES256", "JWK"), ("RS256", "JWK")],
)
async def test_it_accepts_the_assertion(start, ehr, realm, with_key, algorithm, form):
    proxy = await start(ehr.base, **(settings := with_key(algorithm, form)))
    await proxy.fhir(CREATE, order())
    assert [(write["verdict"], write["reason"] or "") for write in await proxy.writes()] == [("confirmed", "")]
    claims = realm.claims(ehr.requests[-1])
    assert (claims["azp"], claims["scope"]) == (settings["oauth_client_id"], SCOPE)


async def test_it_accepts_each_renewal_though_it_takes_no_assertion_twice(start, ehr, realm, with_key, monkeypatch):
    monkeypatch.setattr(own, "PAUSE", 0)
    revoked = set()
    ehr.on_read = lambda request: realm.guard(request) or (outcome(401) if token(request) in revoked else None)
    proxy = await start(ehr.base, **with_key())
    for mg in (1, 2, 3):
        await proxy.fhir(CREATE, order(mg))
        await proxy.idle()
        revoked.add(token(ehr.requests[-1]))
    assert (await proxy.verdicts(), len(revoked)) == (["confirmed"] * 3, 3)


def token(request):
    return request.headers["Authorization"]


@pytest.mark.parametrize("ahead", [-10, 30])
async def test_it_accepts_the_assertion_of_a_machine_whose_clock_is_a_little_wrong(
    start, ehr, with_key, monkeypatch, ahead
):
    monkeypatch.setattr(oauth, "time", SimpleNamespace(time=lambda: time.time() + ahead))
    proxy = await start(ehr.base, **with_key())
    await proxy.fhir(CREATE, order())
    assert await proxy.verdicts() == ["confirmed"]


@pytest.mark.parametrize("ahead", [-45, 3600])
async def test_it_refuses_a_machine_whose_clock_is_far_wrong(ehr, with_key, monkeypatch, ahead):
    monkeypatch.setattr(oauth, "time", SimpleNamespace(time=lambda: time.time() + ahead))
    with pytest.raises(own.NoCredential) as refusal:
        await oauth.OAuth(Settings(upstream=ehr.base, **with_key()), tls=True).secret()
    assert "this machine's clock" in refusal.value.fix


async def test_it_accepts_a_secret_that_must_be_escaped(start, ehr, realm, with_secret):
    proxy = await start(ehr.base, **with_secret)
    await proxy.fhir(CREATE, order())
    assert await proxy.verdicts() == ["confirmed"]
    assert realm.claims(ehr.requests[-1])["azp"] == with_secret["oauth_client_id"]


@pytest.mark.parametrize(
    ("mistake", "fix"),
    [
        ("another key", "are the registered ones"),
        ("another key id", "are the registered ones"),
        ("another client", "are the registered ones"),
        ("another secret", "are the registered ones"),
        ("another scope", "set oauth_scope"),
    ],
)
async def test_the_doctor_names_the_fix_for(ehr, with_key, with_secret, folder, mistake, fix):
    settings = with_secret if mistake == "another secret" else with_key()
    match mistake:
        case "another key":
            settings["oauth_private_key_file"].write_bytes(pem(new_key("RS384")))
        case "another secret":
            settings["oauth_client_secret_file"].write_text("not-the-secret")
        case _:
            name = {"another key id": "oauth_key_id", "another client": "oauth_client_id"}.get(mistake, "oauth_scope")
            settings[name] = "unknown"
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    result = await readback("doctor", "--upstream", ehr.base, "--data-dir", folder, "--json", *flags)
    [check] = [check for check in result.json["checks"] if check["name"] == "sign-in"]
    assert (result.code, fix in check["fix"]) == (1, True), check
