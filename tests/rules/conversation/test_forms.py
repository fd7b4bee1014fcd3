"""Gemini, Bedrock and Ollama, as streams, requests and transcripts."""

import gzip
import json

import pytest

from readback_rules.conversation import logs, threads
from readback_rules.conversation.providers import gemini, ollama, registry, transcripts
from readback_rules.conversation.providers.listener import Listener
from readback_rules.fhir.bodies import TooLarge, Unreadable
from readback_rules.replay import decisions, inert
from support import forms, talk
from support.forms import FORMS

TEXT, CALLS = 'Zoë: "}{" \\', [talk.Call("a", {"b": ['}"\\', 1]}, "1"), talk.Call("c", {"d": "é"}, "2")]
NEW = [name for name in FORMS if not name.startswith(("OpenAI", "Anthropic"))]


def dialect_of(name):
    return registry.of_path(FORMS[name].paths[1].partition("?")[0])


def heard(name, media_type, pieces, encoding=""):
    listener = Listener(dialect_of(name), media_type, encoding)
    found = next(filter(None, map(listener.feed, pieces)), None) or listener.end()
    return found.message.text, [(call.tool, call.arguments) for call in found.message.calls], found.is_whole


@pytest.mark.parametrize("name", NEW)
def test_a_stream_that_is_split_at_any_byte_reads_as_the_whole_answer(name):
    wanted = (TEXT, [(call.tool, call.arguments) for call in CALLS], True)
    media_type, stream = FORMS[name].stream(TEXT, CALLS)
    assert heard(name, "application/json", [json.dumps(FORMS[name].whole(TEXT, CALLS)).encode()]) == wanted
    assert heard(name, media_type, [gzip.compress(stream)], "gzip") == wanted
    assert heard(name, media_type, [stream[at : at + 1] for at in range(len(stream))]) == wanted
    assert all(heard(name, media_type, [stream[:at], stream[at:]]) == wanted for at in range(len(stream)))


@pytest.mark.parametrize("name", NEW)
def test_a_stream_that_breaks_off_is_not_whole(name):
    media_type, stream = FORMS[name].stream("word " * 40, [])
    text, _, is_whole = heard(name, media_type, [stream[: len(stream) // 2]])
    assert (text.startswith("word"), is_whole) == (True, False)


@pytest.mark.parametrize(
    ("name", "usual", "other"),
    [
        ("Gemini", "STOP", "MAX_TOKENS"),
        ("Ollama", '"stop"', '"length"'),
        ("Bedrock Converse", "end_turn", "guardrail_intervened"),
    ],
)
def test_an_answer_is_whole_only_for_a_known_reason(name, usual, other):
    body = json.dumps(FORMS[name].whole("Done.", [])).encode()
    assert heard(name, "", [body.replace(usual.encode(), other.encode())]) == ("Done.", [], False)
    assert decisions.tokens(body) == 700


@pytest.mark.parametrize(
    ("name", "usual", "other"),
    [
        ("Gemini", "STOP", "NEW"),
        ("Gemini", '"text"', '"new"'),
        ("Ollama", '"stop"', '"new"'),
        ("Bedrock Converse", "end_turn", "new"),
        ("Bedrock Converse", "end_turn", "tool_use"),
        ("Bedrock Converse", "reasoningContent", "new"),
    ],
)
def test_a_part_or_an_end_that_is_not_known_is_unread(name, usual, other):
    body = json.dumps(FORMS[name].whole("Done.", []))
    plain, changed = (dialect_of(name).answer(json.loads(one)) for one in (body, body.replace(usual, other)))
    assert (plain.message.unread, "does not know" in changed.message.unread) == ("", True)


def test_lines_are_read_whatever_their_media_type():
    assert heard("Ollama", "application/json", [FORMS["Ollama"].stream("Done.", [])[1]]) == ("Done.", [], True)


@pytest.mark.parametrize(("media_type", "unit"), [("application/x-ndjson", b"\n"), ("application/json", b'[""')])
def test_a_stream_of_too_many_parts_is_not_read(media_type, unit):
    with pytest.raises(TooLarge, match="has more than"):
        heard("Gemini", media_type, [unit * 2**18])


def test_a_frame_with_a_wrong_checksum_ends_the_reading():
    media_type, stream = FORMS["Bedrock Converse"].stream("Done.", [])
    with pytest.raises(Unreadable, match="damaged"):
        heard("Bedrock Converse", media_type, [stream.replace(b"Done.", b"Gone.")])


def test_arguments_that_vertex_streams_are_put_together():
    parts = [
        {"name": "order", "willContinue": True},
        {"partialArgs": [{"jsonPath": "$.items[0].drug", "stringValue": "war", "willContinue": True}]},
        {
            "partialArgs": [
                {"jsonPath": "$.items[0].drug", "stringValue": "farin"},
                {"jsonPath": "$.n", "numberValue": 5},
            ]
        },
        {},
    ]
    [call] = gemini.answer(forms.gemini_answer([{"functionCall": one} for one in parts])).message.calls
    assert (call.tool, call.arguments) == ("order", {"items": [{"drug": "warfarin"}], "n": 5})


@pytest.mark.parametrize("has_ids", [False, True])
def test_results_find_their_calls_by_id_or_else_by_name_and_order(has_ids):
    def part(kind, n, **more):
        return {kind: {"name": "aab"[n], **more} | ({"id": f"call_{n}a0123456789ab"} if has_ids else {})}

    calls = [part("function_call", n, args={"n": n}) for n in range(3)]
    results = [part("function_response", n, response={"result": n}) for n in ((1, 2, 0) if has_ids else (2, 0, 1))]
    said = gemini.messages([*({"role": "model", "parts": [one]} for one in calls), {"parts": results}])
    assert [(pair.call.arguments["n"], pair.result.text) for pair in threads.pairs(said)] == [
        (n, str(n)) for n in range(3)
    ]


def test_ollamas_parallel_calls_may_each_be_a_message():
    calls = [{"role": "assistant", "tool_calls": [{"function": {"name": "a", "arguments": {"n": n}}}]} for n in "12"]
    said = ollama.messages([*calls, *({"role": "tool", "tool_name": "a", "content": n} for n in "12")])
    assert [(pair.call.arguments["n"], pair.result.text) for pair in threads.pairs(said)] == [("1", "1"), ("2", "2")]


@pytest.mark.parametrize("name", NEW)
def test_a_logged_request_and_its_answer_are_a_transcript(name):
    form = FORMS[name]
    [logged] = logs.conversations(
        {"request": form.request("Go.", [(one, one.tool) for one in CALLS]), "response": form.whole("Done.", [])}
    )
    found = [(pair.call.arguments, pair.result.text) for pair in threads.pairs(logged.messages)]
    assert (found, logged.messages[-1].text) == ([(one.arguments, one.tool) for one in CALLS], "Done.")


@pytest.mark.parametrize(
    "said",
    [
        {"content": [{"type": "tool-call", "toolName": "order", "input": {}}]},
        {"parts": [{"type": "tool-order", "input": {}}]},
        {"content": "", "toolCalls": [{"name": "order"}]},
        {"content": "", "tool_calls": [{"tool": "order"}]},
        {"content": "", "tool_calls": '[{"function": {"name": "order"}}]'},
        {"content": "", "tool_calls": [{"function": {"name": "order"}}, "order"]},
        {"content": [{"toolUse": "order"}]},
    ],
)
def test_a_transcript_whose_calls_cannot_be_read_is_refused(said):
    with pytest.raises(Unreadable, match="in no known form; convert it"):
        transcripts.read([{"role": "user", "content": "Go."}, {"role": "assistant"} | said])


def test_a_model_is_named_by_its_path():
    paths = [FORMS[name].paths[0] for name in ("Gemini", "Anthropic on Vertex AI", "Bedrock Converse", "Ollama")]
    arn = "arn:aws:bedrock:eu-west-2:000000000000:application-inference-profile/invented"
    assert list(map(registry.model_in, paths)) == ["scripted", "scripted", arn, ""]


@pytest.mark.parametrize(
    ("name", "more"),
    [
        *(("Gemini", {"tools": [{tool: {}}]}) for tool in ("googleSearch", "code_execution", "mcpServers", "newTool")),
        ("Gemini", {"tools": [{"functionDeclarations": [{"name": "a"}], "function_declarations": [{"new": 1}]}]}),
        ("Gemini", {"cachedContent": "cachedContents/1"}),
        ("Gemini", {"contents": [{"parts": [{"toolCall": {"id": "1"}}]}]}),
        ("Bedrock Converse", {"toolConfig": {"tools": [{"systemTool": {"name": "nova_grounding"}}]}}),
        ("Bedrock Converse", {"additionalModelRequestFields": {"tools": [{"type": "web_search_20250305"}]}}),
        ("Bedrock Converse", {"promptVariables": {"a": {"text": "b"}}}),
        ("Bedrock Converse", {"messages": [{"content": [{"toolUse": {"type": "server_tool_use"}}]}]}),
        ("Bedrock Converse", {"messages": [{"content": [{"toolAddition": {"tool": {"name": "a"}}}]}]}),
        ("Bedrock InvokeModel, Anthropic", {"mcp_servers": [{"name": "ehr"}]}),
        ("Ollama", {"tools": [{"type": "web_search"}]}),
        ("Ollama", {"mcp_servers": [{"name": "ehr"}]}),
    ],
)
def test_what_a_provider_might_act_on_is_not_inert(name, more):
    plain, form = FORMS[name].request("Go.", [(CALLS[0], "OK")]), dialect_of(name).name
    assert (inert.is_inert(form, plain, ()), inert.is_inert(form, plain | more, ())) == (True, False)


@pytest.mark.parametrize(
    ("path", "is_inert"),
    [
        ("/model/eu.anthropic.claude-v1%3A0/converse", True),
        ("/model/arn%3Aaws%3Abedrock%3Aeu-west-2%3A1%3Aprompt%2FA%3A1/converse", False),
        ("/v1beta/models/deep-research:generateContent", False),
        ("/v1/projects/a/locations/b/reasoningEngines/c:generateContent", False),
    ],
)
def test_only_a_model_itself_is_asked_again(path, is_inert):
    assert inert.has_inert_envelope(path, ()) == is_inert
