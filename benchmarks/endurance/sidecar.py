"""`readback serve` as a process, which keeps its ports and its ledger from one start to the next."""

import asyncio
import contextlib
import json
import os
import re
import secrets
import socket
import sys
from pathlib import Path

import aiohttp
import psutil

COMMAND = (sys.executable, "-m", "readback_proxy")
TIMEOUT = 300


def _free_address():
    """Below the ports that the system gives to clients, one of which could take it between two starts."""
    while True:
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", 20_000 + int.from_bytes(os.urandom(2)) % 10_000))
            return probe.getsockname()


class Sidecar:
    def __init__(self, http, folder, upstream, mode, flags):
        self.mode, self.data, self.log, self.flags = mode, folder / "data", folder / "log", list(flags)
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("READBACK_")}
        self.environment["READBACK_ADMIN_TOKEN"] = token = secrets.token_hex(24)
        self._as_admin = {"Authorization": f"Bearer {token}"}
        self.addresses = {key: _free_address() for key in ("listen", "admin-listen", "model-listen", "mcp-listen")}
        self.fhir, self.admin, self.model, self.mcp = (f"http://{h}:{p}" for h, p in self.addresses.values())
        self.process = None
        self._http, self._upstream = http, upstream

    async def launch(self):
        flags = ["--upstream", f"{self._upstream}/fhir", "--data-dir", self.data, "--mode", self.mode, *self.flags]
        flags += ["--model-upstream", f"{self._upstream}/v1", "--mcp-upstream", f"{self._upstream}/mcp"]
        flags += [part for key, (host, port) in self.addresses.items() for part in (f"--{key}", f"{host}:{port}")]
        with self.log.open("ab") as log:
            self.process = await asyncio.create_subprocess_exec(
                *COMMAND, "serve", *map(str, flags), stdout=log, stderr=log, env=self.environment
            )

    async def start(self):
        await self.launch()
        async with asyncio.timeout(TIMEOUT):
            while self.process.returncode is None:
                with contextlib.suppress(aiohttp.ClientError):
                    async with self._http.get(f"{self.admin}/readyz") as answer:
                        if answer.status == 200:
                            return
                await asyncio.sleep(0.05)
        raise RuntimeError(f"the proxy did not start: {self.log.read_text()[-500:]}")

    async def stop(self):
        self.process.terminate()
        await self.process.wait()

    async def kill(self):
        if self.process and self.process.returncode is None:
            self.process.kill()
            await self.process.wait()

    async def get(self, route):
        async with self._http.get(self.admin + route, headers=self._as_admin, raise_for_status=True) as answer:
            return await (answer.json() if "json" in answer.content_type else answer.text())

    async def idle(self):
        async with asyncio.timeout(TIMEOUT):
            while (await self.get("/api/v1/status"))["pending"]:
                await asyncio.sleep(0.2)

    async def items(self, name):
        found, route = [], f"/api/v1/{name}?limit=1000"
        while route:
            page = await self.get(route)
            found, route = found + page["items"], page["next"]
        return found

    async def metric(self, name, label=""):
        series = re.findall(rf"^readback_{name}(\{{.*\}})? (\S+)$", await self.get("/metrics"), re.M)
        return int(sum(float(value) for labels, value in series if not label or f'"{label}"' in labels))

    async def verify(self):
        arguments = ("ledger", "verify", "--data-dir", str(self.data), "--json")
        process = await asyncio.create_subprocess_exec(*COMMAND, *arguments, stdout=asyncio.subprocess.PIPE)
        return json.loads((await process.communicate())[0])

    def exceptions(self):
        return [line for line in self.log.read_text().splitlines() if '"at": [' in line or "Traceback" in line]

    def cpu(self):
        return sum(psutil.Process(self.process.pid).cpu_times()[:2])

    def descriptors(self):
        return psutil.Process(self.process.pid).num_fds()

    def memory(self, field="VmRSS"):
        """In MiB. `VmHWM` is the peak."""
        return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) / 1024
