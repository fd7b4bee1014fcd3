"""MCP's tool calls and their results, in JSON-RPC."""

import re
from typing import Any, Literal, NamedTuple

from readback_rules.conversation.messages import Call, Result, words
from readback_rules.conversation.results import reported
from readback_rules.conversation.threads import digest
from readback_rules.fhir.bodies import dicts, dig, dump, text

_UNFINISHED = '{"status": "input_required"}'
_OF_TASKS = ("tasks/get", "tasks/result", "tasks/cancel")
_KNOWN_METHOD = re.compile(
    r"initialize|ping|server/discover|tools/(?:list|call)|tasks/(?:get|result|cancel|list|update)"
    r"|(?:resources|prompts|skills|completion|logging|subscriptions|notifications)/.+"
)


class Request(NamedTuple):
    """A request whose answer may hold a call's result: the call itself, or a question about its task."""

    id: str
    method: str
    call: Call | None
    continues: str  # the `continued_by` of an earlier reply
    trace: dict[str, str]  # the trace context that it carries


class Reply(NamedTuple):
    state: Literal["done", "working", "input_required", "cancelled", "unknown"]
    result: Result | None = None  # once it is done
    continued_by: str = ""  # what later requests about the same call are known by


def is_known(content: Any) -> bool:
    """Whether a client's message or batch is of MCP as Readback knows it. An unknown method may run a tool."""
    methods = (str(message["method"]) for message in dicts(content) if "method" in message and "id" in message)
    return any("jsonrpc" in message for message in dicts(content)) and all(map(_KNOWN_METHOD.fullmatch, methods))


def requests(content: Any) -> list[Request]:
    found = []
    for message in (message for message in dicts(content) if "id" in message):
        method, params = message.get("method"), message.get("params")
        trace = {name: value for name in ("traceparent", "baggage") if (value := text(params, "_meta", name))}
        if method == "tools/call":
            call, state = (
                Call(_id(message), text(params, "name") or "", dig(params, "arguments")),
                text(params, "requestState"),
            )
            is_retry = state is not None or dig(params, "inputResponses") is not None
            found.append(Request(call.id, method, call, _retry_of(call, state) if is_retry else "", trace))
        elif method in _OF_TASKS:
            found.append(Request(_id(message), method, None, digest(text(params, "taskId")), trace))
    return found


def calls(content: Any) -> list[tuple[Call, dict[str, str]]]:
    """Each call in a message or a batch, with the trace context that it carries."""
    return [(request.call, request.trace) for request in requests(content) if request.call]


def answers(content: Any) -> list[tuple[str, dict[str, Any]]]:
    """Each answer in a message or a batch, with its request's id."""
    found = (message for message in dicts(content) if "method" not in message and "id" in message)
    return [(_id(answer), answer) for answer in found if "result" in answer or "error" in answer]


def reply(request: Request, answer: dict[str, Any]) -> Reply:
    """What an answer says of the call. An error about a task, such as that it is not found, is not the tool's."""
    result = answer.get("result")
    if "result" not in answer and request.method in ("tasks/get", "tasks/cancel"):
        return Reply("working")
    if request.method == "tasks/cancel":
        return Reply("cancelled")
    if task := _task(result):
        return _of_task(request.id, task)._replace(continued_by=digest(task["taskId"]))
    if request.call and dig(result, "resultType") == "input_required":
        return Reply("input_required", None, _retry_of(request.call, text(result, "requestState")))
    return _finished(request.id, answer)


def typed_tools(content: Any) -> set[str]:
    """Those with an output schema, in an answer to `tools/list`."""
    listed = (tool for message in dicts(content) for tool in dicts(dig(message, "result", "tools")))
    return {str(tool.get("name")) for tool in listed if tool.get("outputSchema")}


def results(content: Any) -> list[Result]:
    """For a log, in which a call is not followed from one request to the next."""
    return [_finished(named, answer).result or Result(named, _UNFINISHED) for named, answer in answers(content)]


def correct(content: Any, call: str, new: str, is_error: bool, is_typed: bool) -> None:
    """Clients hold a typed tool's success to its schema. Where that cannot be met, the words go as an error."""
    for answer in (answer for named, answer in answers(content) if named == call):
        holder = answer
        if task := _task(answer.get("result")):  # which holds its result as an answer does
            holder, task["status"] = task, "completed"
            task.pop("statusMessage", None)
        old = next(iter(dicts(holder.pop("result", None))), {})
        structured = None if is_error else _with_words(old.get("structuredContent"), new)
        holder.pop("error", None)
        holder["result"] = {name: old[name] for name in ("resultType", "_meta") if name in old}
        holder["result"] |= {
            "content": [{"type": "text", "text": new}],
            "isError": is_error or (is_typed and not structured),
        }
        holder["result"] |= {"structuredContent": structured} if structured else {}


def _retry_of(call: Call, state: str | None) -> str:
    """A client that has the input sends the same call again, with the server's state."""
    return digest(call.tool, call.arguments, state)


def _task(result: Any) -> dict[str, Any] | None:
    """MCP 2025-11-25 wraps a new task, and the later extension does not."""
    found = dicts(dig(result, "task") or result)
    return next((task for task in found if text(task, "taskId") and "status" in task and "content" not in task), None)


def _of_task(named: str, task: dict[str, Any]) -> Reply:
    """In MCP 2025-11-25, only `tasks/result` gives the result of a task that is completed."""
    status = task["status"]
    if status == "failed":
        return _finished(named, {"error": task.get("error") or {"message": task.get("statusMessage")}})
    if status == "completed" and "result" in task:
        return _finished(named, task)
    if status in ("working", "input_required", "completed"):
        return Reply("working")
    return Reply("cancelled" if status == "cancelled" else "unknown")


def _finished(named: str, answer: dict[str, Any]) -> Reply:
    if "result" not in answer:
        return Reply("done", Result(named, text(answer, "error", "message") or "error", True))
    result = answer["result"]
    is_a_result = isinstance(result, dict) and result.keys() & {"content", "structuredContent", "isError"}
    if not is_a_result or result.get("resultType") not in (None, "complete") or result.get("task"):
        return Reply("unknown")
    return Reply("done", _result(named, result))


def _result(named: str, result: dict[str, Any]) -> Result:
    flag, structured = dig(result, "isError") is True or None, words(dig(result, "structuredContent"))
    written, beside = (Result(named, said, flag) for said in (words(dig(result, "content")), structured))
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
