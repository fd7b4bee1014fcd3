"""The demo's invented patients, model and CDS service, and a night's orders that fill each page of the console."""

import asyncio
import contextlib
import itertools
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

import aiohttp
from aiohttp import web

from readback_proxy.app.sidecar import Sidecar
from readback_proxy.config.settings import Address
from readback_proxy.net.listeners import listen
from readback_proxy.sandbox.server import FAULT_HEADER, PATH
from readback_proxy.sandbox.store import MemoryStore
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.values import iso

_NAMES = ("Alpha", "Bravo", "Charlie", "Delta", "Echo", "Foxtrot", "Golf", "Hotel")
_WARDS = ("4B Cardiology, bed 12", "2A Surgery, bed 3", "5C Medicine, bed 21")
_ROUTINE = (("atorvastatin", "83367", 40, 1), ("metformin", "6809", 500, 2), ("amlodipine", "17767", 5, 1))
_SUGGESTED, _SIGNED = ("apixaban", "1364430", 2.5, 2), ("apixaban", "1364430", 5, 2)
_TIMEOUT = 60
_MODEL_DOSES = (40, 40, 40, 40, 40, 40, 20, 40)


def order(patient: str, drug: str, code: str, milligrams: float, times: int) -> Resource:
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


def admit(store: MemoryStore, patient: str, number: int) -> None:
    kind = {"coding": [{"system": "http://terminology.hl7.org/CodeSystem/v2-0203", "code": "MR"}]}
    person = {
        "name": [{"given": [_NAMES[number % len(_NAMES)]], "family": "Testpatient"}],
        "birthDate": f"{1948 + 3 * number}-03-14",
        "identifier": [{"type": kind, "value": f"TEST-{4711 + number}"}],
    }
    stay = {"subject": {"reference": f"Patient/{patient}"}, "location": [{"location": {"display": _WARDS[number % 3]}}]}
    store.put("Patient", patient, {"resourceType": "Patient"} | person)
    store.put("Encounter", patient, {"resourceType": "Encounter", "status": "in-progress"} | stay)


def model() -> contextlib.AbstractAsyncContextManager[str]:
    """Serve a scripted model that now and then orders a different dose, at the URL that this gives."""
    doses = itertools.cycle(_MODEL_DOSES)

    async def answer(request: web.BaseRequest) -> web.Response:
        patient = (await request.json())["messages"][0]["content"].rpartition("/")[2]
        resource = order(patient, "furosemide", "4603", next(doses), 1)
        call = {"id": "1", "function": {"name": "create", "arguments": resource}}
        choice = {"message": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"}
        return web.json_response({"model": "scripted", "choices": [choice]})

    return _serving(answer)


def cds_service() -> contextlib.AbstractAsyncContextManager[str]:
    """Serve the agent as a CDS service that suggests a low dose of apixaban, at the URL that this gives."""

    async def answer(request: web.BaseRequest) -> web.Response:
        if request.path.endswith("/feedback"):
            return web.Response()
        resource = order((await request.json())["context"]["patientId"], *_SUGGESTED) | {"status": "draft"}
        actions = [{"type": "create", "description": "Order the reduced dose", "resource": resource}]
        card = {
            "uuid": str(uuid.uuid4()),
            "summary": "Reduce the dose",
            "indicator": "info",
            "source": {"label": "Demo"},
        }
        suggestions = [{"uuid": str(uuid.uuid4()), "label": "Order it", "actions": actions}]
        return web.json_response({"cards": [card | {"suggestions": suggestions, "selectionBehavior": "any"}]})

    return _serving(answer)


@contextlib.asynccontextmanager
async def _serving(answer: Callable[[web.BaseRequest], Awaitable[web.Response]]) -> AsyncIterator[str]:
    runner = web.ServerRunner(web.Server(answer, access_log=None), shutdown_timeout=0.1)
    try:
        yield (await listen(runner, "listen", Address("127.0.0.1", 0))).url
    finally:
        await runner.cleanup()


class DemoClient:
    """Plays the agent towards the proxy, the EHR towards the CDS service, and a reviewer towards the API."""

    def __init__(self, http: aiohttp.ClientSession, sidecar: Sidecar, version: str = "") -> None:
        self.http, self.sidecar = http, sidecar
        self.orders_url = f"{sidecar.address.url}{PATH}/MedicationRequest"
        self._headers = {"X-Readback-Agent-Version": version} if version else {}

    async def send(self, method: str, url: str, body: Any, fault: str = "none", run: str = "", task: str = "") -> Any:
        given = {FAULT_HEADER: fault, "X-Readback-Run": run, "X-Readback-Task": task}
        headers = self._headers | {name: value for name, value in given.items() if value}
        async with self.http.request(method, url, json=body, headers=headers) as answer:
            return await answer.json(content_type=None)

    async def place(self, resource: Resource, fault: str = "none", run: str = "", task: str = "") -> Any:
        return await self.send("POST", self.orders_url, resource, fault, run, task)

    async def accept_a_suggestion(self, store: MemoryStore, patient: str) -> None:
        """A clinician accepts the agent's card, and the EHR fills in its own default dose."""
        url = f"{self.sidecar.taps['cds'].url}/cds-services/dosing"
        context = {"userId": "Practitioner/example", "patientId": patient}
        call = {"hook": "patient-view", "hookInstance": str(uuid.uuid4()), "context": context}
        [card] = (await self.send("POST", url, call, run=patient))["cards"]
        now = iso(time.time())
        store.put("MedicationRequest", uuid.uuid4().hex[:8], order(patient, *_SIGNED) | {"authoredOn": now})
        chosen = {"acceptedSuggestions": [{"id": card["suggestions"][0]["uuid"]}], "outcomeTimestamp": now}
        await self.send(
            "POST", f"{url}/feedback", {"feedback": [{"card": card["uuid"], "outcome": "accepted"} | chosen]}
        )

    async def submit_transcript(self, messages: list[Any], run: str) -> None:
        await self.send("POST", f"{self.sidecar.address.url}/_readback/transcripts", {"messages": messages}, run=run)

    async def api(self, route: str, body: Any = None) -> Any:
        url = f"{self.sidecar.admin_address.url}/api/v1/{route}"
        headers = {"Authorization": f"Bearer {self.sidecar.config.own_token}"}
        async with self.http.request("POST" if body else "GET", url, json=body, headers=headers) as answer:
            if not body:
                answer.raise_for_status()
            return await answer.json()

    async def wait_for_checks(self) -> None:
        while (await self.api("status"))["pending"]:
            await asyncio.sleep(0.05)

    async def order_with_a_finding(self, run: str) -> Any:
        """Wait for a finding in a run, and return its order. Following does not count in `pending`."""
        async with asyncio.timeout(_TIMEOUT):
            while not (found := (await self.api(f"findings?run={run}"))["items"]):
                await asyncio.sleep(0.05)
        return await self.api(f"orders/{found[0]['order']}")


async def play_a_night(client: DemoClient, store: MemoryStore, prefix: str) -> None:
    patients = [f"{prefix}-{name}" for name in "def"]
    for number, patient in enumerate(patients, 5):
        admit(store, patient, number)
        for drug in _ROUTINE:
            await client.place(order(patient, *drug))
        await client.wait_for_checks()
        await _order_through_the_model(client, patient)

    numbered = {"identifier": [{"system": "urn:example:orders", "value": "RX-20417"}]}
    to_stop = await client.place(order(patients[0], "rivaroxaban", "1114195", 20, 1) | numbered)
    for run, milligrams in enumerate((650, 650, 1000, 650)):
        draft = order(patients[1], "acetaminophen", "161", milligrams, 4) | {"status": "draft"}
        await client.place(draft, run=f"{prefix}-pain-{run}", task=f"{prefix} pain after surgery")
    await client.place(order(patients[1], "cefalexin", "2231", 500, 4), "drop-route")
    await client.place(order(patients[2], "senna", "36387", 15, 1), "write-only")
    await client.place(order(patients[2], "omeprazole", "7646", 20, 1), "lose")
    await client.wait_for_checks()
    await client.send("PUT", f"{client.orders_url}/{to_stop['id']}", to_stop | {"status": "stopped"}, "lose")
    await client.wait_for_checks()

    for patient, kind, action, more in (
        (patients[1], "altered", "resolve", {"reached_patient": "no"}),
        (patients[2], "not_stored", "retract", {}),
        (patients[2], "unverifiable", "suppress", {"hours": 12}),
    ):
        for finding in (await client.api(f"findings?patient={patient}&kind={kind}"))["items"]:
            await client.api(f"findings/{finding['id']}/{action}", {"by": "the demo", "reason": "An example."} | more)


async def _order_through_the_model(client: DemoClient, patient: str) -> None:
    run, url = f"{patient}-diuretic", f"{client.sidecar.taps['model'].url}/v1/chat/completions"
    prompt = {"role": "user", "content": f"Order the diuretic for Patient/{patient}"}
    reply = (await client.send("POST", url, {"messages": [prompt]}, run=run))["choices"][0]["message"]
    await client.place(reply["tool_calls"][0]["function"]["arguments"], run=run)
    result = {"role": "tool", "tool_call_id": "1", "content": "Order placed."}
    claim = {"role": "assistant", "content": "I ordered furosemide."}
    await client.submit_transcript([prompt, reply, result, claim], run)
