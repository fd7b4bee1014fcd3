"""What one span says, and why a part of it cannot be relied on."""

import itertools
import re
from typing import Any, NamedTuple

from readback_rules.conversation import limits, textual, threads
from readback_rules.conversation.messages import Answer, Message, Question, load, parsed
from readback_rules.conversation.traces import conventions, gen_ai
from readback_rules.conversation.traces.reading import Attributes, ToolRun, Turn
from readback_rules.conversation.traces.spans import Span
from readback_rules.fhir.bodies import TOO_DEEP, TooLarge, Unreadable, as_list, bounded, text

NOT_CAPTURED = "its spans hold no messages; turn on content capture in the agent's instrumentation"
SPOILED = "some of its content was truncated or redacted"
_DROPPED = "the sender dropped attributes of a span; raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT"
_UNKNOWN = "a span's messages are truncated, or in a form that Readback does not know"
_MARK = re.compile(
    r"(?i)__redacted__|[\[<(] ?(?:\.\.\. ?)?(?:redacted|truncated|masked|scrubbed)\b|\.\.\. ?truncated|"
    r"<(?:person|phi|pii)>|(?<!\*)\*{4}(?!\*)"
)
_CUT_OFF = ("length", "max_tokens", "content_filter", "content-filter", "error")


class Exchange(NamedTuple):
    """A request to a model."""

    span: Span
    question: Question
    answer: Answer | None
    answer_id: str  # which a span has even if it has no content; empty if other answers may have it too
    flaw: str  # why it is not read in full

    @property
    def last_words(self) -> Answer | None:
        """The answer, if it leaves no call waiting for a result."""
        is_last = self.answer and all(pair.result for pair in threads.pairs([self.answer.message]))
        return self.answer if is_last else None


class Executed(NamedTuple):
    span: Span
    run: ToolRun


def is_spoiled(value: Any) -> bool:
    """Whether it has a mark that tracing libraries and Collectors leave in place of content."""
    return bool(_MARK.search(str(value)))


def read(parts: list[Span]) -> Exchange | Executed:
    """Read a span together with its event. Either may be missing."""
    span, attributes = min(parts, key=lambda part: part.is_event), Attributes()
    try:
        for part in parts:
            attributes |= load(bounded(limits.checked(part.attributes)))
        reader = conventions.of(attributes) or gen_ai.read
        found = reader(_with_cuts_marked(attributes))
        if isinstance(found, ToolRun):
            return Executed(span, found)
        if not (span.lacks_attributes and reader in conventions.FLATTENING):
            return _exchange(span, found, _answer_id(attributes))
        flaw = _DROPPED
    except (TooLarge, RecursionError) as problem:
        flaw = f"a span {problem if isinstance(problem, TooLarge) else TOO_DEEP}"
    except Unreadable:
        flaw = _UNKNOWN
    return Exchange(span, Question([]), None, _answer_id(attributes), flaw)


def _answer_id(attributes: Attributes) -> str:
    given = text(attributes, gen_ai.RESPONSE_ID) or ""
    return given if threads.is_unique(given) else ""


def _with_cuts_marked(attributes: Attributes) -> Attributes:
    """A limit on the length of values leaves no mark. But if JSON breaks off, all values of that length were cut."""
    texts = {key: value for key, value in attributes.items() if isinstance(value, str)}
    limit = max(map(len, texts.values()), default=0)
    longest = {key: value for key, value in texts.items() if len(value) == limit}
    is_cut = any(value.startswith(('{"', '[{"')) and parsed(value) is value for value in longest.values())
    return attributes | dict.fromkeys(longest, "[truncated]") if is_cut else attributes


def _pair_lone_results(history: list[Message]) -> None:
    """OpenLLMetry gives a call of OpenAI's Responses its item's id, and the result another.

    Results may come in any order, so only a turn with one call and one result is sure.
    """
    ids = {call.id for message in history for call in message.calls}
    turns = [list(run) for _, run in itertools.groupby(history, lambda message: message.role == "assistant")]
    for said, told in itertools.pairwise(turns):
        calls = [call for message in said for call in message.calls]
        results = [result for message in told for result in message.results]
        if len(calls) == len(results) == 1 and results[0].call and results[0].call not in ids:
            results[0].call = calls[0].id


def _exchange(span: Span, turn: Turn, answer_id: str) -> Exchange:
    limits.check_messages(turn.asked)
    # Some instrumentations give each item of an answer as a message. Of several choices, agents go on with the first.
    texts = [one.text for one in turn.said if one.text.strip()]
    given = [result for one in turn.said for result in one.results]
    results = list({result.call or place: result for place, result in enumerate(given)}.values())  # the last of each
    words = "\n".join(texts if results or answer_id.startswith("resp_") else texts[:1])
    said = Message("assistant", words, [call for one in turn.said for call in one.calls], results)
    said.unread = next((one.unread for one in (*turn.said, *turn.asked) if one.unread), "")
    if not answer_id and words != "\n".join(texts):  # Nothing shows whether they are choices or items.
        said.unread = "it has several answers, and only the first was read"
    _pair_lone_results(turn.asked)
    textual.find_calls(turn.asked)
    textual.find_calls([said])
    limits.check_calls([*turn.asked, said])
    is_whole = span.error is None and not any(reason in _CUT_OFF for reason in as_list(turn.reasons))
    answer = Answer(said, answer_id, turn.model or "", is_whole) if turn.said else None
    is_captured = span.error is not None or (turn.asked and turn.said)
    return Exchange(
        span, Question(turn.asked, turn.model or ""), answer, answer_id, "" if is_captured else NOT_CAPTURED
    )
