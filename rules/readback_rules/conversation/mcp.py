"""MCP's tool calls and their results, in JSON-RPC."""

from typing import Any

from readback_rules.conversation.messages import Call, Result, words
from readback_rules.fhir.bodies import dicts, dig, dump, text

_UNFINISHED = '{"status": "input_required"}'


def calls(content: Any) -> list[tuple[Call, dict[str, str]]]:
    """Each call in a message or a batch, with the trace context that it carries."""
    found = []
    for message in dicts(content):
        if message.get("method") == "tools/call" and "id" in message:
            params = message.get("params")
            trace = {name: value for name in ("traceparent", "baggage") if (value := text(params, "_meta", name))}
            found.append((Call(_id(message), text(params, "name") or "", dig(params, "arguments")), trace))
    return found


def results(content: Any) -> list[Result]:
    answers = (message for message in dicts(content) if "method" not in message and "id" in message)
    return [_result(answer) for answer in answers if "result" in answer or "error" in answer]


def _result(answer: dict[str, Any]) -> Result:
    def replace(new: str, is_error: bool) -> None:
        # A client holds a success to the tool's output schema, so what was structured has to stay so.
        structured = None if is_error else _with_words(dig(answer, "result", "structuredContent"), new)
        kept = {name: value for name, value in next(iter(dicts(answer.get("result"))), {}).items() if name in ("resultType", "_meta")}
        answer.pop("error", None)
        answer["result"] = kept | {"content": [{"type": "text", "text": new}], "isError": is_error}
        answer["result"] |= {} if structured is None else {"structuredContent": structured}

    result = answer.get("result")
    if "result" not in answer:
        return Result(_id(answer), text(answer, "error", "message") or "error", True, replace)
    if dig(result, "resultType") not in (None, "complete") or dig(result, "task"):
        return Result(_id(answer), _UNFINISHED)
    said = words(dig(result, "content")) or words(dig(result, "structuredContent"))
    return Result(_id(answer), said, dig(result, "isError") is True or None, replace)


def _with_words(structured: Any, new: str) -> Any:
    """SDKs wrap what is no object as `result`."""
    if not isinstance(structured, dict):
        return None
    inner = structured.get("result") if len(structured) == 1 else None
    said = {"result": new} if isinstance(inner, str) else {"result": {"readback": new}} if isinstance(inner, dict) else None
    return said or ({"result": [{"readback": new}]} if isinstance(inner, list) else structured)


def _id(message: dict[str, Any]) -> str:
    return dump(message["id"]).decode()
