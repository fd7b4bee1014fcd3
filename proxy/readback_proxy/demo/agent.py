"""A scripted agent that keeps ordering, so that dashboards and alerts have something to show."""

import asyncio
import itertools
import random
import secrets

import aiohttp

from readback_proxy.base.errors import Problem
from readback_proxy.demo.script import SCRIPT
from readback_proxy.demo.ward import order
from readback_proxy.sandbox.rest import DESCRIPTION
from readback_proxy.sandbox.server import FAULT_HEADER
from readback_rules.fhir import bodies

_STARTUP_TIMEOUT = 60  # The proxy and the sandbox may take so many seconds to start.
# The first orders meet these faults, so that there is something to see at once. Later, one in fifty meets one.
_FIRST_FAULTS = ("none", "lose", "none", "tenfold", "reject", "write-only", "none", "fail-after-store")


async def keep_ordering(base: str, pause: float, count: int | None) -> None:
    chance, base = random.Random(), base.rstrip("/")
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=_STARTUP_TIMEOUT)) as http:
        await _require_sandbox(http, base)
        for number in range(count) if count else itertools.count():
            fault = chance.choice(_FIRST_FAULTS[1::2]) if chance.random() < 0.02 else "none"
            if number < len(_FIRST_FAULTS):
                fault = _FIRST_FAULTS[number]
            patient = f"demo-{secrets.token_hex(4)}"
            resource = order(patient, *chance.choice(SCRIPT)[1])
            headers = {FAULT_HEADER: fault, "X-Readback-Run": patient, "X-Readback-Agent-Version": f"1.{number % 2}"}
            try:
                async with http.get(f"{base}/MedicationRequest?patient=Patient/{patient}", headers=headers):
                    pass
                async with http.post(f"{base}/MedicationRequest", json=resource, headers=headers):
                    pass
            except (aiohttp.ClientError, TimeoutError):
                await _require_sandbox(http, base)
            await asyncio.sleep(pause)


async def _require_sandbox(http: aiohttp.ClientSession, base: str) -> None:
    """Raise `Problem` unless the sandbox answers at `base`, since these orders must never reach a real record."""
    for _ in range(_STARTUP_TIMEOUT):
        try:
            async with http.get(f"{base}/metadata", allow_redirects=False) as answer:
                if answer.status not in (502, 503):
                    if bodies.text(bodies.load(await answer.read()), "implementation", "description") == DESCRIPTION:
                        return
                    break
        except (bodies.Unreadable, aiohttp.InvalidURL, aiohttp.NonHttpUrlClientError):
            break
        except (aiohttp.ClientError, TimeoutError):
            pass
        await asyncio.sleep(1)
    raise Problem("--base: no sandbox answers there, and these orders may go nowhere else; start `readback sandbox`")
