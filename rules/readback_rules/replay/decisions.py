"""Decides whether a model's answers to the same request would place the same orders."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from readback_rules.conversation import calls
from readback_rules.conversation.messages import Answer
from readback_rules.conversation.run_history import Violation
from readback_rules.conversation.tools import Tools
from readback_rules.replay.comparison import Comparison, VocabularyLoader, in_words, shown
from readback_rules.replay.run_writes import RunWrite, of_requested_write

_TOKENS = re.compile(
    rb'"(total|input|output|prompt|completion|cache_creation_input|cache_read_input|prompt_eval|eval)'
    rb'(?:_tokens|Tokens|TokenCount|_count)" ?: ?(\d{1,12})'
)
_MAX_SHOWN = 4


class Decision(NamedTuple):
    orders: list[RunWrite]
    may_order_later: bool  # it also calls tools that write nothing, so the model gets another turn


def decision(answer: Answer, tools: Tools) -> Decision:
    by_call = [calls.requested_writes(call, tools) for call in answer.message.calls]
    writes = [of_requested_write(requested) for of_call in by_call for requested in of_call]
    return Decision(writes, may_order_later=not all(by_call))


def instability(live: Decision, replays: Sequence[Decision], known: VocabularyLoader) -> Violation | None:
    """Return a violation if the answers would not all place the same orders."""
    comparison, groups = Comparison(known), dict[Any, list[Decision]]()
    for one in (live, *replays):
        groups.setdefault(comparison.of_run(one.orders), []).append(one)
    if len(groups) == 1:
        return None
    differs_in = comparison.differs_in([group[0].orders for group in groups.values()])

    def described(group: list[Decision]) -> str:
        nothing = "no order in this turn" if all(one.may_order_later for one in group) else "no order"
        return " and ".join(in_words(shown(order), differs_in) for order in group[0].orders[:_MAX_SHOWN]) or nothing

    with_live, *others = groups.values()
    rest = "; ".join(f"{len(group)} gave {described(group)}" for group in others[:_MAX_SHOWN])
    alike = f" and {len(with_live) - 1} more" if len(with_live) > 1 else ""
    orders = [order for one in (live, *replays) for order in one.orders]
    return Violation(
        kind="unstable_decision",
        severity="warning",
        layer="agent",
        summary=f"Asked the same {len(replays) + 1} times, the model's answers differ in {', '.join(differs_in)}. "
        f"The live one{alike} gave {described([live])}; {rest}. Only the live answer was acted on.",
        resource={"resourceType": orders[0].resource_type},
        patient=next((order.patient for order in orders if order.patient.startswith("Patient/")), None),
    )


def tokens(answer: bytes) -> int | None:
    """Return the number of tokens that an answer, whole or streamed, reports having used."""
    counts = {name: int(count) for name, count in _TOKENS.findall(answer)}
    return counts.get(b"total") or sum(counts.values()) or None
