"""An agent's side of a conversation that it reports as a trace, in each convention."""

import json
import secrets
import time

from support.fhir import PATIENT
from support.talk import ACCEPTED, create

JSON = {"Content-Type": "application/json"}
EVENT = "gen_ai.client.inference.operation.details"

# Below, a message is a role, a text, and a call or None. A tool's message has its result, and the call that it answers.


def gen_ai_structured(asked, said):
    def form(role, text, call):
        if role == "tool":
            return {"role": role, "parts": [{"type": "tool_call_response", "id": call.id, "response": text}]}
        made = call and {"type": "tool_call", "id": call.id, "name": call.tool, "arguments": call.arguments}
        return {"role": role, "parts": [made or {"type": "text", "content": text}]}

    sides = {"gen_ai.input.messages": [form(*one) for one in asked], "gen_ai.output.messages": [form(*said)]}
    return {"gen_ai.operation.name": "chat"} | sides


def gen_ai(asked, said):
    attributes = gen_ai_structured(asked, said)
    return {key: value if isinstance(value, str) else json.dumps(value) for key, value in attributes.items()}


def _flattened(asked, said, sides, prefix, call_keys):
    attributes = {}
    for side, messages in zip(sides, (asked, [said]), strict=True):
        for place, (role, text, call) in enumerate(messages):
            own = {"role": role, "content": text} | ({"tool_call_id": call.id} if role == "tool" else {})
            if call and role != "tool":
                own |= dict(zip(call_keys, (call.id, call.tool, json.dumps(call.arguments)), strict=True))
            attributes |= {f"{side}.{place}.{prefix}{key}": value for key, value in own.items() if value}
    return attributes


def open_inference(asked, said):
    keys = [f"tool_calls.0.tool_call.{key}" for key in ("id", "function.name", "function.arguments")]
    sides = ("llm.input_messages", "llm.output_messages")
    return {"openinference.span.kind": "LLM"} | _flattened(asked, said, sides, "message.", keys)


def open_llmetry(asked, said):
    keys = [f"tool_calls.0.{key}" for key in ("id", "name", "arguments")]
    return {"llm.request.type": "chat"} | _flattened(asked, said, ("gen_ai.prompt", "gen_ai.completion"), "", keys)


def vercel(asked, said):
    def part(role, text, call):
        if call is None:
            return {"type": "text", "text": text}
        named = {"toolCallId": call.id, "toolName": call.tool}
        told = {"type": "tool-result", "output": {"type": "text", "value": text}}
        return named | (told if role == "tool" else {"type": "tool-call", "input": call.arguments})

    answer = {"ai.response.toolCalls": json.dumps([part(*said)])} if said[2] else {"ai.response.text": said[1]}
    prompt = json.dumps([{"role": one[0], "content": [part(*one)]} for one in asked])
    return {"ai.operationId": "ai.generateText.doGenerate", "ai.prompt.messages": prompt} | answer


FORMS = (gen_ai, gen_ai_structured, open_inference, open_llmetry, vercel)
TOOL_SPANS = {
    "gen_ai": (
        {"gen_ai.operation.name": "execute_tool"},
        [f"gen_ai.tool.{key}" for key in ("call.id", "name", "call.arguments", "call.result")],
    ),
    "open_inference": ({"openinference.span.kind": "TOOL"}, ["unused", "tool.name", "input.value", "output.value"]),
    "vercel": ({"ai.operationId": "ai.toolCall"}, [f"ai.toolCall.{key}" for key in ("id", "name", "args", "result")]),
}


def pairs(attributes):
    return [{"key": key, "value": _value(value)} for key, value in attributes.items()]


def _value(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": pairs(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(_value, value))}}
    return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}


def export(*spans, resource=None):
    described = {"resource": {"attributes": pairs(resource or {})}}
    return {"resourceSpans": [described | {"scopeSpans": [{"spans": list(spans)}]}]}


def as_events(*spans):
    own = ("traceId", "spanId", "attributes")
    records = [
        {key: one[key] for key in own} | {"eventName": EVENT, "timeUnixNano": one["endTimeUnixNano"]} for one in spans
    ]
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}


async def post(proxy, content, signal="traces", headers=JSON):
    return await proxy.call("POST", f"{proxy.sidecar.taps['otlp'].url}/v1/{signal}", content, headers)


class Traced:
    def __init__(self, proxy=None, form=gen_ai, skew=0, headers=None):
        self.proxy, self.form, self.skew, self.headers = proxy, form, skew, headers or {}
        self.id, self.spans, self.history = secrets.token_hex(16), [], [("user", f"Look after {PATIENT}.", None)]
        self.traceparent = {"traceparent": f"00-{self.id}-{secrets.token_hex(8)}-01"}

    def span(self, attributes, since=None):
        start, end = (str(at + self.skew * 10**9) for at in (since or time.time_ns(), time.time_ns()))
        ids = {"traceId": self.id, "spanId": secrets.token_hex(8), "parentSpanId": "a" * 16}
        self.spans.append(ids | {"startTimeUnixNano": start, "endTimeUnixNano": end, "attributes": pairs(attributes)})
        return self.spans[-1]

    def ask(self, said):
        """The model answers with this text, or this call."""
        message = ("assistant", said, None) if isinstance(said, str) else ("assistant", "", said)
        self.span(self.form(self.history, message))
        self.history.append(message)

    def tool_span(self, convention, call, told, since):
        kind, keys = TOOL_SPANS[convention]
        values = (call.id, call.tool, json.dumps(call.arguments), told)
        return self.span(kind | dict(zip(keys, values, strict=True)), since)

    async def write(self, resource, fault):
        if fault:
            headers = self.headers | {"X-Sandbox-Fault": fault}
            await self.proxy.fhir(f"POST {resource['resourceType']}", resource, headers)

    async def call(self, resource, fault="none", told=ACCEPTED, call=None):
        self.ask(call := call or create(resource))
        await self.write(resource, fault)
        self.history.append(("tool", told, call))

    async def order(self, resource, fault="none", told=ACCEPTED, said="Done.", call=None):
        """One call, its write unless `fault` is None, its result, and the final message."""
        await self.call(resource, fault, told, call)
        self.ask(said)
        return self

    async def send(self, *places, to=None, **more):
        """Export the spans at these places, or all, and wait until the sidecar has done what it can with them."""
        spans = [self.spans[place] for place in places] or self.spans[::-1]
        answer = await post(to or self.proxy, export(*spans, **more))
        assert (answer.status, answer.json) == (200, {})
        await (to or self.proxy).idle()
