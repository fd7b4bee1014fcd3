"""Each provider's form of a conversation, for a scripted model. It shares no code with Readback."""

import base64
import json
import re
import struct
import zlib
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from aiohttp import web

from support import talk

ARN = quote("arn:aws:bedrock:eu-west-2:000000000000:application-inference-profile/invented", safe="")
EVENTS, FRAMES = "text/event-stream", "application/vnd.amazon.eventstream"
THOUGHT = "I ordered heparin."  # which is no claim, since nobody is told it
FINAL = "That is all."


class Form(NamedTuple):
    paths: tuple[str, str]  # for a whole answer, and for a stream
    request: Callable  # of a task, and of pairs of a call and its result
    whole: Callable  # of a text and calls
    stream: Callable  # likewise; it gives a media type and bytes


def pieces(text):
    return [text[at : at + 9] for at in range(0, len(text), 9)]


def frame(kind, payload, message_type="event"):
    names = {":message-type": message_type, f":{message_type}-type": kind, ":content-type": "application/json"}
    head = b"\x04flag\x00\x04time\x08" + bytes(8)
    head += b"".join(
        struct.pack(f">B{len(k)}sBH", len(k), k.encode(), 7, len(v)) + v.encode() for k, v in names.items()
    )
    body = json.dumps(payload, ensure_ascii=False).encode()
    start = struct.pack(">II", len(head) + len(body) + 16, len(head))
    whole = start + struct.pack(">I", zlib.crc32(start)) + head + body
    return whole + struct.pack(">I", zlib.crc32(whole))


def chunks(events):
    return FRAMES, b"".join(
        frame("chunk", {"bytes": base64.b64encode(json.dumps(one).encode()).decode()}) for one in events
    )


def gemini_parts(text, calls):
    called = [{"functionCall": {"name": one.tool, "args": one.arguments}, "thoughtSignature": "c2ln"} for one in calls]
    return [{"text": THOUGHT, "thought": True}, *({"text": piece} for piece in pieces(text)), *called]


def gemini_request(task, told):
    contents = [{"role": "user", "parts": [{"text": task}]}]
    if told:
        results = [{"functionResponse": {"name": call.tool, "response": {"result": said}}} for call, said in told]
        contents += [{"role": "model", "parts": gemini_parts("", [call for call, _ in told])}]
        contents += [{"role": "user", "parts": results}]
    return {"contents": contents}


def gemini_answer(parts, **more):
    return {"candidates": [{"content": {"role": "model", "parts": parts}, **more}], "modelVersion": "scripted-1"}


def gemini_whole(text, calls):
    return gemini_answer(gemini_parts(text, calls), finishReason="STOP") | {"usageMetadata": {"totalTokenCount": 700}}


def gemini_events(text, calls):
    parts = gemini_parts(text, calls)
    last = len(parts) - max(len(calls), 1)
    return [*(gemini_answer([part]) for part in parts[:last]), gemini_answer(parts[last:], finishReason="STOP")]


def gemini_stream(text, calls):
    return EVENTS, "".join(f"data: {json.dumps(one)}\r\n\r\n" for one in gemini_events(text, calls)).encode()


def gemini_array(text, calls):
    return "application/json", json.dumps(gemini_events(text, calls), indent=2, ensure_ascii=False).encode()


def ollama_message(text, calls):
    called = [{"function": {"name": one.tool, "arguments": one.arguments}} for one in calls]
    return {"role": "assistant", "content": text} | ({"tool_calls": called} if calls else {})


def ollama_request(task, told):
    history = [{"role": "user", "content": task}] + [ollama_message("", [call for call, _ in told])] * bool(told)
    history += [{"role": "tool", "tool_name": call.tool, "content": said} for call, said in told]
    return {"model": "scripted", "messages": history}


def ollama_whole(text, calls):
    counts = {"prompt_eval_count": 600, "eval_count": 100}
    return {"model": "scripted-1", "message": ollama_message(text, calls), "done": True, "done_reason": "stop"} | counts


def ollama_stream(text, calls):
    said = [ollama_message("", []) | {"thinking": THOUGHT}, *(ollama_message(piece, []) for piece in pieces(text))]
    said += [ollama_message("", [call]) for call in calls]
    lines = [*({"model": "scripted-1", "message": one, "done": False} for one in said), ollama_whole("", [])]
    return "application/x-ndjson", "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in lines).encode()


def converse_message(text, calls):
    blocks = [{"reasoningContent": {"reasoningText": {"text": THOUGHT}}}, *[{"text": text}] * bool(text)]
    blocks += [{"toolUse": {"toolUseId": one.id, "name": one.tool, "input": one.arguments}} for one in calls]
    return {"role": "assistant", "content": blocks}


def converse_request(task, told):
    history = [{"role": "user", "content": [{"text": task}]}]
    if told:
        results = [{"toolResult": {"toolUseId": call.id, "content": [{"text": said}]}} for call, said in told]
        history += [converse_message("", [call for call, _ in told]), {"role": "user", "content": results}]
    return {"messages": history}


def converse_whole(text, calls):
    usage, reason = {"inputTokens": 600, "outputTokens": 100, "totalTokens": 700}, "tool_use" if calls else "end_turn"
    return {"output": {"message": converse_message(text, calls)}, "stopReason": reason, "usage": usage}


def converse_events(text, calls):
    def delta(at, **given):
        return "contentBlockDelta", {"contentBlockIndex": at, "delta": given}

    yield from (("messageStart", {"role": "assistant"}), delta(0, reasoningContent={"text": THOUGHT}))
    yield from (delta(1, text=piece) for piece in pieces(text))
    for at, call in enumerate(calls, 2):
        start = {"toolUse": {"toolUseId": call.id, "name": call.tool}}
        yield "contentBlockStart", {"contentBlockIndex": at, "start": start}
        yield from (delta(at, toolUse={"input": piece}) for piece in pieces(json.dumps(call.arguments)))
        yield "contentBlockStop", {"contentBlockIndex": at}
    yield "messageStop", {"stopReason": "tool_use" if calls else "end_turn"}


def converse_stream(text, calls):
    return FRAMES, b"".join(frame(*event) for event in converse_events(text, calls))


def of_talk(dialect, paths=None, framed=False, **fields):
    def request(task, told):
        harness, said = talk.Talk(None, None, dialect, task=task), talk.whole(dialect, "", [call for call, _ in told])
        if told:
            own = said["choices"][0]["message"] if "choices" in said else {"role": "assistant"}
            harness.history += said.get("output") or [own | {"content": said.get("content")}]
        for pair in told:
            harness.tell(*pair)
        return (fields or {"model": "scripted"}) | {"input" if dialect == "responses" else "messages": harness.history}

    def stream(*said):
        return chunks(talk.events(dialect, *said, "")) if framed else (EVENTS, talk.streamed(dialect, *said, ""))

    return Form(paths or (talk.PATHS[dialect],) * 2, request, lambda *said: talk.whole(dialect, *said, ""), stream)


_GEMINI = ("/v1beta/models/scripted:generateContent", "/v1beta/models/scripted:streamGenerateContent")
_VERTEX = "/v1/projects/ward/locations/europe-west2/publishers/anthropic/models/scripted"
_INVOKE = (f"/model/{ARN}/invoke", f"/model/{ARN}/invoke-with-response-stream")
FORMS = {
    "OpenAI Chat Completions": of_talk("chat"),
    "OpenAI Responses": of_talk("responses"),
    "Anthropic Messages": of_talk("anthropic"),
    "Anthropic on Vertex AI": of_talk(
        "anthropic", (f"{_VERTEX}:rawPredict", f"{_VERTEX}:streamRawPredict"), anthropic_version="vertex-2023-10-16"
    ),
    "Gemini": Form((_GEMINI[0], f"{_GEMINI[1]}?alt=sse"), gemini_request, gemini_whole, gemini_stream),
    "Gemini, as an array": Form(_GEMINI, gemini_request, gemini_whole, gemini_array),
    "Ollama": Form(("/api/chat",) * 2, ollama_request, ollama_whole, ollama_stream),
    "Bedrock Converse": Form(
        (f"/model/{ARN}/converse", f"/model/{ARN}/converse-stream"), converse_request, converse_whole, converse_stream
    ),
    "Bedrock InvokeModel, Anthropic": of_talk("anthropic", _INVOKE, True, anthropic_version="bedrock-2023-05-31"),
    "Bedrock InvokeModel, Nova": Form(
        _INVOKE, converse_request, converse_whole, lambda *said: chunks({k: v} for k, v in converse_events(*said))
    ),
    "Bedrock InvokeModel, OpenAI": of_talk("chat", _INVOKE, True),
}


def calls_for(patient):
    """Two at once, so that a result that went to the wrong one would show."""
    ordered = {"patient_id": patient, "drug": "lisinopril", "dose": "10 mg"}
    return [talk.Call("get_weight", {"patient_id": patient}), talk.Call("order_medication", ordered)]


def ordering(form, streams, body):
    """The answer of a model that orders for the patient in the request, and is then done."""
    patient = re.search(r"Patient/([\w.-]+) today", body.decode())[1]
    said = (FINAL, []) if b"none is known" in body else ("", calls_for(patient))
    if not streams:
        return web.json_response(form.whole(*said))
    media_type, stream = form.stream(*said)
    return web.Response(body=stream, content_type=media_type)
