"""Which run, agent and task a request belongs to: by header, else by baggage, else by path prefix."""

import functools
import logging
import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from multidict import CIMultiDict, CIMultiDictProxy

from readback_proxy.base.header_text import storable
from readback_proxy.config.settings import AGENT_NAME
from readback_rules.labels import OTHER, Agents, Who

_PREFIX = re.compile(r"/_(run|agent|agent-version|task)/([^/?]+)")
_TRACE_ID = re.compile(r"[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-")
_TRACEPARENT = re.compile(_TRACE_ID.pattern + r"(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}")
_MAX_NAME_LENGTH = 256

log = logging.getLogger("readback")


class RunNames(NamedTuple):
    run: str | None
    task: str | None
    agent: str  # This and the version are labels, so they are safe to export.
    agent_version: str
    is_named: bool = False  # The run was named explicitly, and not by a trace id.
    unlisted: Who | None = None  # the agent and version as given, if they are unlisted; this may be patient data
    traceparent: str | None = None  # the agent's span, if the header is well formed

    @property
    def who(self) -> tuple[str, str]:
        return self.agent, self.agent_version


def split_prefix(target: str) -> tuple[str, str]:
    """Split a target into Readback's own prefix, such as `/_run/7`, and the part that goes upstream."""
    end = 0
    while found := _PREFIX.match(target, end):
        end = found.end()
    return target[:end], target[end:] if target[end : end + 1] == "/" else "/" + target[end:]


def run_of(headers: CIMultiDictProxy[str], prefix: str) -> str | None:
    return _name("run", headers, prefix) or _trace_of(headers)


def task_of(headers: CIMultiDictProxy[str], prefix: str) -> str | None:
    return _name("task", headers, prefix)


def names_of(headers: CIMultiDictProxy[str], prefix: str, agents: Agents, default: Who | None = None) -> RunNames:
    """Return a request's names. Pass `default` for a message within a request that has already named its agent."""

    def given(what: str, usual: str) -> str:
        name = _name(what, headers, prefix) or usual
        return name if not name or AGENT_NAME.fullmatch(name) else OTHER

    task, named = _name("task", headers, prefix), _name("run", headers, prefix)
    name, version = default or agents.default
    who = given("agent", name), given("agent-version", version)
    labels = agents.name_label(who[0]), agents.version_label(who[1])
    if who != labels:
        _warn_once(agents)
    span, unlisted = _TRACEPARENT.match(headers.get("traceparent", "")), who if who != labels else None
    return RunNames(named or _trace_of(headers), task, *labels, bool(named), unlisted, span[0] if span else None)


def names_from_trace(names: RunNames, trace: dict[str, str], agents: Agents) -> RunNames:
    """Name the run from the trace context inside a message, if the request's headers did not name it."""
    if not trace:
        return names
    inner = names_of(CIMultiDictProxy(CIMultiDict(trace)), "", agents, names.unlisted or names.who)
    found = names if names.is_named else inner._replace(run=inner.run or names.run, task=inner.task or names.task)
    return found._replace(traceparent=inner.traceparent or names.traceparent)


def with_baggage(names: RunNames, members: dict[str, str], traceparent: str, agents: Agents) -> RunNames:
    baggage = ",".join(f"{key}={quote(value, safe='')}" for key, value in members.items())
    return names_from_trace(names, {"traceparent": traceparent, "baggage": baggage}, agents)


@functools.lru_cache(1)  # It warns once more whenever the lists have changed.
def _warn_once(agents: Agents) -> None:
    log.warning("an agent's name or version is not in agents or agent_versions, so it is labelled `other`")


def _trace_of(headers: CIMultiDictProxy[str]) -> str | None:
    trace = _TRACE_ID.match(headers.get("traceparent", ""))
    return trace[1] if trace else None


def _name(what: str, headers: CIMultiDictProxy[str], prefix: str) -> str | None:
    if value := headers.get(f"X-Readback-{what}"):
        return storable(value)[:_MAX_NAME_LENGTH]
    for baggage in headers.getall("baggage", ()):
        for member in baggage.split(","):
            key, _, value = member.partition(";")[0].partition("=")
            if key.strip().replace("_", "-").replace("agent.", "agent-") == f"readback.{what}" and value.strip():
                return unquote(storable(value.strip()))[:_MAX_NAME_LENGTH]
    value = dict(_PREFIX.findall(prefix)).get(what) if prefix else None
    return unquote(storable(value))[:_MAX_NAME_LENGTH] if value else None
