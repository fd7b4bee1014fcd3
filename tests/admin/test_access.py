"""Named tokens, and what each role may do."""

import hashlib

import pytest

from readback_proxy.base.errors import Problem
from readback_proxy.config import tokens as access
from readback_proxy.config.settings import Settings
from support.fhir import order

TOKENS = {role: f"{role}-0123456789abcdef" for role in access.ROLES}


@pytest.fixture
def tokens(tmp_path):
    hashed = hashlib.sha256(TOKENS["reviewer"].encode()).hexdigest()
    (tmp_path / "tokens.yaml").write_text(
        f"- {{name: dashboard, role: viewer, token: {TOKENS['viewer']}}}\n"
        f"- {{name: night pharmacist, role: Reviewer, sha256: {hashed}}}\n"
    )
    return tmp_path / "tokens.yaml"


@pytest.fixture
async def proxy(start, ehr, tokens):
    proxy = await start(ehr.base, tokens_file=tokens, admin_token=TOKENS["admin"])
    await proxy.fhir("POST MedicationRequest", order(), {"X-Sandbox-Fault": "lose"})
    return proxy


def sign_in(proxy, role):
    proxy.admin_headers = {"Authorization": f"Bearer {TOKENS[role]}"}


@pytest.mark.parametrize(("role", "reviews", "administers"), [("viewer", 0, 0), ("reviewer", 1, 0), ("admin", 1, 1)])
async def test_each_role_may_do_its_part_and_no_more(proxy, role, reviews, administers):
    sign_in(proxy, role)
    [finding], why = await proxy.findings(), {"by": "a", "reason": "b"}
    for verb, body in (("recheck", {}), ("acknowledge", why), ("resolve", why), ("retract", why)):
        assert (await proxy.api(f"findings/{finding['id']}/{verb}", body)).status == (200 if reviews else 403)
    for route, body in (
        ("mode", {"mode": "observe"}),
        ("reload", {}),
        ("ledger/erase", why | {"patient": "nobody"}),
        ("ledger/prune", {"older_than_days": 1}),
    ):
        assert (await proxy.api(route, body)).status == (200 if administers else 403)


async def test_the_ledger_has_the_tokens_name_and_never_the_token(proxy):
    sign_in(proxy, "reviewer")
    [finding] = await proxy.findings()
    [step] = (await proxy.api(f"findings/{finding['id']}/acknowledge", {"reason": "on it"})).json["history"]
    assert (step["by"], step["token"]) == ("night pharmacist", "night pharmacist")
    assert [token for token in TOKENS.values() if token.encode() in proxy.bytes_on_disk()] == []


async def test_a_token_is_revoked_without_a_restart(proxy, tokens):
    tokens.write_text(tokens.read_text().splitlines()[1])
    sign_in(proxy, "admin")
    await proxy.api("reload", {})
    sign_in(proxy, "viewer")
    assert (await proxy.api("writes")).status == 401


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("", "holds no token"),
        ("- {name: a, role: boss, token: s3cret-0123456789}", "role must be one of"),
        ("- {name: a, role: viewer, token: s3cret}", "16 characters"),
        ("- {name: a, role: viewer, token: s3cret-0123456789}\n" * 2, "line 2: this token is in use"),
        ("s3cret-0123456789", "no item with fields"),
        ("- {name: a, s3cret-0123456789}", "no such field"),
    ],
)
def test_a_fault_in_the_file_is_named_and_no_token_is(tokens, content, problem):
    tokens.write_text(content)
    with pytest.raises(Problem, match=problem) as raised:
        access.read(Settings(tokens_file=tokens))
    assert "s3cret" not in str(raised.value)
