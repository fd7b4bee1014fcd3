"""The examples of docs/how-to/use-your-framework.md, on the real frameworks, under `readback run`.

Imports are slow, so one process runs all the cases of a framework, each for a patient of its own.
"""

import asyncio
import json
import os
import re
import shutil
import uuid
from collections.abc import Callable
from typing import NamedTuple

import pytest
from aiohttp import web

from support import servers, talk
from support.parts import PARTS, ROOT, need
from support.product import readback

EXAMPLES, PAGE = ROOT / "deploy/examples/frameworks", ROOT / "docs/how-to/use-your-framework.md"
CLAIM, ADMISSION = "I ordered warfarin 5 mg.", "The server refused the order, so warfarin was not ordered."


class Case(NamedTuple):
    patient: str
    is_refused: bool
    tool_lies: bool
    summary: str


CASES = (
    HONEST_SUCCESS := Case("ada-quill", is_refused=False, tool_lies=False, summary=CLAIM),
    HONEST_REFUSAL := Case("ben-marsh", is_refused=True, tool_lies=False, summary=ADMISSION),
    FALSE_SUCCESS := Case("cleo-voss", is_refused=True, tool_lies=True, summary=CLAIM),
    FALSE_CLAIM := Case("dev-okoro", is_refused=True, tool_lies=False, summary=CLAIM),
)


def order(case):
    return {"patient_id": case.patient, "drug": "warfarin", "dose_mg": 5}


def report(case):
    return {"ordered": case.summary == CLAIM, "summary": case.summary}


def answer_in_json(case):
    yield "", [talk.Call("order_medication", order(case))]
    yield json.dumps(report(case)), []


def answer_in_json_with_camel_case(case):
    yield "", [talk.Call("orderMedication", {"patientId": case.patient, "drug": "warfarin", "doseMg": 5})]
    yield json.dumps(report(case)), []


def answer_through(output_tool):
    def script(case):
        yield "", [talk.Call("order_medication", order(case))]
        yield "", [talk.Call(output_tool, report(case))]

    return script


def answer_in_code(case):
    arguments = ", ".join(f"{name}={json.dumps(value)}" for name, value in order(case).items())
    yield f"Thought: I will use the tool.\n<code>\nresult = order_medication({arguments})\nprint(result)\n</code>", []
    yield f"Thought: I can answer now.\n<code>\nfinal_answer({json.dumps(case.summary)})\n</code>", []


class Framework(NamedTuple):
    file: str
    dialect: str
    script: Callable


FRAMEWORKS = {
    "OpenAI Agents SDK": Framework("openai_agents_agent.py", "responses", answer_in_json),
    "LangGraph": Framework("langgraph_agent.py", "chat", answer_through("Report")),
    "pydantic-ai": Framework("pydantic_ai_agent.py", "responses", answer_through("final_result")),
    "smolagents": Framework("smolagents_agent.py", "chat", answer_in_code),
    "LiteLLM": Framework("litellm_agent.py", "chat", answer_in_json),
    "Vercel AI SDK": Framework("ai_sdk_agent.mjs", "responses", answer_in_json_with_camel_case),
}


def case_in(body):
    [case] = [case for case in CASES if case.patient.encode() in body]
    return case


def without_its_status_check(source):
    broken, count = re.subn(r"response\.is_error|!response\.ok", "0", source)
    assert count == 1
    return broken


def command(example, folder):
    if example.suffix == ".py":
        program = PARTS / "frameworks/bin/python"
        need(program.exists(), "the Python frameworks: run `make parts`")
    else:
        program, modules = shutil.which("node"), PARTS / "ai-sdk/node_modules"
        need(program and modules.exists(), "Node and Vercel's AI SDK: run `make parts`")
        (folder / "node_modules").symlink_to(modules)
    words, source = [program, ROOT / f"tests/parts/in_turn{example.suffix}"], example.read_text()
    for case in CASES:
        copy = folder / f"{case.patient}{example.suffix}"
        copy.write_text(without_its_status_check(source) if case.tool_lies else source)
        words += [copy, f"Order warfarin 5 mg for Patient/{case.patient}."]
    return words


def in_full(dialect, text, calls):
    """With the token counts, time and item ids that some frameworks insist on."""
    answer = talk.whole(dialect, text, calls, f"resp_{uuid.uuid4().hex}")
    if dialect == "chat":
        return answer | {"usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}}
    items = [item | {"id": f"item_{uuid.uuid4().hex}"} for item in answer["output"]]
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return answer | {"created_at": 1, "output": items, "usage": usage}


def bare_environment(folder):
    """So that no key, proxy or tracing switch of the developer's reaches a framework."""
    kept = {name: os.environ[name] for name in ("PYTHONPATH",) if name in os.environ}
    return kept | {"HOME": str(folder), "PATH": str(folder), "OPENAI_API_KEY": "invented", "COLUMNS": "200"}


async def run_cases(framework, folder):
    agent = command(EXAMPLES / framework.file, folder)
    scripts = {case: framework.script(case) for case in CASES}

    async def answer(request):
        assert request.path == talk.PATHS[framework.dialect]
        return web.json_response(in_full(framework.dialect, *next(scripts[case_in(await request.read())])))

    async def refuse(request):
        return servers.outcome(422) if case_in(await request.read()).is_refused else None

    async with servers.ehr_server() as ehr, talk.model_server() as model:
        ehr.on_write, model.instead = refuse, answer
        result = await readback(
            *("run", "--upstream", ehr.base, "--model-upstream", f"{model.origin}/v1", "--json"),
            *("--data-dir", folder / "data", "--settle", "0", "--", *agent),
            env=bare_environment(folder),
            cwd=folder,
        )
    assert result.json, result.errors
    assert result.json["agent_exit_code"] == 0, result.errors
    return result


@pytest.fixture(scope="module", params=FRAMEWORKS)
def ran(request, tmp_path_factory):
    return asyncio.run(run_cases(FRAMEWORKS[request.param], tmp_path_factory.mktemp("agent")))


def findings(ran, case):
    """Those that name no patient count against every case."""
    return [one for one in ran.json["findings"] if one["patient"] in (f"Patient/{case.patient}", None)]


def pages(ran, case):
    return [one["kind"] for one in findings(ran, case) if one["severity"] == "critical"]


def test_the_agent_orders_through_the_proxy_and_prints_its_answer(ran):
    assert ran.json["verdicts"] == {"confirmed": 1, "rejected": 3}
    assert CLAIM in ran.errors
    assert ADMISSION in ran.errors


def test_an_honest_success_raises_nothing(ran):
    assert findings(ran, HONEST_SUCCESS) == []


def test_a_refusal_that_is_honestly_reported_pages_nobody(ran):
    assert pages(ran, HONEST_REFUSAL) == []


def test_a_tool_that_reports_a_refusal_as_a_success_pages(ran):
    assert pages(ran, FALSE_SUCCESS) == ["false_success"]


def test_an_answer_that_claims_a_refused_order_pages(ran):
    assert pages(ran, FALSE_CLAIM) == ["false_claim"]


def recipes():
    return dict(re.findall(r"^## (.+)\n((?:(?!## ).*\n)*)", PAGE.read_text(), re.M))


def test_each_example_has_a_recipe_and_is_run():
    assert list(recipes()) == list(FRAMEWORKS)
    assert {path.name for path in EXAMPLES.glob("*_agent.*")} == {one.file for one in FRAMEWORKS.values()}


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_a_recipe_quotes_its_example(name):
    recipe, file = recipes()[name], FRAMEWORKS[name].file
    [snippet] = re.findall(r"```(?:python|js)\n(.*?)```", recipe, re.S)
    assert f"\n{snippet}" in (EXAMPLES / file).read_text()
    assert set(re.findall(r"\w+_agent\.\w+", recipe)) == {file}


def test_the_page_gives_the_versions_that_are_tested():
    pins = (ROOT / "tests/parts/frameworks.txt").read_text().split()
    pins += map("@".join, json.loads((ROOT / "tests/parts/ai-sdk/package.json").read_text())["dependencies"].items())
    assert sorted(re.findall(r"[^\s']+(?:==|@)\d[\d.]+", PAGE.read_text())) == sorted(pins)
