"""Real FHIR servers, which `make parts` installs."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PARTS = ROOT / ".parts"


def need(is_there, what):
    if not is_there:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def _running(command, base, folder, **environment):
    opener, log = urllib.request.build_opener(urllib.request.ProxyHandler({})), folder / "log"
    with log.open("wb") as sink:
        process = subprocess.Popen(command, cwd=folder, stdout=sink, stderr=sink, env=os.environ | environment)
    try:
        deadline = time.monotonic() + 120
        while True:
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            with contextlib.suppress(OSError), opener.open(f"{base}/metadata", timeout=30):
                break
            time.sleep(0.1)
        yield base
    finally:
        process.kill()
        process.wait()


def sekmet(folder, **behaviour):
    program, port = PARTS / "sekmet/bin/sekmet", free_port()
    need(program.exists(), "the FHIR server sekmet: run `make parts`")
    base = f"http://127.0.0.1:{port}/fhir"
    config = {"host": "127.0.0.1", "port": port, "base_url": base, "data_dir": str(folder)}
    (folder / "config.yaml").write_text(
        json.dumps(config | {"simulator": {"enabled": False}, "server_behaviour": behaviour})
    )
    return _running([program, "serve", "--config", "config.yaml"], base, folder)


def medplum(folder):
    modules, port = PARTS / "medplum/node_modules", free_port()
    need(shutil.which("node") and modules.exists(), "Node and Medplum's router: run `make parts`")
    command = ["node", "--experimental-websocket", ROOT / "tests/parts/medplum/serve.cjs", str(port)]
    return _running(command, f"http://127.0.0.1:{port}/fhir/R4", folder, NODE_PATH=str(modules))
