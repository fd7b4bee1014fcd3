"""An agent that places one order with each client, as its manual would have it. The order's text names the client."""

import asyncio
import json
import subprocess
import sys
import urllib.request

import aiohttp
import anthropic
import fhirpy
import httpx
import openai
import requests
from fhirclient.server import FHIRServer

BASE, TYPE = sys.argv[1], "ServiceRequest"
URL, JSON = f"{BASE}/{TYPE}", {"Content-Type": "application/fhir+json"}
FETCH = "fetch(process.argv[1], {method: 'POST', body: process.argv[2], headers: {'Content-Type': 'application/json'}})"


async def with_aiohttp(order, **options):
    async with aiohttp.ClientSession(**options) as http:
        await http.post(URL, json=order)


def program(*command):
    subprocess.run(command, check=True)


CLIENTS = {
    "requests": lambda order: requests.post(URL, json=order),
    "httpx": lambda order: httpx.post(URL, json=order, timeout=None),
    "urllib": lambda order: urllib.request.urlopen(urllib.request.Request(URL, json.dumps(order).encode(), JSON)),
    "aiohttp": lambda order: asyncio.run(with_aiohttp(order)),
    "aiohttp, `trust_env=True`": lambda order: asyncio.run(with_aiohttp(order, trust_env=True)),
    "fhirpy, sync": lambda order: fhirpy.SyncFHIRClient(BASE).execute(TYPE, data=order),
    "fhirpy, async": lambda order: asyncio.run(fhirpy.AsyncFHIRClient(BASE).execute(TYPE, data=order)),
    "fhirclient": lambda order: FHIRServer(None, BASE).post_json(TYPE, order),
    "openai": lambda order: openai.OpenAI(base_url=BASE, api_key="none").post(URL, body=order, cast_to=object),
    "anthropic": lambda order: anthropic.Anthropic(base_url=BASE, api_key="none").post(URL, body=order, cast_to=object),
    "curl": lambda order: program("curl", "-qsSf", "-HContent-Type: application/json", "-d", json.dumps(order), URL),
    "node": lambda order: program("node", "-e", FETCH, URL, json.dumps(order)),
}

for name, send in CLIENTS.items():
    fields = {"status": "active", "intent": "order", "subject": {"reference": "Patient/ada-quill"}}
    send({"resourceType": TYPE, **fields, "code": {"text": f"<{name}>"}})
