"""The rule by which `make test-fast` chooses its tests."""

import sys

from support.parts import ROOT, run
from support.product import environment

TESTS = """
import asyncio, contextlib, subprocess, sys, uvloop

def test_plain(): pass
def test_with_a_helper(): subprocess.run([sys.executable, "-m", "readback_proxy.base.errors"], check=True)
def test_slow(): subprocess.run(["true"])
def test_slow_in_a_loop(): uvloop.run(asyncio.create_subprocess_exec("true"))
def test_slow_and_unheard():
    with contextlib.suppress(BaseException):
        subprocess.run(["true"])
    assert False
"""


def test_only_the_tests_that_start_a_process_are_skipped(tmp_path):
    (tmp_path / "test_some.py").write_text(TESTS)
    command = sys.executable, "-m", "pytest", "-p", "support.fast", "-o", f"pythonpath={ROOT / 'tests'}"
    assert "2 passed, 3 skipped" in run(*command, cwd=tmp_path, env=environment())
