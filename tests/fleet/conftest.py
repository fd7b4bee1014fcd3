import contextlib

import pytest

from readback_proxy.app import hub_services
from readback_proxy.checks import checker
from readback_proxy.fleet import hub_questions, membership, shipper
from support.fleet import Fleet
from support.fleet_servers import postgres_server, redis_server
from support.product import TIMEOUT


@pytest.fixture(autouse=True)
def short_intervals(monkeypatch):
    for module, name, value in (
        (checker, "PRIOR_STATE_TIMEOUT", TIMEOUT),
        (shipper, "HEARTBEAT", 0.05),
        (shipper, "_POLL", 0.05),
        (shipper, "STALL", 0.3),
        (hub_services, "_TICK", 0.05),
        (membership, "GRACE", 0),
        (hub_questions, "TIMEOUT", TIMEOUT),
        (shipper, "_HUB_TIMEOUT", TIMEOUT),
    ):
        monkeypatch.setattr(module, name, value)


@pytest.fixture
def store():
    """A test that is parametrized with this runs on both."""
    return "sqlite"


@pytest.fixture
def database(store):
    if store == "sqlite":
        yield ""
        return
    with postgres_server() as server:
        yield server.new_database()


@pytest.fixture
async def redis(tmp_path):
    async with redis_server(tmp_path) as server:
        yield server


@pytest.fixture
async def fleet(tmp_path, ehr, redis, database):
    async with contextlib.AsyncExitStack() as stack:
        yield Fleet(stack, tmp_path, ehr, redis, database)


@pytest.fixture
async def three(fleet, model):
    """A hub, and two sidecars with model taps that it has heard from."""
    tap = {"model_upstream": model.origin, "model_listen": "127.0.0.1:0", "hold": TIMEOUT}
    found = await fleet.hub(), await fleet.sidecar(**tap), await fleet.sidecar(**tap)
    await fleet.shipped()
    return found
