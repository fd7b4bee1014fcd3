"""Puts the spans of a trace together: its calls with their results and times, and the model's answers.

Any span may be missing. So a call has a time only from a span that shows it being made, and a result only from a span
that shows when it returned. With a longer time, the write of a retry that is not in the trace would pass for its own.
"""

import math
from collections.abc import Iterable

from msgspec import Struct

from readback_rules.conversation import limits, notes, offline, threads
from readback_rules.conversation.messages import Call, Message, Question, Result
from readback_rules.conversation.traces import content
from readback_rules.conversation.traces.content import NOT_CAPTURED, SPOILED, Exchange, Executed, is_spoiled
from readback_rules.conversation.traces.spans import Span
from readback_rules.events import Act

MISSING = "spans around a tool call are missing, as after sampling"
_TOO_MANY = f"it has more than {limits.MAX_CALLS:,} tool calls"
_MARGIN = 0.05  # seconds around a tool's span, since some SDKs round its times


class TracedCall(Struct, kw_only=True, eq=False):
    key: str
    call: Call
    span: Span  # the tool's, or else the model's
    since: float | None = None  # None if no span shows it being made
    until: float | None = None
    result: Result | None = None
    made_in: Exchange | None = None
    has_own_span: bool = False
    flaw: str = ""  # why its result is left out

    def overlaps(self, since: float | None, until: float | None) -> bool:
        return (self.since or 0) < (until or math.inf) and (since or 0) < (self.until or math.inf)


class Trace(Struct):
    exchanges: list[Exchange]  # in the order of time
    calls: list[TracedCall]
    names: dict[str, str]
    spans: list[Span]  # those about a model or a tool, each once
    has_root: bool
    patients: set[str]
    done_elsewhere: set[Act]  # also by calls that only a history shows, since their spans may be missing

    @property
    def has_answer(self) -> bool:
        return bool(self.exchanges and self.exchanges[-1].last_words)

    @property
    def may_lack_spans(self) -> bool:
        flaws = {*(one.flaw for one in self.exchanges), *(one.flaw for one in self.calls)}
        return bool(flaws & {NOT_CAPTURED, MISSING}) or not (self.has_root or self.has_answer)

    @property
    def links_back(self) -> list[str]:
        """What ties it to another trace of the same conversation. With no span around them, each request is one."""
        first = [link for one in self.exchanges[:1] for link in threads.links_back(one.question)]
        return [*(one.key for one in self.calls if threads.is_unique(one.call.id)), *first]

    @property
    def links_on(self) -> list[str]:
        last = [
            link for one in self.exchanges[-1:] if one.answer for link in threads.links_on(one.question, one.answer)
        ]
        return [*(one.key for one in self.calls if threads.is_unique(one.call.id)), *last]


def assemble(spans: Iterable[Span]) -> Trace:
    by_id: dict[tuple[str, str], dict[bool, Span]] = {}
    names, has_root = dict[str, str](), False
    for span in spans:
        names, has_root = span.names | names, has_root or span.is_root
        if span.attributes:
            by_id.setdefault((span.trace, span.id), {})[span.is_event] = span
    read = sorted((content.read(list(parts.values())) for parts in by_id.values()), key=lambda one: one.span.start)
    found = _Calls()
    for one in read:
        if isinstance(one, Exchange):
            found.take_exchange(one)
        else:
            found.take_execution(one)
    exchanges = [one for one in read if isinstance(one, Exchange)]
    made, history = found.finished(), [message for one in exchanges[-1:] for message in one.question.messages]
    if len(made) > limits.MAX_CALLS:
        made = made[: limits.MAX_CALLS]
        exchanges.append(Exchange(read[-1].span, Question([]), None, "", _TOO_MANY))
    history.append(Message("assistant", calls=[one.call for one in made]))
    elsewhere = {act for message in history for call in message.calls for act in notes.done_elsewhere(call)}
    return Trace(
        exchanges, made, names, [one.span for one in read], has_root, set(offline.patients(history)), elsewhere
    )


class _Calls:
    def __init__(self) -> None:
        self._all: list[TracedCall] = []
        self._latest: dict[str, list[TracedCall]] = {}  # by key, those that were made last; like calls share one
        self._told: set[TracedCall] = set()  # those whose result a request to the model has shown
        self._unexecuted: dict[str, list[TracedCall]] = {}  # by tool, the calls of the model with no span of their own

    def take_exchange(self, exchange: Exchange) -> None:
        span, heard = exchange.span, set[TracedCall]()
        for pair in reversed(threads.pairs(exchange.question.messages)):
            known = next((one for one in reversed(self._latest.get(pair.key, ())) if one not in heard), None)
            if known is None and pair.result and pair.is_fresh:  # Where the provider keeps the history, it has no tool.
                known = self._add(pair.key, pair.call or Call(pair.result.call, "", None), span)
            if known and pair.result:
                heard.add(known)
                self._tell(known, pair, span)
        made: dict[str, list[TracedCall]] = {}
        for pair in threads.pairs([exchange.answer.message] if exchange.answer else []):
            # Two instrumentations, one around the other, each record the same request.
            is_twice = any(one.made_in and one.made_in.span.end > span.start for one in self._latest.get(pair.key, ()))
            if pair.call and (pair.key in made or not is_twice):
                call = self._add(pair.key, pair.call, span)
                call.since, call.made_in = span.start, exchange
                made.setdefault(pair.key, []).append(call)
                self._unexecuted.setdefault(pair.call.tool, []).append(call)
                if pair.result:  # the provider ran the tool
                    call.result, call.until = pair.result, span.end
        self._latest |= made

    def _tell(self, call: TracedCall, pair: threads.Pair, span: Span) -> None:
        """What the model was told outranks what the tool returned, since a harness may change it."""
        if call in self._told or pair.result is None:
            return
        self._told.add(call)
        failed = call.result and call.result.is_error and call.result.text and call.result.text in pair.result.text
        if pair.is_fresh or call.until:
            call.result = Result(pair.result.call, pair.result.text, True if failed else pair.result.is_error)
            call.until, call.flaw = span.start if pair.is_fresh else call.until, ""
        else:
            call.flaw = MISSING

    def take_execution(self, executed: Executed) -> None:
        span, (call, result) = executed
        key = threads.pairs([Message("assistant", calls=[call])])[0].key
        waiting = [one for one in self._unexecuted.get(call.tool, [])[-100:] if one not in self._told]
        known = next(iter(self._latest.get(key, ())), None) if threads.is_unique(call.id) else None
        if known is None and not threads.is_unique(call.id):
            arguments = threads.digest(call.arguments)
            alike = (one for one in waiting if threads.digest(one.call.arguments) == arguments)
            known = next(alike, None) or next(iter(waiting), None)
        if known in waiting:
            self._unexecuted[call.tool].remove(known)
        if known is None:
            known = self._add(key, call, span)
            self._latest[key] = [known]
        known.span, known.has_own_span, known.since = span, True, known.since or span.start - _MARGIN
        if known not in self._told:
            known.result = result if span.error is None else Result(call.id, span.error, True)
            known.until = span.end + _MARGIN
            known.flaw = "" if known.result and (known.made_in or call.arguments is not None) else NOT_CAPTURED

    def _add(self, key: str, call: Call, span: Span) -> TracedCall:
        self._all.append(added := TracedCall(key=key, call=call, span=span))
        self._latest.setdefault(key, [added])
        return added

    def finished(self) -> list[TracedCall]:
        for one in self._all:
            if is_spoiled(one.call.arguments) or (one.result and is_spoiled(one.result.text)):
                one.flaw = SPOILED
            one.result = None if one.flaw else one.result
        return sorted(self._all, key=lambda one: one.since or one.until or 0)
