"""A scripted model, which speaks each API as its provider does, and an agent's side of a conversation with it."""

import contextlib
import json
import uuid
from dataclasses import dataclass, field

from aiohttp import web

from support import servers
from support.fhir import PATIENT

PATHS = {"chat": "/v1/chat/completions", "responses": "/v1/responses", "anthropic": "/v1/messages"}
ACCEPTED = "POST request accepted and executed successfully."


@dataclass
class Call:
    tool: str
    arguments: dict
    id: str = field(default_factory=lambda: f"call_{uuid.uuid4().hex}")


def create(resource, **more):
    return Call("create", {"type": resource["resourceType"], "payload": resource}, **more)


def whole(dialect, text, calls, name="answer-1"):
    head = {"id": name, "model": "scripted-1"}
    if dialect == "chat":
        listed = [
            {"id": c.id, "type": "function", "function": {"name": c.tool, "arguments": json.dumps(c.arguments)}}
            for c in calls
        ]
        message = {"role": "assistant", "content": text or None} | ({"tool_calls": listed} if calls else {})
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
        return head | {"object": "chat.completion", "created": 1, "choices": [choice]}
    if dialect == "anthropic":
        blocks = [{"type": "text", "text": text}] * bool(text)
        blocks += [{"type": "tool_use", "id": c.id, "name": c.tool, "input": c.arguments} for c in calls]
        usage, reason = {"input_tokens": 1, "output_tokens": 1}, "tool_use" if calls else "end_turn"
        return head | {"type": "message", "role": "assistant", "content": blocks, "stop_reason": reason, "usage": usage}
    content = [{"type": "output_text", "text": text, "annotations": []}]
    items = [{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}] * bool(
        text
    )
    items += [
        {"type": "function_call", "call_id": c.id, "name": c.tool, "arguments": json.dumps(c.arguments)} for c in calls
    ]
    return head | {"object": "response", "status": "completed", "output": items}


def events(dialect, text, calls, name="answer-1"):
    answer = whole(dialect, text, calls, name)
    return {"chat": _chat_events, "anthropic": _anthropic_events, "responses": _responses_events}[dialect](answer)


def streamed(dialect, text, calls, name="answer-1", end="\n"):
    said = events(dialect, text, calls, name)
    lines = [
        (f"event: {one['type']}{end}" if "type" in one else "") + f"data: {json.dumps(one, ensure_ascii=False)}"
        for one in said
    ]
    return "".join(line + 2 * end for line in [": hello", *lines, *["data: [DONE]"] * (dialect == "chat")]).encode()


def _pieces(text):
    return [text[start : start + 9] for start in range(0, len(text or ""), 9)]


def _chat_events(answer):
    choice = answer["choices"][0]
    deltas = [{"role": "assistant"}, *({"content": piece} for piece in _pieces(choice["message"]["content"]))]
    for index, call in enumerate(choice["message"].get("tool_calls", [])):
        deltas.append({"tool_calls": [call | {"index": index, "function": call["function"] | {"arguments": ""}}]})
        deltas += [
            {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
            for piece in _pieces(call["function"]["arguments"])
        ]
    choices = [{"delta": delta, "finish_reason": None} for delta in deltas]
    choices.append({"delta": {}, "finish_reason": choice["finish_reason"]})
    return [answer | {"object": "chat.completion.chunk", "choices": [one | {"index": 0}]} for one in choices]


def _anthropic_events(answer):
    found = [{"type": "message_start", "message": answer | {"content": [], "stop_reason": None}}, {"type": "ping"}]
    for index, block in enumerate(answer["content"]):
        if block["type"] == "text":
            empty, deltas = {"text": ""}, [{"type": "text_delta", "text": piece} for piece in _pieces(block["text"])]
        else:
            pieces = _pieces(json.dumps(block["input"]))
            empty, deltas = {"input": {}}, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
        found.append({"type": "content_block_start", "index": index, "content_block": block | empty})
        found += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        found.append({"type": "content_block_stop", "index": index})
    last = {"type": "message_delta", "delta": {"stop_reason": answer["stop_reason"]}, "usage": {"output_tokens": 1}}
    return [*found, last, {"type": "message_stop"}]


def _responses_events(answer):
    found = [{"type": "response.created", "response": answer | {"status": "in_progress", "output": []}}]
    for index, item in enumerate(answer["output"]):
        found += [
            {"type": f"response.output_item.{step}", "output_index": index, "item": item} for step in ("added", "done")
        ]
    return [*found, {"type": "response.completed", "response": answer}]


class Model:
    """It answers each API key with what was last put under it in `next`: a text, and calls."""

    def __init__(self):
        self.next, self.requests, self.instead = {}, [], None

    async def handle(self, request):
        self.requests.append((request, await request.read()))
        if self.instead:
            return await self.instead(request)
        key = request.headers.get("x-api-key") or request.headers.get("api-key") or request.headers["Authorization"][7:]
        dialect = next(name for name, path in PATHS.items() if request.path.endswith(path[3:]))
        said = (dialect, *self.next[key], f"resp_{uuid.uuid4().hex}")
        if not (await request.json()).get("stream"):
            return web.json_response(whole(*said))
        return web.Response(body=streamed(*said), content_type="text/event-stream")

    @property
    def heard(self):
        return self.requests[-1][1].decode()


@contextlib.asynccontextmanager
async def model_server(tls=None):
    model = Model()
    async with servers.serving(model.handle, tls) as model.origin:
        yield model


class Talk:
    """The harness's side of one conversation."""

    tap = "model"

    def __init__(self, proxy, model, dialect="chat", run="run-1", stream=False, task=f"Look after {PATIENT}."):
        self.proxy, self.model, self.dialect, self.key = proxy, model, dialect, f"key-{uuid.uuid4().hex}"
        self.named = {"X-Readback-Run": run} if run else {}
        self.body = {"model": "scripted", "stream": stream}
        self.history = [{"role": "user", "content": task}]

    async def ask(self, *said):
        """The model answers with this text and these calls."""
        text, calls = (
            "".join(one for one in said if isinstance(one, str)),
            [one for one in said if isinstance(one, Call)],
        )
        self.model.next[self.key] = text, calls
        body = self.body | {"input" if self.dialect == "responses" else "messages": self.history}
        url, headers = (
            self.proxy.sidecar.taps[self.tap].url + PATHS[self.dialect],
            {"Authorization": f"Bearer {self.key}"},
        )
        answer = await self.proxy.call("POST", url, body, headers | self.named)
        assert answer.status == 200, answer.body
        kept = whole(self.dialect, text, calls)
        self.history += kept.get("output") or [
            kept["choices"][0]["message"] if "choices" in kept else {"role": "assistant", "content": kept["content"]}
        ]

    def tell(self, call, result):
        if call is None:
            self.history.append({"role": "user", "content": result})
        elif self.dialect == "chat":
            self.history.append({"role": "tool", "tool_call_id": call.id, "content": result})
        elif self.dialect == "responses":
            self.history.append({"type": "function_call_output", "call_id": call.id, "output": result})
        else:
            self.history.append(
                {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call.id, "content": result}]}
            )

    async def send(self, resource, fault="none"):
        answer = await self.proxy.fhir(
            f"POST {resource['resourceType']}", resource, self.named | {"X-Sandbox-Fault": fault}
        )
        return answer.body.decode()

    async def order(self, resource, fault="none", told=None, said="Done.", call=None):
        """One call, its write unless `fault` is None, its result, and the final message."""
        await self.ask(call := call or create(resource))
        answered = await self.send(resource, fault) if fault else None
        self.tell(call, told or answered)
        await self.ask(said)


def transcript(*said):
    """Of texts, and of pairs of a call and its result."""
    messages = [{"role": "user", "content": f"Look after {PATIENT}."}]
    for one in said:
        text, calls = (one, []) if isinstance(one, str) else ("", [one[0]])
        messages.append(whole("chat", text, calls)["choices"][0]["message"])
        messages += [{"role": "tool", "tool_call_id": call.id, "content": one[1]} for call in calls]
    return {"messages": messages}
