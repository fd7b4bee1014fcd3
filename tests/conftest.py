import contextlib
import logging

import pytest
import uvloop
from hypothesis import HealthCheck, settings

from readback_proxy.checks import checker
from support import product, servers, sign_in, talk, two_servers

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=300, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_asyncio_loop_factories(config, item):
    return {"uvloop": uvloop.new_event_loop}


def pytest_make_parametrize_id(val, argname):
    """Every worker must collect the same ids, and packed bytes may hold the time at which they were made."""
    return argname if isinstance(val, bytes) and not val.isascii() else None


@pytest.fixture(autouse=True)
def no_telemetry_of_this_machine(monkeypatch):
    monkeypatch.setenv("OTEL_SDK_DISABLED", "true")


@pytest.fixture(autouse=True)
def no_read_of_the_servers_version(monkeypatch):
    """It would come in the middle of any test that a busy machine stretches to a minute."""
    monkeypatch.setattr("readback_proxy.checks.profile.VERSION_READ_AFTER", 3600)


@pytest.fixture(autouse=True)
def no_swallowed_exception(request, caplog):
    """The proxy survives its own bugs, and logs them. A test must not."""
    yield
    if not request.node.get_closest_marker("logs_an_exception"):
        assert [logging.Formatter().format(record) for record in caplog.get_records("call") if record.exc_info] == []


@pytest.fixture
async def ehr():
    async with servers.ehr_server() as server:
        yield server


@pytest.fixture
async def second(ehr):
    """A second server, which gives out the same ids as `ehr`."""
    async with servers.ehr_server() as server:
        two_servers.with_same_ids(ehr, server)
        yield server


@pytest.fixture
async def wire():
    async with servers.wire_server() as server:
        yield server


@pytest.fixture
async def issuer():
    async with sign_in.token_server() as server:
        yield server


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "data"


@pytest.fixture
async def start(folder, monkeypatch):
    """Starts a proxy in this process. Its settle time is 0 unless a test gives one."""
    monkeypatch.setattr(checker, "PRIOR_STATE_TIMEOUT", product.TIMEOUT)  # so that a slow machine changes no verdict
    async with contextlib.AsyncExitStack() as stack:
        yield lambda upstream, **given: stack.enter_async_context(product.in_process(upstream, folder, **given))


@pytest.fixture
async def proxy(start, ehr):
    return await start(ehr.base)


@pytest.fixture
async def model():
    async with talk.model_server() as server:
        yield server


@pytest.fixture
def tap(start, ehr, model):
    """Starts a proxy with a model tap. It holds a result for as long as a slow machine needs."""
    usual = {"model_upstream": model.origin, "model_listen": product.ANY_PORT, "hold": product.TIMEOUT}
    return lambda **given: start(ehr.base, **usual | given)


@pytest.fixture
async def tapped(tap):
    return await tap()
