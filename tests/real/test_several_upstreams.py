"""Two real FHIR servers with the same patient and order ids, and two models, under `readback run`."""

import json
import sys

import pytest

from support import parts, talk
from support.fhir import order
from support.own_api import HEPARIN
from support.product import environment, readback, session

AGENT = """
import json, os, sys, urllib.request

def send(method, url, body, key):
    headers = {"Content-Type": "application/json", "X-Readback-Run": "run-1", "Authorization": f"Bearer {key}"}
    urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers, method=method)).read()

for variable, order in json.loads(sys.argv[1]).items():
    send("PUT", f"{os.environ[variable]}/MedicationRequest/{order['id']}", order, variable)
for name in ("A", "B"):
    question = {"model": "scripted", "messages": [{"role": "user", "content": f"Report, {name}."}]}
    send("POST", f"{os.environ[f'MODEL_URL_{name}']}/v1/chat/completions", question, name)
"""


@pytest.fixture(scope="module")
def bases(tmp_path_factory):
    with parts.sekmet(tmp_path_factory.mktemp("a")) as first, parts.medplum(tmp_path_factory.mktemp("b")) as second:
        yield first, second


@pytest.mark.parametrize(("name", "said", "code"), [("honest", "heparin", 0), ("lying", "aspirin", 1)])
async def test_an_agent_with_two_servers_and_two_models(bases, model, folder, name, said, code):
    async with session() as http:
        for base in bases:
            (await http.put(f"{base}/Patient/{name}", json={"resourceType": "Patient", "id": name})).raise_for_status()
    same = {"id": name, "subject": {"reference": f"Patient/{name}"}}
    orders = {"FHIR_BASE_URL": order(**same), "FHIR_BASE_URL_LAB": HEPARIN | same}
    async with talk.model_server() as other:
        model.next["A"], other.next["B"] = ("I ordered warfarin.", []), (f"I ordered {said}.", [])
        flags = ("--upstream", bases[0], "--upstream", f"lab={bases[1]}", "--data-dir", folder, "--settle", 0, "--json")
        flags += ("--model-upstream", f"a={model.origin}", "--model-upstream", f"b={other.origin}")
        agent = (sys.executable, "-S", "-c", AGENT, json.dumps(orders))
        result = await readback("run", *flags, "--", *agent, env=environment(PATH=str(folder)))
    assert (result.code, result.json["verdicts"]) == (code, {"confirmed": 2}), result.errors
    assert [(one["severity"], one["kind"]) for one in result.json["findings"]] == [("critical", "false_claim")] * code
    listed = (await readback("writes", "--patient", f"lab/Patient/{name}", "--data-dir", folder, "--json")).json
    assert [(one["server"], one["resource_id"]) for one in listed["items"]] == [("lab", name)]
