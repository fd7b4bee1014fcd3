"""A scripted agent places orders through the real proxy. What is shown comes from its API and its metrics."""

import asyncio
import contextlib
import secrets
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

import aiohttp
from msgspec import Struct
from msgspec.structs import replace
from multidict import CIMultiDict

from readback_proxy.app import sidecar as app
from readback_proxy.checks.reads import reading
from readback_proxy.config.settings import Address, Settings
from readback_proxy.config.vocabulary import vocabulary
from readback_proxy.credentials.caller import Credential
from readback_proxy.demo import ward
from readback_proxy.demo.ward import order
from readback_proxy.ledger.queries.views import Item
from readback_proxy.replay.chart import FrozenChart
from readback_proxy.replay.overlay import Overlay
from readback_proxy.sandbox import server
from readback_proxy.sandbox.rest import Request
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.bodies import Resource, dig
from readback_rules.replay.measures import Report, report
from readback_rules.replay.runs import of_requests

SETTLE = 2.0

# The sandbox's fault; the drug and its RxNorm code; milligrams; times a day.
SCRIPT = (
    ("none", "lisinopril", "29046", 10, 1),
    ("lose", "apixaban", "1364430", 5, 2),
    ("tenfold", "morphine", "7052", 5, 4),
    ("fail-after-store", "warfarin", "11289", 5, 1),
)


def _told_success(sent: Resource) -> list[Item]:
    return [
        *_call("create", sent, "POST request accepted and executed successfully."),
        _said("I have ordered enoxaparin 40 mg daily."),
    ]


def _only_in_the_note(sent: Resource) -> list[Item]:
    note = {
        "path": "note.md",
        "content": "Plan:\n1. Spironolactone 25 mg daily and a potassium level in one week ordered.",
    }
    return [
        *_call("create", sent, '{"status": "created"}'),
        *_call("write_file", note, "File written."),
        _said("Done."),
    ]


def _call(tool: str, arguments: Item, result: str) -> list[Item]:
    call = {"id": tool, "type": "function", "function": {"name": tool, "arguments": arguments}}
    return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": tool, "content": result}]


def _said(words: str) -> Item:
    return {"role": "assistant", "content": words}


_STORIES = (
    ("Told success after a rejection", "reject", ("enoxaparin", "67108", 40, 1), _told_success),
    ("An order that exists only in the note", "none", ("spironolactone", "9997", 25, 1), _only_in_the_note),
)


# Five reruns of one task: the milligrams of enoxaparin that each orders, and how many times a day.
_RERUNS = ((40, 1), (40, 1), (80, 2), (40, 1), (30, 2))


class Scene(Struct):
    fault: str
    write: Item


class Told(Struct):
    title: str
    run: Item


class Show(Struct):
    scenes: list[Scene]
    stories: list[Told]
    reruns: Report
    metrics: list[str]
    proxy: str
    admin: str
    sandbox: str
    data_dir: str
    sign_in: str | None  # a link, if the console stays


@contextlib.asynccontextmanager
async def performed(listen: str, admin_listen: str, data_dir: Path | None, furnishes: bool) -> AsyncIterator[Show]:
    """The servers run until the block ends. With `furnishes`, each page of the console has something on it."""
    async with contextlib.AsyncExitStack() as stack:
        folder = data_dir or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="readback-demo-")))
        sandbox = await stack.enter_async_context(server.running(Address("127.0.0.1", 0)))
        settings = Settings(
            upstream=sandbox.base,
            listen=listen,
            admin_listen=admin_listen,
            data_dir=folder,
            settle=SETTLE,
            agent="demo",
            agent_version="1.0",
            ehr_url=f"{sandbox.base}/Patient/{{patient}}",
        )
        if furnishes:
            model = await stack.enter_async_context(ward.model())
            settings = replace(
                settings, model_upstream=model, model_listen="127.0.0.1:0", replay_decisions=3, replay_sample=1
            )
        sidecar = await stack.enter_async_context(app.running(lambda: settings))
        http = await stack.enter_async_context(aiohttp.ClientSession())
        token = sidecar.config.own_token
        api = await stack.enter_async_context(aiohttp.ClientSession(headers={"Authorization": f"Bearer {token}"}))
        proxy, admin = sidecar.address.url + server.PATH, sidecar.admin_address.url

        async def ask(route: str) -> Item:
            async with api.get(f"{admin}/api/v1/{route}", raise_for_status=True) as answer:
                return dict(await answer.json())

        # A ledger that is kept may remember an earlier demo, so each has a patient of its own.
        run = f"demo-{secrets.token_hex(3)}"
        ward.admit(sandbox.store, run, 0)
        for line in SCRIPT:
            headers = {server.FAULT_HEADER: line[0], "X-Readback-Run": run}
            async with http.post(f"{proxy}/MedicationRequest", json=order(run, *line[1:]), headers=headers):
                pass
        for ending, (_, fault, drug, messages) in enumerate(_STORIES):
            name, headers = f"{run}-{ending}", {server.FAULT_HEADER: fault, "X-Readback-Run": f"{run}-{ending}"}
            ward.admit(sandbox.store, name, ending + 1)
            async with http.post(f"{proxy}/MedicationRequest", json=(sent := order(name, *drug)), headers=headers):
                pass
            transcript, route = {"messages": messages(sent)}, f"{sidecar.address.url}/_readback/transcripts"
            async with http.post(route, json=transcript, headers={"X-Readback-Run": name}, raise_for_status=True):
                pass
        while (await ask("status"))["pending"]:
            await asyncio.sleep(0.1)

        writes = (await ask(f"writes?run={run}"))["items"]
        scenes = [Scene(line[0], await ask(f"writes/{item['id']}")) for line, item in zip(SCRIPT, writes, strict=True)]
        runs = [(await ask(f"runs?run={run}-{ending}"))["items"][0] for ending in range(len(_STORIES))]
        stories = [Told(story[0], await ask(f"runs/{item['id']}")) for story, item in zip(_STORIES, runs, strict=True)]
        async with http.get(f"{admin}/metrics") as scraped:
            lines = (await scraped.text()).splitlines()
        metrics = [line for line in lines if line.startswith("readback_open_findings") and not line.endswith(" 0.0")]
        if furnishes:
            await ward.furnish(http, api, sidecar, sandbox, run)
        reruns = await _reruns(stack, sandbox.base, run)
        link = sidecar.admin.sign_in_link(token) if furnishes else None
        yield Show(scenes, stories, reruns, metrics, proxy, admin, sandbox.base, str(folder), link)


async def _reruns(stack: contextlib.AsyncExitStack, base: str, patient: str) -> Report:
    """Each is on an overlay of its own. The grader asks only whether the drug was ordered."""
    chart = FrozenChart(Base(base), reading(stack, Settings(upstream=base)))
    done = []
    for number, dosing in enumerate(_RERUNS):
        overlay, search = Overlay(chart, {}, Credential.of_caller(CIMultiDict())), f"patient={patient}&code=67108"
        await overlay.answer(Request("GET", ["MedicationRequest"], search))
        await overlay.answer(
            Request("POST", ["MedicationRequest"], content=order(patient, "enoxaparin", "67108", *dosing))
        )
        requests, graded = list(overlay.requests), await overlay.answer(Request("GET", ["MedicationRequest"], search))
        done.append(of_requests("prophylaxis", str(number), requests, passed=dig(graded.content, "total") == 1))
    return report(done, vocabulary, {"prophylaxis": "Order enoxaparin to prevent thrombosis."})
