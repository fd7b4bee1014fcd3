"""The pytest plugin of `make test-fast`. It skips a test at the moment when the test would start a process.

So such a test needs no mark. The proxy's own helper processes do not count: it starts them
in the background, once for all tests.
"""

import asyncio
import subprocess

import pytest
from hypothesis import settings

_WHY = "it starts a process"
_start = subprocess.Popen.__init__
_tried = []


def pytest_configure():
    settings.register_profile("fast", settings(), max_examples=20)
    settings.load_profile("fast")


def _skip(*arguments, **options):
    _tried.append(True)
    pytest.skip(_WHY)


def _start_only_a_helper(process, args, *arguments, **options):
    if " -m readback_proxy." not in " ".join(map(str, args)):
        _skip()
    _start(process, args, *arguments, **options)


@pytest.fixture(scope="session", autouse=True)
def no_process():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess.Popen, "__init__", _start_only_a_helper)
        patch.setattr(asyncio, "create_subprocess_exec", _skip)  # uvloop does not use Popen
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """A skip that is raised in another task, such as a server's handler, does not reach pytest by itself."""
    _tried.clear()
    try:
        return (yield)
    finally:
        if _tried:
            pytest.skip(_WHY)
