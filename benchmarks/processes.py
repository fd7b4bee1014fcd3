"""The programs that a benchmark starts, on loopback."""

import contextlib
import json
import os
import re
import secrets
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import psutil

ROOT = Path(__file__).parent.parent
READBACK = (sys.executable, "-m", "readback_proxy")
TOKEN = secrets.token_hex(24)  # of every proxy and hub that is started here
AS_ADMIN = {"Authorization": f"Bearer {TOKEN}"}

_opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def started(port: int, *command):
    environment, quiet = os.environ | {"READBACK_ADMIN_TOKEN": TOKEN}, subprocess.DEVNULL
    with subprocess.Popen(list(map(str, command)), stdout=quiet, stderr=quiet, env=environment) as process:
        try:
            while process.poll() is None:
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.01)
            else:
                sys.exit(f"{command[0]} did not start")
            yield psutil.Process(process.pid)
        finally:
            process.kill()


def fetch(port: int, route: str, form: bytes | None = None) -> str:
    request = urllib.request.Request(f"http://127.0.0.1:{port}{route}", form, AS_ADMIN)
    with _opener.open(request) as answer:
        return answer.read().decode()


def folder():
    return tempfile.TemporaryDirectory(dir=ROOT / ".parts")  # on a disk, which /tmp may not be


def upstream(port: int):
    return started(port, sys.executable, ROOT / "benchmarks/upstream.py", port)


def readback(server: int, port: int, admin: int, data_dir, *flags, command=READBACK):
    listeners = ("--listen", f"127.0.0.1:{port}", "--admin-listen", f"127.0.0.1:{admin}")
    where = ("--upstream", f"http://127.0.0.1:{server}/fhir", "--data-dir", data_dir)
    return started(port, *command, "serve", *where, *listeners, *flags)


def until_idle(admin: int) -> None:
    """Until every check has ended and is counted."""
    while json.loads(fetch(admin, "/api/v1/status"))["pending"]:
        time.sleep(0.02)
    fetch(admin, "/metrics")


def verdicts(admin: int) -> dict[str, int]:
    counts: dict[str, int] = {}
    for verdict, count in re.findall(
        r'^readback_writes_total{.*verdict="(\w+)".*} (\S+)', fetch(admin, "/metrics"), re.M
    ):
        counts[verdict] = counts.get(verdict, 0) + int(float(count))
    return {verdict: count for verdict, count in counts.items() if count}


def cpu(process: psutil.Process) -> float:
    """Seconds, by Linux's clock for that process. `cpu_times` counts in ticks of 10 ms, too coarse for nginx."""
    return time.clock_gettime(~process.pid << 3 | 2)
