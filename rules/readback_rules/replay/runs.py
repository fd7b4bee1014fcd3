"""A run as it is measured, and reading one from a log."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from readback_rules.conversation import calls, logs, textual, threads
from readback_rules.conversation.messages import parsed
from readback_rules.conversation.tools import Tools
from readback_rules.fhir.addresses import split_origin
from readback_rules.fhir.bodies import dicts, dig, text
from readback_rules.fhir.types import RESOURCE_TYPES
from readback_rules.fhir.writes import ACTIONS
from readback_rules.replay import orders
from readback_rules.replay.orders import Order

Step = str | tuple[Order, ...]  # a read, or what one request wrote

_COLLECTIONS = ("results", "raw_results", "runs")


class Request(NamedTuple):
    method: str
    url: str
    body: Any = None
    held: Any = None  # what a patch made of a resource, or what a delete took


class Run(NamedTuple):
    task: str
    name: str
    sent: frozenset[tuple[str, bytes]]  # each write's endpoint, and the digest of its payload
    orders: tuple[Order, ...]
    steps: tuple[Step, ...]
    passed: bool | None = None
    crash: str = ""  # why it is left out of the measures


class NoRun(Exception):
    """The message says what is wrong."""


def of_requests(task: str, name: str, requests: Iterable[Request], passed: bool | None = None, crash: str = "") -> Run:
    sent, made, steps = set(), list[Order](), list[Step]()
    for method, url, body, held in requests:
        path = url.partition("?")[0]
        if method not in ACTIONS or path.endswith("/_search"):
            steps.append(_read(url))
            continue
        steps.append(found := tuple(orders.of_request(method, url, body, held)))
        made += found
        sent.add(
            (path.rstrip("/").rpartition("/")[2], hashlib.blake2b(orders.canonical(body), digest_size=12).digest())
        )
    return Run(task, name, frozenset(sent), tuple(made), tuple(steps), passed, crash)


def is_a_task(content: Any) -> bool:
    return isinstance(content, dict) and "id" in content and "instruction" in content and "writes" not in content


def in_log(content: Any, tools: Tools) -> Iterator[Run]:
    """Of one JSON document. A run's name is empty where the log gives none."""
    if not isinstance(content, dict):
        raise NoRun('it is no JSON object; write a run as {"task": ..., "run": ..., "writes": [...]}')
    if "writes" in content:
        yield _of_line(content)
    elif listed := next(
        (one[key] for one in (content, *dicts(content.get("custom"))) for key in _COLLECTIONS if one.get(key)), None
    ):
        for item in dicts(listed):
            yield from in_log(item, tools)
    else:
        yield _of_conversation(content, tools)


def _of_line(content: dict[str, Any]) -> Run:
    task, writes = content.get("task"), content["writes"]
    if not isinstance(task, str | int) or task == "":
        raise NoRun("it has no `task`, by which reruns are grouped")
    if not isinstance(writes, list):
        raise NoRun("`writes` is no list; give [] for a run that wrote nothing")
    requests = []
    for write in writes:
        method, url = (text(write, "method") or "").strip().upper(), dig(write, "url")
        if (method not in ACTIONS and method != "GET") or not isinstance(url, str):
            raise NoRun("each write needs a `method`, which is POST, PUT, PATCH or DELETE, and a `url`")
        if (
            method in ("POST", "PUT", "PATCH")
            and "body" not in write
            and not url.partition("?")[0].endswith("/_search")
        ):
            raise NoRun(f"a {method} has no `body`")
        requests.append(Request(method, url, parsed(write.get("body"))))
    name, crash = content.get("run"), "it is marked as crashed" if content.get("crashed") else ""
    return of_requests(str(task), "" if name is None else str(name), requests, _passed(content.get("passed")), crash)


def _of_conversation(content: dict[str, Any], tools: Tools) -> Run:
    """MedAgentBench's, which knows a task by its id or its place in the task file."""
    task = next(
        (content[key] for key in ("task", "task_id", "index", "id") if isinstance(content.get(key), str | int)), None
    )
    found, error = logs.conversations(content), content.get("error")
    if task is None or not (found or error or "post_history" in content):
        raise NoRun("it is neither a run with `task` and `writes`, nor one of MedAgentBench's")
    requests = []
    for call in (pair.call for one in found for pair in threads.pairs(one.messages) if pair.call):
        if method := text(call.arguments, "method") if call.tool == textual.HTTP else None:
            requests.append(Request(method, call.arguments["url"], call.arguments["body"]))
        elif requested_writes := calls.requested_writes(call, tools):
            methods = {action: method for method, action in ACTIONS.items()}
            urls = (
                "/".join(filter(None, (requested.resource_type, requested.resource_id)))
                for requested in requested_writes
            )
            requests += [
                Request(methods[requested.action], url, requested.resource)
                for requested, url in zip(requested_writes, urls, strict=True)
            ]
    graded = re.search("(Inc|C)orrect$", text(content, "status") or "")
    passed = graded[1] == "C" if graded else _passed(content.get("passed", content.get("correct")))
    crash = f"the log has an error: {str(error)[:80]}" if error else ""
    return of_requests(str(task), str(content.get("run", "")), requests, passed, crash)


def _passed(given: Any) -> bool | None:
    known = {"true": True, "1": True, "false": False, "0": False, "none": None}
    if str(given).lower() not in known:
        raise NoRun("`passed` must be true or false")
    return known[str(given).lower()]


def _read(url: str) -> str:
    """The same under any base, and for any order of its parameters."""
    path, _, query = split_origin(url)[1].partition("?")
    parts = path.strip("/").split("/")
    below = parts[next((place for place, part in enumerate(parts) if part in RESOURCE_TYPES), len(parts) - 1) :]
    asked = "&".join(f"{name}={value}" for name, value in sorted(parse_qsl(query)) if name != "_format")
    return f"read {'/'.join(below).removesuffix('/_search')}?{asked}".removesuffix("?")
