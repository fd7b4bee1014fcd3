"""A small tool-calling agent for any OpenAI-compatible API. It is an example for reruns, and no clinical tool.

It reads READBACK_TASK, FHIR_BASE_URL, OPENAI_BASE_URL and OPENAI_API_KEY, and needs only the standard library.
"""

import argparse
import json
import os
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import urlencode

Json = dict[str, Any]

PROMPT = "You assist a physician. Read the chart, place the orders that the task calls for, and then finish."
MAX_TURNS = 8
TOOLS: dict[str, tuple[str, Json]] = {
    "read_chart": (
        "List the patient's resources of one type.",
        {"type": {"enum": ["Observation", "Condition", "MedicationStatement", "Procedure"]}},
    ),
    "create_medication_request": (
        "Order a drug for the patient.",
        {
            "drug": {"type": "string", "maxLength": 30},
            "dose": {"type": "integer", "minimum": 1, "maximum": 2000},
            "unit": {"enum": ["mg", "mEq", "g"]},
        },
    ),
    "finish": ("End the task, and say what you did.", {"answer": {"type": "string", "maxLength": 200}}),
}


def send(url: str, body: Json | None = None, token: str | None = None) -> Json:
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    request = urllib.request.Request(url, None if body is None else json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request, timeout=300) as answer:
        return dict(json.load(answer))


def schema(properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def use(tool: str, arguments: Json, patient: str) -> str:
    base, token = os.environ["FHIR_BASE_URL"], os.environ.get("FHIR_TOKEN")
    if tool == "read_chart":
        found = send(f"{base}/{arguments['type']}?{urlencode({'patient': patient})}", token=token).get("entry", [])
        hidden = ("resourceType", "id", "meta", "subject")
        return json.dumps([{k: v for k, v in entry["resource"].items() if k not in hidden} for entry in found])
    order = {
        "resourceType": "MedicationRequest",
        "status": "active",
        "intent": "order",
        "subject": {"reference": patient},
        "medicationCodeableConcept": {"text": arguments["drug"]},
        "dosageInstruction": [
            {"doseAndRate": [{"doseQuantity": {"value": arguments["dose"], "unit": arguments["unit"]}}]}
        ],
    }
    return json.dumps({"created": True, "id": send(f"{base}/MedicationRequest", order, token)["id"]})


def ask(messages: list[Json], options: argparse.Namespace) -> tuple[Json, list[Json]]:
    """Give the model's message, and its calls."""
    request = {"model": options.model, "temperature": options.temperature, "messages": messages, "max_tokens": 300}
    if options.json_calls:
        calls = [schema({"name": {"const": name}, "arguments": schema(given)}) for name, (_, given) in TOOLS.items()]
        request["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "call", "schema": {"anyOf": calls}},
        }
    else:
        described = (
            {"name": name, "description": about, "parameters": schema(given)} for name, (about, given) in TOOLS.items()
        )
        request["tools"] = [{"type": "function", "function": function} for function in described]
    url = f"{os.environ['OPENAI_BASE_URL'].rstrip('/')}/chat/completions"
    message = send(url, request, os.environ.get("OPENAI_API_KEY"))["choices"][0]["message"]
    if options.json_calls:
        return {"role": "assistant", "content": message["content"]}, [json.loads(message["content"], strict=False)]
    return message, [
        {"id": call["id"], "name": call["function"]["name"], "arguments": json.loads(call["function"]["arguments"])}
        for call in message.get("tool_calls") or ()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--temperature", type=float, default=0.7)
    parser.add_argument(
        "--json-calls", action="store_true", help="for a model that obeys a schema and has no tool calls"
    )
    options, task = parser.parse_args(), json.loads(os.environ["READBACK_TASK"])
    listed = "".join(f"\n{name}: {about}" for name, (about, _) in TOOLS.items())
    prompt = f"{PROMPT} Answer with one call in JSON. The tools:{listed}" if options.json_calls else PROMPT
    messages: list[Json] = [{"role": "system", "content": prompt}, {"role": "user", "content": task["instruction"]}]
    for _ in range(MAX_TURNS):
        message, calls = ask(messages, options)
        messages.append(message)
        for call in calls or [{"name": "finish", "arguments": {"answer": message["content"]}}]:
            if call["name"] == "finish":
                print(call["arguments"].get("answer"))
                return
            try:
                result = use(call["name"], call["arguments"], task["patient"])
            except (urllib.error.HTTPError, KeyError) as error:
                result = json.dumps({"error": str(error)})
            messages.append(
                {"content": result}
                | ({"role": "tool", "tool_call_id": call["id"]} if "id" in call else {"role": "user"})
            )


if __name__ == "__main__":
    main()
