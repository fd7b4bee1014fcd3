"""Which requests to a model may be asked again, and whether the answers decide the same."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from readback_rules.conversation import calls
from readback_rules.conversation.messages import Answer
from readback_rules.conversation.tools import Tools
from readback_rules.fhir.bodies import dicts, text
from readback_rules.replay import orders
from readback_rules.replay.comparing import Comparison, Known, in_words, shown
from readback_rules.replay.orders import Order

# With any of these the provider runs a tool, or changes what it keeps. A stored prompt may bring tools of its own.
_PROVIDERS = ("web_search_options", "mcp_servers", "container", "data_sources", "plugins", "search_parameters",
              "conversation", "conversation_id", "session_id", "thread_id", "background", "prompt")  # fmt: skip
# The tools that the harness runs. Any other type, and so any new one, is taken to be the provider's.
_HARNESS_TOOL = re.compile(r"function|custom|local_shell|apply_patch|(?:bash|text_editor|computer|memory)_\w+")
_SEARCHING_MODEL = re.compile(r"search|:online$|compound|sonar")
_TOKENS = re.compile(
    rb'"(total|input|output|prompt|completion|cache_creation_input|cache_read_input)_tokens" ?: ?(\d{1,12})'
)
_MOST_SHOWN = 4


class Decision(NamedTuple):
    orders: list[Order]
    goes_on: bool  # it calls other tools, and may order later


class Instability(NamedTuple):
    differs_in: list[str]
    summary: str


def may_be_replayed(request: Any, answer: Answer) -> bool:
    if (
        not isinstance(request, dict)
        or answer.message.results
        or any(name in request and request[name] not in (None, False, []) for name in _PROVIDERS)
    ):
        return False
    tools = dicts(request.get("tools"))
    types = (
        text(tool, "type") or ("custom" if "name" in tool else "")
        for tool in tools + [one for tool in tools for one in dicts(tool.get("tools"))]
    )
    is_harnesses = all(kind == "namespace" or _HARNESS_TOOL.fullmatch(kind) for kind in types)
    return is_harnesses and not _SEARCHING_MODEL.search(text(request, "model") or "")


def decision(answer: Answer, tools: Tools) -> Decision:
    wishes = [calls.wishes(call, tools) for call in answer.message.calls]
    return Decision([orders.of_wish(wish) for its in wishes for wish in its], goes_on=not all(wishes))


def instability(live: Decision, replays: Sequence[Decision], known: Known) -> Instability | None:
    comparison, groups = Comparison(known), dict[Any, list[Decision]]()
    for one in (live, *replays):
        groups.setdefault(comparison.of_run(one.orders), []).append(one)
    if len(groups) == 1:
        return None
    differs_in = comparison.differs_in([group[0].orders for group in groups.values()])

    def said(group: list[Decision]) -> str:
        nothing = "no order in this turn" if all(one.goes_on for one in group) else "no order"
        return " and ".join(in_words(shown(order), differs_in) for order in group[0].orders[:_MOST_SHOWN]) or nothing

    (first, *others), total = groups.values(), len(replays) + 1
    rest = "; ".join(f"{len(group)} gave {said(group)}" for group in others[:_MOST_SHOWN])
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
