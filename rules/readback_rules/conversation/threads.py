"""How a request to a model, which sends the whole history again, is tied to what came before it."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from readback_rules.conversation.messages import Answer, Call, Message, Question, Result

_RANDOM = re.compile(r"(?!functions\.)(?=.*[A-Za-z0-9]{12}).*?(?:\d[A-Za-z]|\d{6})")
_DISTINCT = 40  # characters of arguments, from which a call alone may tie a request to a run
_MAX_LINKS = 8
_TELLING = 4096  # characters of a result


class Pair(NamedTuple):
    key: str
    call: Call | None  # None where the provider keeps the history
    result: Result | None
    is_fresh: bool  # the model has not answered since

    @property
    def is_unique(self) -> bool:
        """Or else its key is its content, which a retry shares."""
        return self.result is not None and is_unique(self.result.call)


def is_unique(call_id: str) -> bool:
    """Some servers give every turn `call_0`, or `functions.create:0`."""
    return bool(_RANDOM.match(call_id[:200]))


def digest(*parts: Any) -> str:
    """The same for values that only a harness's way of writing JSON tells apart."""
    return hashlib.blake2b(repr(_plain(parts)).encode(errors="replace"), digest_size=12).hexdigest()


def pairs(messages: list[Message]) -> list[Pair]:
    """Every call with its result, under a key that stays the same from one request to the next."""
    found: list[Pair] = []
    waiting: dict[str, list[int]] = {}
    last = max((place for place, message in enumerate(messages) if message.role == "assistant"), default=-1)
    for place, message in enumerate(messages):
        for named in {call.id for call in message.calls}:
            waiting[named] = []
        for call in message.calls:
            waiting[call.id].append(len(found))
            found.append(Pair(_key(call), call, None, False))
        for result in message.results:
            if waiting.get(result.call):
                at = waiting[result.call].pop(0)
                found[at] = found[at]._replace(result=result, is_fresh=place >= last)
            elif result.call not in waiting:
                found.append(Pair(digest(result.call), None, result, place >= last))
    return found


def hearing(result: str) -> str:
    return digest(result[:_TELLING])


def marked(question: Question, run: str) -> dict[str, Pair]:
    """A request's pairs by their marks, which tell them from other conversations' and are the same in each request.

    A call with no id of its own is known by the run's name, by what the user first asked, and by how often the same
    call has had the same result before.
    """
    asked = next((message.text for message in question.messages if message.role == "user"), "")
    conversation, times, made = digest(run, asked, question.follows), Counter[str](), {}
    for pair in pairs(question.messages):
        # A result has the same mark whether its call is sent with it, or kept by the provider, as in a thread.
        arguments = pair.call.arguments if pair.call and not pair.is_unique else None
        mark = digest(pair.key, arguments, pair.result and hearing(pair.result.text))
        times[mark] += 1
        made[mark if pair.is_unique and times[mark] == 1 else digest(conversation, mark, times[mark])] = pair
    return made


def links_back(question: Question) -> Iterator[str]:
    """What may tie a request to an earlier answer, the likeliest first."""
    if question.follows:
        yield question.follows
    said = [place for place, message in enumerate(question.messages) if message.role == "assistant"]
    for turn, place in reversed(list(enumerate(said))[-_MAX_LINKS:]):
        yield from _item_links(question.messages[place])
        yield _link(question.messages, place, turn, question.messages[place])
    for message in reversed(question.messages[-_MAX_LINKS:]):  # the provider may keep the call
        yield from (digest(result.call) for result in message.results if is_unique(result.call))
    for place in reversed(said[-_MAX_LINKS:]):
        yield from _loose_link(question.messages[place])


def links_on(question: Question, answer: Answer) -> list[str]:
    """What a request that goes on from this answer will be tied by."""
    turn = sum(message.role == "assistant" for message in question.messages)
    link = _link(question.messages, len(question.messages), turn, answer.message)
    ids = filter(None, (answer.id, question.follows))
    return [*ids, link, *_item_links(answer.message), *_loose_link(answer.message)]


def outline(question: Question) -> Question:
    """No more of a request than `links_on` needs, to be kept until its answer comes."""
    asked = [Message("user", message.text) for message in question.messages if message.role == "user"][:1]
    turns = sum(message.role == "assistant" for message in question.messages)
    return Question(asked + [Message("assistant")] * turns, question.model, question.follows)


def _item_links(said: Message) -> list[str]:
    return [digest("item", named) for named in said.items if is_unique(named)]


def _link(messages: list[Message], place: int, turn: int, said: Message) -> str:
    """Many conversations hold "Done.", so what has no id of its own is known by what led to it."""
    if said.calls and is_unique(said.calls[0].id):
        return digest(said.calls[0].id)  # which is also that call's key
    asked = next((message.text for message in messages[:place] if message.role == "user"), "")
    if said.calls:
        return digest(asked, turn, [(call.tool, call.arguments) for call in said.calls])
    # Links stay in this process's memory, so its own hash will do, at a tenth of a digest's cost.
    return str(hash((asked, turn, said.text.encode(errors="replace").translate(None, b" \t\r\n"))))


def _loose_link(said: Message) -> list[str]:
    """For a history whose start has been trimmed."""
    return [_key(call) for call in said.calls[:1] if not is_unique(call.id) and len(str(call.arguments)) > _DISTINCT]


def _key(call: Call) -> str:
    return digest(call.id) if is_unique(call.id) else digest(call.tool, call.arguments)


def _plain(node: Any) -> Any:
    if isinstance(node, dict):
        return sorted((str(name), _plain(value)) for name, value in node.items())
    if isinstance(node, list | tuple):
        return [_plain(item) for item in node]
    return float(node) if isinstance(node, Decimal) or (type(node) is int and abs(node) < 2**53) else node
