"""Which API a request to a model speaks, and what it asks."""

import re
from typing import Any
from urllib.parse import unquote

from readback_rules.conversation import limits, textual
from readback_rules.conversation.messages import Question
from readback_rules.conversation.providers import (
    anthropic,
    bedrock_converse,
    bedrock_invoke,
    gemini,
    ollama,
    openai_chat,
    openai_responses,
)
from readback_rules.conversation.providers.dialect import Dialect
from readback_rules.fhir.bodies import dicts

CHAT, RESPONSES, ANTHROPIC = openai_chat.DIALECT, openai_responses.DIALECT, anthropic.DIALECT
# A transcript is offered to each in turn, so those with the plainest marks come first.
DIALECTS = (
    gemini.DIALECT,
    RESPONSES,
    ANTHROPIC,
    bedrock_converse.DIALECT,
    bedrock_invoke.DIALECT,
    ollama.DIALECT,
    CHAT,
)

_PATHS = [(re.compile(f"(?:{dialect.path})$"), dialect) for dialect in DIALECTS]
_MODEL = re.compile(r"/models/([^/]+):\w+$|/model/(.+)/[\w-]+$")


def of_path(path: str) -> Dialect | None:
    """Under any base."""
    path = unquote(path).rstrip("/")
    return None if "/threads/" in path else next((dialect for end, dialect in _PATHS if end.search(path)), None)


def model_in(path: str) -> str:
    """Google and Amazon name the model in the path. Amazon's name may be an ARN."""
    found = _MODEL.search(unquote(path).rstrip("/"))
    return found[1] or found[2] if found else ""


def question(dialect: Dialect, body: Any) -> Question | None:
    """Raises `TooLarge`."""
    if isinstance(body, dict):
        limits.check_messages(dicts(body.get("messages") or body.get("input") or body.get("contents")))
    if found := question_of_any_size(dialect, body):
        limits.check_calls(found.messages)
    return found


def question_of_any_size(dialect: Dialect, body: Any) -> Question | None:
    if not isinstance(body, dict) or not ((found := dialect.question(body)).messages or found.follows):
        return None
    textual.find_calls(found.messages)
    return found
