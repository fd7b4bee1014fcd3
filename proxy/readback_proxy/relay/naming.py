"""Which run, agent and task a request belongs to: by header, else by baggage, else by path prefix."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from multidict import CIMultiDictProxy

from readback_proxy.relay.headers import storable
from readback_proxy.settings import AGENT_NAME

_PREFIX = re.compile(r"/_(run|agent|agent-version|task)/([^/?]+)")
_TRACE_ID = re.compile(r"[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-")
_LONGEST = 256


class Names(NamedTuple):
    run: str | None
    task: str | None
    agent: str
    agent_version: str
    is_named: bool = False  # the run, and not by a trace id

    @property
    def who(self) -> tuple[str, str]:
        return self.agent, self.agent_version


def split_prefix(target: str) -> tuple[str, str]:
    """Readback's own prefix, such as `/_run/7`, and the target that goes upstream."""
    end = 0
    while found := _PREFIX.match(target, end):
        end = found.end()
    return target[:end], target[end:] if target[end : end + 1] == "/" else "/" + target[end:]


def run_of(headers: CIMultiDictProxy[str], prefix: str) -> str | None:
    return _name("run", headers, prefix) or _trace_of(headers)


def task_of(headers: CIMultiDictProxy[str], prefix: str) -> str | None:
    return _name("task", headers, prefix)


def names_of(headers: CIMultiDictProxy[str], prefix: str, agent: str, agent_version: str) -> Names:
    def label(what: str, default: str) -> str:
        name = _name(what, headers, prefix) or default
        return name if not name or AGENT_NAME.fullmatch(name) else "other"

    task, named = _name("task", headers, prefix), _name("run", headers, prefix)
    who = label("agent", agent), label("agent-version", agent_version)
    return Names(named or _trace_of(headers), task, *who, is_named=bool(named))


def _trace_of(headers: CIMultiDictProxy[str]) -> str | None:
    trace = _TRACE_ID.match(headers.get("traceparent", ""))
    return trace[1] if trace else None


def _name(what: str, headers: CIMultiDictProxy[str], prefix: str) -> str | None:
    if value := headers.get(f"X-Readback-{what}"):
        return storable(value)[:_LONGEST]
    for baggage in headers.getall("baggage", ()):
        for member in baggage.split(","):
            key, _, value = member.partition(";")[0].partition("=")
            if key.strip().replace("_", "-").replace("agent.", "agent-") == f"readback.{what}" and value.strip():
                return unquote(storable(value.strip()))[:_LONGEST]
    value = dict(_PREFIX.findall(prefix)).get(what) if prefix else None
    return unquote(storable(value))[:_LONGEST] if value else None
