"""Follows each MCP tool call to its result, which a later request may fetch. Both transports use it."""

from typing import Any, NamedTuple

from readback_proxy.base import overload
from readback_proxy.net.run_names import RunNames, names_from_trace
from readback_proxy.runs.intake import Intake
from readback_proxy.runs.run import TrackedCall
from readback_rules.bounded_map import BoundedMap
from readback_rules.conversation import mcp
from readback_rules.conversation.unread import UNKNOWN_FORM, Unread
from readback_rules.labels import Agents

SESSION = "Mcp-Session-Id"
_MAX_REMEMBERED = 5000


class Pending(NamedTuple):
    """A request whose answer may hold a call's result."""

    session: str
    request: mcp.Request
    tracked: TrackedCall


class McpCalls:
    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        # By session and id, or by ticket, since the answer may come on another connection.
        self.unanswered = BoundedMap[object, Pending](_MAX_REMEMBERED, self._abandon)
        # A task stays after its result, so that each later poll gets the same correction.
        self._continued = BoundedMap[tuple[str, str], TrackedCall](_MAX_REMEMBERED)

    def on_request(self, names: RunNames, session: str, request: mcp.Request, agents: Agents) -> Pending | None:
        """Return None if the answer need not be read."""
        tracked = self._continued.get((session, request.continues))
        if request.call and tracked:
            del self._continued[session, request.continues]
        elif request.call:
            tracked = self._intake.on_mcp_call(names_from_trace(names, request.trace, agents), session, request.call)
        if tracked is None:
            return None
        self._intake.runs.touch(tracked.run)
        return Pending(session, request, tracked)

    def on_answer(self, pending: Pending, answer: Any, holds: bool) -> mcp.Reply:
        reply, tracked = mcp.reply(pending.request, answer), pending.tracked
        if reply.continued_by:
            self._continued[pending.session, reply.continued_by] = tracked
        if reply.result:
            self._intake.on_result(tracked, reply.result, "mcp", holds)
        elif reply.state == "working":
            self.owe(tracked)
        elif reply.state == "cancelled":
            tracked.run.owed_results.discard(tracked)
        elif reply.state == "unknown":
            self._intake.report_unread(tracked.run, Unread("an MCP message", UNKNOWN_FORM), "mcp")
        return reply

    def owe(self, tracked: TrackedCall) -> None:
        """Note that a result is still to come. If it never passes here, the run is reported as unread."""
        if not tracked.told_through:
            self._intake.runs.keep_open(tracked.run)
            tracked.run.owed_results.add(tracked)

    def _abandon(self, _key: object, pending: Pending) -> None:
        overload.count("calls")
        part = Unread("a tool result", "too many MCP calls waited for theirs")
        self._intake.report_unread(pending.tracked.run, part, "mcp")
