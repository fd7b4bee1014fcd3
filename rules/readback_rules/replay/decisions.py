"""Whether several answers to one request decide the same."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from readback_rules.conversation import calls
from readback_rules.conversation.messages import Answer
from readback_rules.conversation.tools import Tools
from readback_rules.replay import orders
from readback_rules.replay.comparing import Comparison, Known, in_words, shown
from readback_rules.replay.orders import Order

_TOKENS = re.compile(
    rb'"(total|input|output|prompt|completion|cache_creation_input|cache_read_input)_tokens" ?: ?(\d{1,12})'
)
_MAX_SHOWN = 4


class Decision(NamedTuple):
    orders: list[Order]
    goes_on: bool  # it calls other tools, and may order later


class Instability(NamedTuple):
    differs_in: list[str]
    summary: str


def decision(answer: Answer, tools: Tools) -> Decision:
    requested_writes = [calls.requested_writes(call, tools) for call in answer.message.calls]
    return Decision(
        [orders.of_requested_write(requested) for its in requested_writes for requested in its],
        goes_on=not all(requested_writes),
    )


def instability(live: Decision, replays: Sequence[Decision], known: Known) -> Instability | None:
    comparison, groups = Comparison(known), dict[Any, list[Decision]]()
    for one in (live, *replays):
        groups.setdefault(comparison.of_run(one.orders), []).append(one)
    if len(groups) == 1:
        return None
    differs_in = comparison.differs_in([group[0].orders for group in groups.values()])

    def said(group: list[Decision]) -> str:
        nothing = "no order in this turn" if all(one.goes_on for one in group) else "no order"
        return " and ".join(in_words(shown(order), differs_in) for order in group[0].orders[:_MAX_SHOWN]) or nothing

    (first, *others), total = groups.values(), len(replays) + 1
    rest = "; ".join(f"{len(group)} gave {said(group)}" for group in others[:_MAX_SHOWN])
    alike = f" and {len(first) - 1} more" * (len(first) > 1)
    return Instability(
        differs_in,
        f"Asked the same {total} times, the model's answers differ in {', '.join(differs_in)}. "
        f"The live one{alike} gave {said([live])}; {rest}. Only the live answer was acted on.",
    )


def tokens(answer: bytes) -> int | None:
    """What an answer, whole or streamed, says that it cost."""
    said = {name: int(count) for name, count in _TOKENS.findall(answer)}
    return said.get(b"total") or sum(said.values()) or None
