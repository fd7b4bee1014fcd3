"""The parts of a message that are known. Any other may be a call, a result or a claim, so it is reported as unread."""

from collections.abc import Container, Iterable, Set
from typing import Any

from readback_rules.fhir.bodies import dicts

UNKNOWN_PART = "it has a part of a type that Readback does not know"
UNKNOWN_END = "it ended for a reason that Readback does not know"
NO_CALL = "it calls a tool in a form that Readback does not know"

_WORDS = ("text", "input_text", "output_text", "refusal")
_MEDIA = ("image", "image_url", "input_image", "audio_url", "input_audio", "video_url", "file", "input_file")
_SOURCES = ("document", "document_url", "search_result", "reference", "container_upload")
_THOUGHTS = ("thinking", "redacted_thinking", "reasoning", "reasoning_text", "compaction", "fallback")
_ABOUT_TOOLS = ("mcp_tool_listing", "tool_addition", "tool_removal", "server_tool_use")
# Tools that Anthropic runs itself, away from the record.
_SEARCHES = ("web_search", "web_fetch", "advisor", "tool_search")
_HOSTED = (*_SEARCHES, "code_execution", "bash_code_execution", "text_editor_code_execution")
_KNOWN = {*_WORDS, *_MEDIA, *_SOURCES, *_THOUGHTS, *_ABOUT_TOOLS, *(f"{tool}_tool_result" for tool in _HOSTED)}


def unknown_in(content: Any, read: Container[str] = ()) -> str:
    """Why a message's content is not all read, if it is not. `read` has the further types that the caller reads."""
    if not isinstance(content, list):
        return ""
    kinds = (str(part.get("type", "text")) for part in dicts(content))
    return "" if all(kind in _KNOWN or kind in read for kind in kinds) else UNKNOWN_PART


def unknown_among(parts: Iterable[dict[str, Any]], known: Set[str]) -> str:
    """The same for an API whose parts have no type, and are told apart by a field's name."""
    filled = ({name for name, value in part.items() if value is not None} for part in parts)
    return UNKNOWN_PART if any(names and names.isdisjoint(known) for names in filled) else ""
