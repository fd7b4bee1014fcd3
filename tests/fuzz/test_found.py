"""What fuzzing has found."""

import json

import pytest

from readback_rules.changes import patches
from readback_rules.changes.compare import compare
from readback_rules.changes.fhirpath_patch import Inapplicable
from readback_rules.conversation import notes, textual
from readback_rules.conversation.messages import Message, parsed
from readback_rules.conversation.providers import registry
from readback_rules.conversation.providers.listener import Listener
from readback_rules.fhir import addresses, xml
from readback_rules.fhir.bodies import Unreadable
from readback_rules.fhir.references import References
from support import talk
from support.fhir import numbered, order, path_patch

HUGE_REFERENCE = f"<div>&#{'9' * 5000};</div>"


@pytest.mark.parametrize("dialect", [registry.ANTHROPIC, registry.RESPONSES], ids=lambda dialect: dialect.name)
def test_an_event_that_is_a_list_is_passed_over(dialect):
    lists = (b"data: [%b]\n\n" % json.dumps(event).encode() for event in talk.events(dialect.name, "Other.", []))
    answer = Listener(dialect, "text/event-stream").feed(b"".join(lists) + talk.streamed(dialect.name, "Done.", []))
    assert answer.message.text == "Done."


def test_half_a_surrogate_pair_is_mended():
    given, wanted = r'{"note": "\ud83d\ude00 \ud83d \\ud83d"}', {"note": "😀 \ufffd \\ud83d"}
    textual.find_calls(messages := [Message("assistant", f"Action: order_drug\nAction Input: {given}")])
    assert messages[0].calls[0].arguments == parsed(given) == wanted
    textual.find_calls(messages := [Message("assistant", "Action: a\nAction Input: \\ud8€0")])
    assert messages[0].calls[0].arguments == "\\ud8€0"


async def test_a_transcript_with_half_a_surrogate_pair_is_read(proxy):
    assert (await proxy.submit(talk.transcript((talk.create(order()), "Created. \ud83d")))).status == 202
    assert await proxy.alarms() == ["critical false_success"]


def test_a_character_reference_of_thousands_of_digits_is_text():
    assert HUGE_REFERENCE in notes.in_resource(
        {"resourceType": "Composition", "section": [{"text": {"div": HUGE_REFERENCE}}]}
    )
    assert compare({"note": {"div": HUGE_REFERENCE}}, {"note": {"div": "<div>9</div>"}}, References())


def test_a_patch_with_a_huge_index_is_inapplicable():
    step = "insert", "identifier", {"index": {"valueInteger": 10**30}, "value": {"valueIdentifier": {"value": "2"}}}
    with pytest.raises(Inapplicable, match="index"):
        patches.apply(path_patch(step), order(**numbered()), {})


def test_a_relative_address_may_begin_with_a_dot():
    assert addresses.segments("./MedicationRequest/1") == ["MedicationRequest", "1"]


def test_nothing_is_no_xml():
    with pytest.raises(Unreadable, match="well-formed"):
        xml.read(b"")
