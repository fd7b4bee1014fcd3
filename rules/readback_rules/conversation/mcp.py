"""MCP's tool calls and their results, in JSON-RPC."""

from typing import Any

from readback_rules.conversation.messages import Call, Result, words
from readback_rules.conversation.results import reported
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


def typed_tools(content: Any) -> set[str]:
    """Those with an output schema, in an answer to `tools/list`."""
    listed = (tool for message in dicts(content) for tool in dicts(dig(message, "result", "tools")))
    return {str(tool.get("name")) for tool in listed if tool.get("outputSchema")}


def results(content: Any) -> list[Result]:
    answers = (message for message in dicts(content) if "method" not in message and "id" in message)
    return [_result(answer) for answer in answers if "result" in answer or "error" in answer]


def correct(content: Any, call: str, new: str, is_error: bool, is_typed: bool) -> None:
    """Clients hold a typed tool's success to its schema. Where that cannot be met, the words go as an error."""
    for answer in (message for message in dicts(content) if "method" not in message and _id(message) == call):
        old = next(iter(dicts(answer.pop("result", None))), {})
        structured = None if is_error else _with_words(old.get("structuredContent"), new)
        answer.pop("error", None)
        answer["result"] = {name: old[name] for name in ("resultType", "_meta") if name in old}
        answer["result"] |= {
            "content": [{"type": "text", "text": new}],
            "isError": is_error or (is_typed and not structured),
        }
        answer["result"] |= {"structuredContent": structured} if structured else {}


def _result(answer: dict[str, Any]) -> Result:
    result = answer.get("result")
    if "result" not in answer:
        return Result(_id(answer), text(answer, "error", "message") or "error", True)
    if dig(result, "resultType") not in (None, "complete") or dig(result, "task"):
        return Result(_id(answer), _UNFINISHED)
    flag, structured = dig(result, "isError") is True or None, words(dig(result, "structuredContent"))
    written, beside = (Result(_id(answer), said, flag) for said in (words(dig(result, "content")), structured))
    if written.text and structured and reported(written) != reported(beside) != "unknown":
        written.text += f" {structured}"  # a client may pass on either
    return written if written.text else beside


def _with_words(structured: Any, new: str) -> Any:
    """SDKs wrap what is no object as `result`."""
    if not isinstance(structured, dict):
        return None
    inner = structured.get("result") if len(structured) == 1 else None
    said = (
        {"result": new}
        if isinstance(inner, str)
        else {"result": {"readback": new}}
        if isinstance(inner, dict)
        else None
    )
    return said or ({"result": [{"readback": new}]} if isinstance(inner, list) else None)


def _id(message: dict[str, Any]) -> str:
    return dump(message.get("id")).decode()
