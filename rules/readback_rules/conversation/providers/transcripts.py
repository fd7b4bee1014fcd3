"""The messages of a transcript, in the form of any provider or of LangChain."""

import re
from typing import Any

from readback_rules.conversation import textual
from readback_rules.conversation.messages import Message
from readback_rules.conversation.providers import langchain, openai_chat, registry
from readback_rules.conversation.providers.dialect import Body
from readback_rules.fhir.bodies import Unreadable, dicts

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_OTHER_NAMES = dict.fromkeys(("agent", "ai", "model", "bot"), "assistant") | dict.fromkeys(
    ("human", "environment", "observation"), "user"
)
# How the forms that are known, and those that are not, name a call: as a field, or as the type of a part.
_A_CALL = re.compile(r"(?i)(?:tool|function)[_-]?(?:call|use|invocation|request)s?|tool-(?!result).+")
_FORMS = "convert it to the form of OpenAI, Anthropic, Gemini, Bedrock, Ollama or LangChain"


def is_a_message(item: Any) -> bool:
    return isinstance(item, dict) and (
        "role" in item or str(item.get("type")).endswith(("_call", "_call_output")) or bool(langchain.opened(item))
    )


def read(items: list[Any]) -> list[Message]:
    """Raises `Unreadable`, also if a call would go unread: the rest would pass for a run that ordered nothing."""
    opened = list(map(langchain.opened, dicts(items)))
    said = [_with_known_role(fields or item) for fields, item in zip(opened, dicts(items), strict=True)]
    if any(opened):
        found = [langchain.message(one) for one in said if "role" in one]
    else:
        own = next(filter(None, (dialect.transcript(said) for dialect in registry.DIALECTS)), None)
        if own is None and any("parts" in one and "content" not in one for one in said):
            raise Unreadable(f"has messages whose parts are in no known form; {_FORMS}")
        found = own or [openai_chat.message(one) for one in said if "role" in one]
    calls = [call for message in found for call in message.calls]
    if len(calls) < sum(map(_calls_shown, said)) or not all(call.tool for call in calls):
        raise Unreadable(f"has tool calls in no known form; {_FORMS}")
    textual.find_calls(found)
    return found


def _with_known_role(item: Body) -> Body:
    """To take an unknown one for the user's would leave what the agent said unchecked."""
    if "role" not in item:
        return item
    name = str(item["role"]).strip().lower()
    if (role := _OTHER_NAMES.get(name, name)) not in _ROLES:
        raise Unreadable(f"has a message whose role is none of {', '.join(_ROLES)}; rename it")
    return item | {"role": role}


def _calls_shown(item: Body) -> int:
    """How many calls an item holds at least. Some forms show each call twice, so the two places are not added up."""
    if item.get("role") not in (None, "assistant"):
        return 0
    parts = dicts(item.get("parts")) + (dicts(item["content"]) if isinstance(item.get("content"), list) else [])
    return max(_calls_in(item), sum(min(_calls_in(part), 1) for part in parts))


def _calls_in(node: Body) -> int:
    if any(_A_CALL.fullmatch(str(node.get(name))) for name in ("type", "part_kind")):
        return 1
    held = [value for name, value in node.items() if value and _A_CALL.fullmatch(name)]
    return max((len(value) if isinstance(value, list) else 1 for value in held), default=0)
