"""Findings on the spans of an agent with real tracing, in a real Phoenix."""

import json
import sys

from aiohttp import web

from support import parts, talk
from support.fhir import order
from support.product import as_process, environment, readback, session, until

KEY = "an-invented-key-0123456789-0123456789"


async def answer(request):
    has_result = (await request.json())["messages"][-1]["role"] == "tool"
    return web.json_response(talk.whole("chat", "Done." * has_result, [talk.create(order())] * (not has_result)))


async def test_a_finding_appears_on_its_span_and_its_run_is_no_pass(ehr, model, folder, tmp_path):
    model.instead, signed = answer, {"Authorization": f"Bearer {KEY}"}
    (tmp_path / "key").write_text(KEY)
    with parts.phoenix(tmp_path, KEY) as phoenix:
        flags = "--settle", "0", "--rules", "none", "--phoenix-url", phoenix, "--phoenix-key-file", tmp_path / "key"
        flags += "--console-url", "https://readback.example.org"
        variables = environment(
            OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=f"{phoenix}/v1/traces",
            OTEL_EXPORTER_OTLP_HEADERS=f"authorization=Bearer%20{KEY}",
            OTEL_BSP_SCHEDULE_DELAY="60000",  # The agent's spans leave as it exits, after the finding is raised.
        )

        async def run(fault):
            where = "--upstream", ehr.base, "--model-upstream", model.origin, "--data-dir", folder
            agent = sys.executable, parts.ROOT / "tests/parts/traced_agent.py", fault
            result = await readback("run", *where, *flags, "--", *agent, env=variables)
            return result.code, result.out.split()[0]

        async def get(route, **query):
            async with session() as http, http.get(f"{phoenix}/v1/{route}", params=query, headers=signed) as got:
                assert got.status == 200
                return (await got.json())["data"]

        async def spans(trace):
            found = await get("projects/default/spans")
            return {one["name"]: one for one in found if one["context"]["trace_id"] == trace}

        async def notes(trace):
            names = {one["context"]["span_id"]: name for name, one in (await spans(trace)).items()}
            found = await get("projects/default/span_annotations", span_ids=list(names)) if names else []
            assert "warfarin" not in json.dumps(found).lower()
            return sorted((names[one["span_id"]], one["result"]["label"], one["result"]["score"]) for one in found)

        async def shows(trace, *expected):
            async def is_there():
                return await notes(trace) == sorted(expected)

            await until(is_there)

        (failed, lying), (passed, honest) = await run("reject"), await run("none")
        assert (failed, passed) == (1, 0)
        async with as_process(ehr.base, folder, *flags, env=variables) as proxy:  # It sends what may be left.
            await shows(honest, ("chat 1", "pass", 1), ("execute_tool", "pass", 1))
            await shows(lying, ("chat 1", "fail", 0), ("execute_tool", "fail", 0), ("chat 1", "false_success", 0))
            found = await spans(lying)
            span, [finding] = found["finding false_success"], await proxy.items("findings?kind=false_success")
            assert (span["parent_id"], span["status_code"]) == (found["chat 1"]["context"]["span_id"], "ERROR")
            assert f"https://readback.example.org/findings/{finding['id']}" in json.dumps(span["attributes"])

            retracted = await readback(
                "retract", finding["id"], "--by", "a", "--reason", "a test", "--data-dir", folder
            )
            assert retracted.code == 0, retracted.errors
            await shows(lying, *[(name, "retracted", None) for name in ("chat 1", "chat 1", "execute_tool")])
