"""A conversation keeps its corrections at whichever sidecar its next turn arrives."""

import contextlib
import json
import re

import pytest

from readback_proxy.fleet import corrections
from support import fleet_servers
from support.fhir import order
from support.fleet import Fleet
from support.parts import ROOT
from support.product import ANY_PORT, TIMEOUT, until
from support.talk import ACCEPTED, Talk


@pytest.fixture
def tap(model, monkeypatch):
    monkeypatch.setattr(corrections, "TIMEOUT", TIMEOUT)
    return {"model_upstream": model.origin, "model_listen": ANY_PORT, "hold": TIMEOUT}


async def result_at(sidecar, talk, model):
    talk.proxy = sidecar
    talk.tell(None, "Are you sure?")
    await talk.ask("Yes.")
    return json.loads(model.heard)["messages"][2]


@pytest.mark.parametrize("mode", ["enforce", "passthrough"])
async def test_another_sidecar_repeats_a_correction_that_redis_cannot_read(tmp_path, ehr, model, tap, mode):
    users = "\n".join(re.findall("^user .*", (ROOT / "docs/how-to/run-a-fleet.md").read_text(), re.M))
    async with fleet_servers.redis_server(tmp_path, config=users) as redis, contextlib.AsyncExitStack() as stack:
        fleet, url = Fleet(stack, tmp_path, ehr, redis, ""), redis.url.replace("//", "//{}:SECRET@")
        await fleet.hub(redis=url.format("hub"))
        a, b = [await fleet.sidecar(redis=url.format("sidecar"), mode=one, **tap) for one in ("enforce", mode)]
        await (talk := Talk(a, model, "anthropic")).order(order(), "reject", ACCEPTED)
        corrected = await result_at(a, talk, model)
        await until(lambda: b.sidecar.services.corrections.exist)
        assert ("NOT in the record" in str(corrected), await result_at(b, talk, model)) == (True, corrected)
        stored = await redis.ask("MGET", *await redis.ask("KEYS", "*corrections*"))
        assert (len(stored), "warfarin" in str(stored)) == (2, False)


async def test_a_correction_that_redis_has_lost_is_shared_again(fleet, redis, model, tap):
    await fleet.hub()
    a, b = [await fleet.sidecar(mode="enforce", **tap) for _ in range(2)]
    await (talk := Talk(a, model)).order(order(), "reject", ACCEPTED)
    await redis.ask("DEL", *await redis.ask("KEYS", "*corrections*"))
    assert await result_at(a, talk, model) == await result_at(b, talk, model)
