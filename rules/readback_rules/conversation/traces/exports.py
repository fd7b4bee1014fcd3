"""The conversations in exported traces, for `readback audit`."""

from collections.abc import Iterator

from readback_rules.conversation.logs import Logged
from readback_rules.conversation.messages import Call, Message, Result
from readback_rules.conversation.traces.assembly import Trace, assemble
from readback_rules.conversation.traces.content import SPOILED, is_spoiled
from readback_rules.conversation.traces.spans import Span


def conversations(spans: list[Span]) -> Iterator[tuple[str, Logged]]:
    """Yield each with the id of its first trace. Traces that go on from one another make one conversation."""
    by_trace: dict[str, list[Span]] = {}
    for span in sorted(spans, key=lambda one: one.start):
        by_trace.setdefault(span.trace, []).append(span)
    groups, by_link = list[list[Span]](), dict[str, list[Span]]()
    for own in by_trace.values():
        trace = assemble(own)
        if not trace.spans:
            continue
        if (group := next(filter(None, map(by_link.get, trace.links_back)), None)) is None:
            groups.append(group := [])
        group += own
        by_link |= dict.fromkeys(trace.links_on, group)
    for group in groups:
        trace = assemble(group)
        yield group[0].trace, Logged(_messages(trace), trace.names.get("readback.run", group[0].trace))


def _messages(trace: Trace) -> list[Message]:
    asked = {one.text: None for turn in trace.exchanges for one in turn.question.messages if one.role == "user"}
    timed = [(0.0, Message("user", text)) for text in asked]
    for place, one in enumerate(trace.calls):  # Ids are replaced, since some models give every call the same.
        at, call = one.since or one.until or 0, Call(str(place), one.call.tool, one.call.arguments)
        results = [Result(call.id, one.result.text, one.result.is_error)] if one.result else []
        timed.append((at, Message("assistant", calls=[call], results=results, unread=one.flaw)))
    for turn in trace.exchanges:
        timed.append(
            (turn.span.end, Message("system", unread=turn.flaw or (turn.answer.message.unread if turn.answer else "")))
        )
        if (answer := turn.last_words) and answer.is_whole:
            said = Message("assistant", answer.message.text)
            timed.append((turn.span.end, Message("system", unread=SPOILED) if is_spoiled(said.text) else said))
    return [message for _, message in sorted(timed, key=lambda one: one[0])]
