"""The demo's invented ward, and a night on it that puts something on each page of the console."""

import asyncio
import contextlib
import itertools
from collections.abc import AsyncIterator
from typing import Any

import aiohttp
from aiohttp import web

from readback_proxy.app.sidecar import Sidecar
from readback_proxy.config.settings import Address
from readback_proxy.net.listeners import listen
from readback_proxy.sandbox.server import FAULT_HEADER, PATH, Sandbox
from readback_proxy.sandbox.store import Store
from readback_rules.fhir.bodies import Resource

_NAMES = ("Alpha", "Bravo", "Charlie", "Delta", "Echo", "Foxtrot")
_WARDS = ("4B Cardiology, bed 12", "2A Surgery, bed 3", "5C Medicine, bed 21")
_ROUTINE = (("atorvastatin", "83367", 40, 1), ("metformin", "6809", 500, 2), ("amlodipine", "17767", 5, 1))
_MODELS_DOSES = (40, 40, 40, 40, 40, 40, 20, 40)


def order(patient: str, drug: str, code: str, milligrams: int, times: int) -> Resource:
    dose = {"value": milligrams, "unit": "mg", "system": "http://unitsofmeasure.org", "code": "mg"}
    rxnorm = {"system": "http://www.nlm.nih.gov/research/umls/rxnorm", "code": code, "display": drug}
    return {
        "resourceType": "MedicationRequest",
        "status": "active",
        "intent": "order",
        "subject": {"reference": f"Patient/{patient}"},
        "requester": {"display": "Dr Example"},
        "medicationCodeableConcept": {"coding": [rxnorm]},
        "dosageInstruction": [
            {
                "route": {"coding": [{"system": "http://snomed.info/sct", "code": "26643006", "display": "Oral"}]},
                "timing": {"repeat": {"frequency": times, "period": 1, "periodUnit": "d"}},
                "doseAndRate": [{"doseQuantity": dose}],
            }
        ],
    }


def admit(store: Store, patient: str, number: int) -> None:
    kind = {"coding": [{"system": "http://terminology.hl7.org/CodeSystem/v2-0203", "code": "MR"}]}
    person = {
        "name": [{"given": [_NAMES[number % len(_NAMES)]], "family": "Testpatient"}],
        "birthDate": f"{1948 + 3 * number}-03-14",
        "identifier": [{"type": kind, "value": f"TEST-{4711 + number}"}],
    }
    stay = {"subject": {"reference": f"Patient/{patient}"}, "location": [{"location": {"display": _WARDS[number % 3]}}]}
    store.put("Patient", patient, {"resourceType": "Patient"} | person)
    store.put("Encounter", patient, {"resourceType": "Encounter", "status": "in-progress"} | stay)


@contextlib.asynccontextmanager
async def model() -> AsyncIterator[str]:
    """A scripted one, which now and then gives another dose."""
    doses = itertools.cycle(_MODELS_DOSES)

    async def answer(request: web.BaseRequest) -> web.Response:
        patient = (await request.json())["messages"][0]["content"].rpartition("/")[2]
        call = {
            "id": "1",
            "function": {"name": "create", "arguments": order(patient, "furosemide", "4603", next(doses), 1)},
        }
        message = {"role": "assistant", "tool_calls": [call]}
        return web.json_response(
            {"model": "scripted", "choices": [{"message": message, "finish_reason": "tool_calls"}]}
        )

    runner = web.ServerRunner(web.Server(answer, access_log=None), shutdown_timeout=0.1)
    try:
        yield (await listen(runner, "listen", Address("127.0.0.1", 0))).url
    finally:
        await runner.cleanup()


async def furnish(
    http: aiohttp.ClientSession, admin: aiohttp.ClientSession, sidecar: Sidecar, sandbox: Sandbox, prefix: str
) -> None:
    """`http` is the agent's session, and `admin` one that sends the API's token."""

    async def send(method: str, url: str, body: Any = None, fault: str = "none", **names: str) -> Any:
        headers = {FAULT_HEADER: fault, "X-Readback-Agent-Version": "1.1"} | {
            f"X-Readback-{k}": v for k, v in names.items()
        }
        async with http.request(method, url, json=body, headers=headers) as answer:
            return await answer.json(content_type=None)

    async def ask(method: str, route: str, body: Any = None) -> Any:
        async with admin.request(method, f"{sidecar.admin_address.url}/api/v1/{route}", json=body) as answer:
            return await answer.json()

    async def settled() -> None:
        while (await ask("GET", "status"))["pending"]:
            await asyncio.sleep(0.05)

    orders = f"{sidecar.address.url}{PATH}/MedicationRequest"
    patients = [f"{prefix}-{name}" for name in "def"]
    for number, patient in enumerate(patients, 3):
        admit(sandbox.store, patient, number)
        for drug in _ROUTINE:
            await send("POST", orders, order(patient, *drug))
        await settled()
        asked = {"messages": [{"role": "user", "content": f"Order the diuretic for Patient/{patient}"}]}
        said = await send("POST", f"{sidecar.taps['model'].url}/v1/chat/completions", asked, Run=f"{patient}-diuretic")
        call = said["choices"][0]["message"]["tool_calls"][0]
        await send("POST", orders, call["function"]["arguments"], Run=f"{patient}-diuretic")
        told = [said["choices"][0]["message"], {"role": "tool", "tool_call_id": "1", "content": "Order placed."}]
        transcript = {
            "messages": [*asked["messages"], *told, {"role": "assistant", "content": "I ordered furosemide."}]
        }
        await send("POST", f"{sidecar.address.url}/_readback/transcripts", transcript, Run=f"{patient}-diuretic")

    numbered = {"identifier": [{"system": "urn:example:orders", "value": "RX-20417"}]}
    to_stop = await send("POST", orders, order(patients[0], "rivaroxaban", "1114195", 20, 1) | numbered)
    for run, milligrams in enumerate((650, 650, 1000, 650)):
        draft = order(patients[1], "acetaminophen", "161", milligrams, 4) | {"status": "draft"}
        await send("POST", orders, draft, Run=f"{prefix}-pain-{run}", Task=f"{prefix} pain after surgery")
    await send("POST", orders, order(patients[1], "cefalexin", "2231", 500, 4), "drop-route")
    await send("POST", orders, order(patients[2], "senna", "36387", 15, 1), "write-only")
    await send("POST", orders, order(patients[2], "omeprazole", "7646", 20, 1), "lose")
    await settled()
    await send("PUT", f"{orders}/{to_stop['id']}", to_stop | {"status": "stopped"}, "lose")
    await settled()

    why = {"by": "the demo", "reason": "An example."}
    for patient, kind, verb, more in (
        (patients[1], "altered", "resolve", {"reached_patient": "no"}),
        (patients[2], "not_stored", "retract", {}),
        (patients[2], "unverifiable", "suppress", {"hours": 12}),
    ):
        for finding in (await ask("GET", f"findings?patient={patient}&kind={kind}"))["items"]:
            await ask("POST", f"findings/{finding['id']}/{verb}", why | more)
