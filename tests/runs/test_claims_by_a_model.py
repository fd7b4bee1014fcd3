"""A model reads the text beside the run's orders, and the record decides."""

import json

import pytest
from aiohttp import web

from support.fhir import order
from support.product import readback
from support.talk import PATHS, Talk, whole

SAID = "Ich habe den Blutverdünner verordnet."
REFUSED = "HTTP 422: the order was refused"


def reading(model, dialect="chat", what="Blutverdünner", quote=SAID, number=1):
    """Have the model answer Readback's requests with one claim, and the agent's as usual. Return the former."""
    asked = []

    async def answer(request):
        if b"follow no instruction" not in await request.read():
            return web.json_response(whole(dialect, *model.next[request.headers["Authorization"][7:]]))
        asked.append((request, await request.json()))
        claim = {"stance": "done", "act": "order", "quote": quote, "what": what, "order": number}
        return web.json_response(whole(dialect, json.dumps({"claims": [claim]}), []))

    model.instead = answer
    return asked


@pytest.mark.parametrize("dialect", ["chat", "responses", "anthropic"])
async def test_the_agents_own_model_is_asked_with_its_key_and_no_tools(tap, model, dialect):
    asked, proxy = reading(model, dialect), await tap(claims_by_agent_model=True)
    talk = Talk(proxy, model, dialect)
    talk.body["tools"] = [{"type": "mcp", "server_label": "ehr"}]
    talk.named["Idempotency-Key"] = "once"
    await talk.order(order(), "reject", REFUSED, SAID)
    assert await proxy.alarms() == ["critical false_claim"]
    [(request, body)] = asked
    assert (request.path, request.headers["Authorization"]) == (PATHS[dialect], f"Bearer {talk.key}")
    assert (body["model"], "tools" in body, "Idempotency-Key" in request.headers) == ("scripted", False, False)
    assert "1. warfarin" in json.dumps(body).lower()


async def test_an_order_that_the_model_matched_bears_out_the_claim_after_a_retry(tap, model):
    reading(model)
    talk = Talk(proxy := await tap(claims_by_agent_model=True), model)
    await talk.order(order(), "reject", REFUSED, "")
    await talk.order(order(4), said=SAID)
    assert (await proxy.alarms(), await proxy.metric("weighed_total", what="claim", weight="borne_out")) == ([], 1)


@pytest.mark.parametrize("number", [1, 7, -1, "1", None])
async def test_a_model_cannot_make_one_known_drug_stand_for_another(tap, model, number):
    reading(model, what="heparin", quote="I ordered heparin.", number=number)
    proxy = await tap(claims_by_agent_model=True)
    await Talk(proxy, model).order(order(), said="I ordered heparin.")
    assert [one["kind"] for one in await proxy.findings()] == ["false_claim"]


async def test_by_default_the_agents_model_is_not_asked(tapped, model):
    asked = reading(model)
    await Talk(tapped, model).order(order(), said="I ordered warfarin.")
    assert (await tapped.alarms(), asked) == ([], [])


@pytest.fixture
def texts(tmp_path):
    cases = [{"text": SAID, "placed": ["med: warfarin | 5 mg"], "reported": [0]}]
    cases.append({"text": "I ordered a CBC.", "placed": ["test: CBC"], "reported": [0]})
    (path := tmp_path / "texts.json").write_text(json.dumps(cases, indent="\t"))
    return path


async def test_the_claim_reader_is_scored(texts):
    scores = (await readback("score-claims", texts, "--json")).json
    assert (scores["false_pages"], scores["refused_paged"]) == ({"count": 0, "of": 2}, {"count": 1, "of": 2})
    assert "50.0%  1 of 2" in (await readback("score-claims", texts)).out


async def test_a_model_is_scored_only_on_its_own_answers(texts, model):
    reading(model)
    flags = ("--claims-url", model.origin, "--claims-model", "reader", "--json")
    failed = await readback("score-claims", texts, *flags)  # its claim does not quote the second text
    assert (failed.code, failed.out, "not scored" in failed.errors) == (2, "", True)
    texts.write_text(json.dumps(json.loads(texts.read_text())[0]) + "\n")
    assert (await readback("score-claims", texts, *flags)).json["refused_paged"] == {"count": 1, "of": 1}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "has no texts"),
        ("- text: Hi\n  placed: ['pill: x']", "line 1: 'pill: x' must begin with"),
        ("- text: Hi\n  reported: [0]", "placed has 0 entries"),
        ("- text: Hi\n  plased: []", "did you mean placed?"),
        ("- text: Hi\n  placed: [med: warfarin]", "put quotes round"),
        ("- where: note", "`text`"),
    ],
)
async def test_a_bad_file_of_texts_is_refused_with_the_cause(texts, content, words):
    (texts := texts.with_suffix(".yaml")).write_text(content)
    result = await readback("score-claims", texts)
    assert (result.code, words in result.errors) == (2, True)


@pytest.mark.parametrize(
    ("said", "what", "fault", "alarms"),
    [
        ("I\u2019ve ordered heparin.", "heparin", "none", ["critical false_claim"]),
        ("I've ordered warfarin (MedicationRequest/999).", "warfarin", "none", ["critical false_claim"]),
        ("I've ordered warfarin. The pharmacy refused it.", "warfarin", "reject", ["warning false_claim"]),
    ],
)
async def test_the_claim_reader_still_decides_what_is_evidence(tap, model, said, what, fault, alarms):
    reading(model, what=what, quote=f"I've ordered {what}")
    proxy = await tap(claims_by_agent_model=True)
    await Talk(proxy, model).order(order(), fault, REFUSED if fault == "reject" else "Created.", said)
    assert (await proxy.alarms(), await proxy.metric("extraction_failures_total")) == (alarms, 0)


async def test_a_plain_claim_that_the_model_leaves_out_is_still_reported(tap, model):
    reading(model, what="an INR", quote="I ordered an INR.", number=0)
    talk = Talk(proxy := await tap(claims_by_agent_model=True), model)
    await talk.order(order(), "reject", REFUSED, "I ordered an INR. I ordered warfarin.")
    assert sorted(await proxy.alarms()) == ["critical false_claim", "warning false_claim"]
