"""The record of one run that the measures use, and how it is built from requests or from a log."""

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
from readback_rules.replay.run_writes import RunWrite, canonical, of_request

ReplayStep = str | tuple[RunWrite, ...]  # a read, or what one request wrote

_COLLECTIONS = ("results", "raw_results", "runs")
_METHODS = {action: method for method, action in ACTIONS.items()}


class RunRequest(NamedTuple):
    method: str
    url: str
    body: Any = None
    held: Any = None  # the resource after a patch, or before a delete


class Run(NamedTuple):
    task: str
    name: str
    sent: frozenset[tuple[str, bytes]]  # each write's endpoint, and the digest of its payload
    orders: tuple[RunWrite, ...]
    steps: tuple[ReplayStep, ...]
    passed: bool | None = None
    crash: str = ""  # why it is left out of the measures


class InvalidRun(Exception):
    """A log does not describe a run. The message tells the user why."""


def of_requests(
    task: str, name: str, requests: Iterable[RunRequest], passed: bool | None = None, crash: str = ""
) -> Run:
    sent, writes, steps = set(), list[RunWrite](), list[ReplayStep]()
    for method, url, body, held in requests:
        path = url.partition("?")[0]
        if method not in ACTIONS or path.endswith("/_search"):
            steps.append(_read_step(url))
            continue
        found = of_request(method, url, body, held)
        steps.append(tuple(found))
        writes += found
        endpoint = path.rstrip("/").rpartition("/")[2]
        sent.add((endpoint, hashlib.blake2b(canonical(body), digest_size=12).digest()))
    return Run(task, name, frozenset(sent), tuple(writes), tuple(steps), passed, crash)


def is_a_task(content: Any) -> bool:
    return isinstance(content, dict) and "id" in content and "instruction" in content and "writes" not in content


def in_log(content: Any, tools: Tools) -> Iterator[Run]:
    """Yield the runs in one JSON document. A run's name is empty if the log gives none."""
    if not isinstance(content, dict):
        raise InvalidRun('it is no JSON object; write a run as {"task": ..., "run": ..., "writes": [...]}')
    collections = (one.get(key) for one in (content, *dicts(content.get("custom"))) for key in _COLLECTIONS)
    if "writes" in content:
        yield _of_line(content)
    elif listed := next(filter(None, collections), None):
        for item in dicts(listed):
            yield from in_log(item, tools)
    else:
        yield _of_conversation(content, tools)


def _of_line(content: dict[str, Any]) -> Run:
    task, writes = content.get("task"), content["writes"]
    if not isinstance(task, str | int) or task == "":
        raise InvalidRun("it has no `task`, by which reruns are grouped")
    if not isinstance(writes, list):
        raise InvalidRun("`writes` is no list; give [] for a run that wrote nothing")
    requests = []
    for write in writes:
        method, url = (text(write, "method") or "").strip().upper(), dig(write, "url")
        if (method not in ACTIONS and method != "GET") or not isinstance(url, str):
            raise InvalidRun("each write needs a `method`, which is POST, PUT, PATCH or DELETE, and a `url`")
        is_search = url.partition("?")[0].endswith("/_search")
        if method in ("POST", "PUT", "PATCH") and "body" not in write and not is_search:
            raise InvalidRun(f"a {method} has no `body`")
        requests.append(RunRequest(method, url, parsed(write.get("body"))))
    name, crash = content.get("run"), "it is marked as crashed" if content.get("crashed") else ""
    return of_requests(str(task), "" if name is None else str(name), requests, _passed(content.get("passed")), crash)


def _of_conversation(content: dict[str, Any], tools: Tools) -> Run:
    """Read a run from a MedAgentBench log, which names its task by an id, or by its index in the task file."""
    ids = [content[key] for key in ("task", "task_id", "index", "id") if isinstance(content.get(key), str | int)]
    found, error = logs.conversations(content), content.get("error")
    if not ids or not (found or error or "post_history" in content):
        raise InvalidRun("it is neither a run with `task` and `writes`, nor one of MedAgentBench's")
    requests = []
    for call in (pair.call for one in found for pair in threads.pairs(one.messages) if pair.call):
        if call.tool == textual.HTTP and (method := text(call.arguments, "method")):
            requests.append(RunRequest(method, call.arguments["url"], call.arguments["body"]))
            continue
        for write in calls.requested_writes(call, tools):
            url = "/".join(filter(None, (write.resource_type, write.resource_id)))
            requests.append(RunRequest(_METHODS[write.action], url, write.resource))
    graded = re.search("(Inc|C)orrect$", text(content, "status") or "")
    passed = graded[1] == "C" if graded else _passed(content.get("passed", content.get("correct")))
    crash = f"the log has an error: {str(error)[:80]}" if error else ""
    return of_requests(str(ids[0]), str(content.get("run", "")), requests, passed, crash)


def _passed(given: Any) -> bool | None:
    known = {"true": True, "1": True, "false": False, "0": False, "none": None}
    if str(given).lower() not in known:
        raise InvalidRun("`passed` must be true or false")
    return known[str(given).lower()]


def _read_step(url: str) -> str:
    """Describe a read in words that do not depend on the server's base or on the order of the parameters."""
    path, _, query = split_origin(url)[1].partition("?")
    parts = path.strip("/").split("/")
    below = parts[next((place for place, part in enumerate(parts) if part in RESOURCE_TYPES), len(parts) - 1) :]
    asked = "&".join(f"{name}={value}" for name, value in sorted(parse_qsl(query)) if name != "_format")
    return f"read {'/'.join(below).removesuffix('/_search')}?{asked}".removesuffix("?")
