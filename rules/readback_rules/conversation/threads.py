"""How a request to a model, which sends the whole history again, is tied to what came before it."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from readback_rules.conversation.messages import Answer, Call, Message, Question, Result

_TELLING = 12  # characters, from which a call's id is taken to be unique; some servers count from `call_0` each turn
_MOST_LINKS = 8


class Pair(NamedTuple):
    key: str
    call: Call | None  # None where the provider keeps the history
    result: Result | None
    is_fresh: bool  # the model has not answered since


def digest(*parts: Any) -> str:
    """The same for values that only a harness's way of writing JSON tells apart."""
    return hashlib.blake2b(repr(_plain(parts)).encode(errors="replace"), digest_size=12).hexdigest()


def pairs(messages: list[Message]) -> list[Pair]:
    """Every call with its result, under a key that stays the same from one request to the next."""
    found: list[Pair] = []
    waiting: dict[str, list[int]] = {}
    seen = Counter[str]()
    last = max((place for place, message in enumerate(messages) if message.role == "assistant"), default=-1)
    for place, message in enumerate(messages):
        for named in {call.id for call in message.calls}:
            waiting[named] = []
        for call in message.calls:
            waiting[call.id].append(len(found))
            found.append(Pair(_key(call, seen), call, None, False))
        for result in message.results:
            if waiting.get(result.call):
                at = waiting[result.call].pop(0)
                found[at] = found[at]._replace(result=result, is_fresh=place >= last)
            elif result.call not in waiting:
                found.append(Pair(_key(Call(result.call, "", None), seen), None, result, place >= last))
    return found


def answered(question: Question, answer: Answer) -> list[Pair]:
    """The calls of an answer, under the keys that later requests will give them."""
    said = answer.message
    history = [] if all(len(call.id) >= _TELLING for call in said.calls) else question.messages
    return [pair for pair in pairs([*history, said]) if any(pair.call is call for call in said.calls)]


def links_back(question: Question) -> Iterator[str]:
    """What may tie a request to an earlier answer, the likeliest first."""
    if question.follows:
        yield question.follows
    said = [place for place, message in enumerate(question.messages) if message.role == "assistant"]
    for place in reversed(said[-_MOST_LINKS:]):
        yield _link(question.messages, place, question.messages[place])


def links_on(question: Question, answer: Answer) -> list[str]:
    """What a request that goes on from this answer will be tied by."""
    link = _link(question.messages, len(question.messages), answer.message)
    return [*filter(None, (answer.id, question.follows)), link]


def _link(messages: list[Message], place: int, said: Message) -> str:
    """Many conversations hold "Done.", so what has no id of its own is known by what led to it."""
    if said.calls and len(said.calls[0].id) >= _TELLING:
        return digest(said.calls[0].id)  # which is also that call's key
    asked = next((message.text for message in messages[:place] if message.role == "user"), "")
    turn = sum(message.role == "assistant" for message in messages[:place])
    return digest(asked, turn, [(call.tool, call.arguments) for call in said.calls] or " ".join(said.text.split()))


def _key(call: Call, seen: Counter[str]) -> str:
    if len(call.id) >= _TELLING:
        return digest(call.id)
    seen[content := digest(call.tool, call.arguments)] += 1
    return f"{content}-{seen[content]}"


def _plain(node: Any) -> Any:
    if isinstance(node, dict):
        return sorted((str(name), _plain(value)) for name, value in node.items())
    if isinstance(node, list | tuple):
        return [_plain(item) for item in node]
    return float(node) if isinstance(node, Decimal) or (type(node) is int and abs(node) < 2**53) else node
