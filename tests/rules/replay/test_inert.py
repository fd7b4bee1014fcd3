"""The list of what is inert in a request to a model, checked against the providers' own types."""

import pytest
from anthropic.types.beta.message_create_params import MessageCreateParamsStreaming as BetaMessages
from anthropic.types.message_create_params import MessageCreateParamsStreaming as Messages
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming as Chat
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming as Responses
from typing_extensions import Literal, get_args, get_origin, get_type_hints, is_typeddict  # noqa: UP035

from readback_rules.replay import inert

FORMS = [("chat", Chat), ("responses", Responses), ("anthropic", Messages), ("anthropic", BetaMessages)]
# With these the provider runs a tool, or keeps or loads something.
ACTING = set(
    """
    web_search_options conversation prompt background_options mcp mcp_approval_response mcp_list_tools mcp_call
    file_search web_search web_search_preview code_interpreter image_generation shell tool_search tool_search_output
    programmatic_tool_calling program configuration_update compaction container mcp_servers thread resumption fallbacks
    mcp_toolset server_tool_use mcp_tool_use tool_addition container_upload code_execution_20250825 web_fetch_20250910
    """.split()  # noqa: SIM905
)


def members(hint):
    if is_typeddict(hint) or get_origin(hint) in (None, Literal, dict):
        return [hint]
    return [member for part in get_args(hint) for member in members(part)]


def samples(kind, trail=(), above=()):
    """For each field and each type of object at any depth: the names on the way to it, and an object that has it."""
    hints = get_type_hints(kind)
    words = {name: word for name, hint in hints.items() for one in members(hint) for word in get_args(one)[:1]}
    least = {name: words[name] for name in ("type", "role") if isinstance(words.get(name), str)}
    least |= {"id": "msg_1"} if least.get("type") == "item_reference" else {}
    trail = (*trail, least["type"]) if "type" in least else trail
    yield trail, least
    for name in hints.keys() - least.keys():
        for member in members(hints[name]):
            if is_typeddict(member) and member not in above:
                inner = samples(member, (*trail, name), (*above, member))
                yield from ((path, least | {name: [sample]}) for path, sample in inner)
            elif get_origin(member) is Literal:
                yield (*trail, name), least | {name: get_args(member)[0]}
            elif member in (str, int, float, bool):
                yield (*trail, name), least | {name: member()}


def allowed(form, kind):
    return [(path, sample) for path, sample in samples(kind) if inert.is_inert(form, sample, {""})]


def with_a_new_field(node):
    """The same request with one unknown field, in each of its objects in turn."""
    yield node | {"new_field": "x"}
    for name, value in node.items():
        if isinstance(value, list):
            yield from (node | {name: [changed]} for changed in with_a_new_field(value[0]))


@pytest.mark.parametrize(("form", "kind"), FORMS)
def test_nothing_that_acts_is_allowed_at_any_depth(form, kind):
    acting = [
        (path, sample) for path, sample in samples(kind) if ACTING & set(path) and "context_management" not in path
    ]
    assert acting
    assert [path for path, sample in acting if inert.is_inert(form, sample, ())] == []


@pytest.mark.parametrize(("form", "kind"), FORMS)
def test_an_unknown_field_is_refused_at_any_depth(form, kind):
    own_data = {"action", "actions", "operation", "logprobs", "input_schema", "shell_call_output"}
    changed = [
        one for path, sample in allowed(form, kind) if not own_data & set(path) for one in with_a_new_field(sample)
    ]
    assert len(changed) > 200
    assert [one for one in changed if inert.is_inert(form, one, {""})] == []


@pytest.mark.parametrize(
    ("form", "kind", "ordinary", "but"),
    [
        ("chat", Chat, "", "web_search_options"),
        (
            "responses",
            Responses,
            "message function_call function_call_output reasoning function text tool_choice stream_options",
            "async program programmatic_tool_calling experimental input_audio input_video_reference file_path mcp "
            "container_file_citation configuration_update additional_tools tool_search_output shell file_search "
            "file_search_call mcp_call image_generation image_generation_call",
        ),
        ("anthropic", Messages, "text image document thinking tool_use custom tool_choice output_config", ""),
    ],
)
def test_every_field_of_ordinary_requests_is_allowed(form, kind, ordinary, but):
    rare = set(but.split()) | {"caller", "web_search_result_location", "web_fetch_tool_result"}
    wanted = {path for path, _ in samples(kind) if (not ordinary or set(ordinary.split()) & set(path))}
    assert {path for path in wanted if not rare & set(path)} - {path for path, _ in allowed(form, kind)} == set()


@pytest.mark.parametrize(
    "body",
    [
        {"tools": ["web_search"]},
        {"tools": [{"type": "function", "name": "a", "allowed_callers": ["direct", "programmatic"]}]},
        {"tools": [{"type": "namespace", "tools": [{"type": "namespace", "tools": [{"type": "mcp"}]}]}]},
        {"tool_choice": {"type": "allowed_tools", "tools": [{"type": "mcp"}]}},
        {"input": [{"id": "mcpr_1"}]},
        {"input": [{"type": "item_reference", "id": "mcpr_1"}]},
        {"input": [{"type": ["message"], "role": "user"}]},
        {"instructions": [{"type": "additional_tools"}]},
        {"background": True},
        {"tool_choice": "web_search"},
        {"model": "scripted:online"},
    ],
)
def test_what_the_types_do_not_show_is_refused(body):
    assert not inert.is_inert("responses", body, ())


@pytest.mark.parametrize(
    ("target", "headers", "is_plain"),
    [
        ("/openai/deployments/a/chat/completions?api-version=1", {"Api-Key": "k", "X-Stainless-Os": "Linux"}, True),
        ("/v1/projects/a/locations/b/publishers/anthropic/models/c:rawPredict", {}, True),
        ("/v1/messages?beta=true", {"anthropic-beta": "context-1m-2025-08-07, interleaved-thinking-2025-05-14"}, True),
        ("/v1/messages", {"anthropic-beta": "context-1m-2025-08-07,mcp-client-2025-11-20"}, False),
        ("/v1/agents/a/messages", {}, False),
        ("/v1/responses?agent=a", {}, False),
        ("/v1/responses", {"X-Gateway-Config": "a"}, False),
    ],
)
def test_a_route_a_query_and_a_header_must_be_known_too(target, headers, is_plain):
    assert inert.has_inert_envelope(target, headers.items()) == is_plain
