"""Whether two requests come from the same caller."""

import base64
import json

from readback_rules.verdicts.callers import identify, keys_of


def keys(token, tenant="east", agent="scribe", run=None, patients=()):
    caller = identify({"Authorization": f"Bearer {token}", "X-Tenant": tenant}, (), b"key")
    return set(keys_of(agent, caller, run, patients))


def jwt(**claims):
    return f"header.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode()}.signature"


def test_a_renewed_jwt_is_the_same_caller_and_another_account_is_not():
    first = keys(jwt(sub="a", exp=1), run="run-1")
    assert first & keys(jwt(sub="a", exp=2))
    assert not first & keys(jwt(sub="b", exp=1), run="run-1")


def test_opaque_tokens_must_be_equal_or_share_a_run_or_a_patient():
    first = keys("one", run="run-1", patients=["1"])
    assert all(first & other for other in (keys("one"), keys("two", run="run-1"), keys("two", patients=["1"])))
    assert not first & keys("two", run="run-2", patients=["2"])


def test_another_tenant_or_agent_is_never_the_same_caller():
    assert not keys("one") & (keys("one", tenant="west") | keys("one", agent="other"))


def test_only_the_digest_of_a_guessable_secret_depends_on_the_key():
    password, token = {"Authorization": "Basic " + "a" * 40}, {"Authorization": "Bearer " + "a" * 40}
    assert identify(password, (), b"one") != identify(password, (), b"two")
    assert identify(token, (), b"one") == identify(token, (), b"two")
