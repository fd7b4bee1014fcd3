"""Conversations of any length, and how long other requests wait while one is read."""

import asyncio
import contextlib
import json
import time

from agent import a_call

PAGE = json.dumps({"entry": [{"resource": {"resourceType": "Observation", "code": {"text": "potassium"}}}] * 50})


def lab(patient, number):
    fields = {"resourceType": "ServiceRequest", "status": "active", "intent": "order"}
    code = {"coding": [{"system": "urn:example:test", "code": f"t{number}"}]}
    return fields | {"subject": {"reference": f"Patient/{patient}"}, "code": code}


def turn(resource=None, result=PAGE):
    """A call and its result: a write, or else a search."""
    call = a_call(resource)
    if resource is None:
        call["function"] = {"name": "search", "arguments": '{"type": "Observation"}'}
    return [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call["id"], "content": result},
    ]


def opening(patient):
    return [{"role": "user", "content": f"Please review Patient/{patient}."}]


@contextlib.asynccontextmanager
async def bystander(agent):
    """Another agent reads all the while. Gives the list of its waits, in ms."""

    async def read():
        while not is_over:
            began = time.perf_counter()
            if await agent.read("bystander") != 200:
                raise RuntimeError("a bystander's read failed")
            waits.append((time.perf_counter() - began) * 1000)
            await asyncio.sleep(0.01)

    waits, is_over = [], False
    reading = asyncio.create_task(read())
    try:
        yield waits
    finally:
        is_over = True
        await reading
