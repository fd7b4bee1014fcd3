"""`readback rerun`, `probe` and `divergence`."""

import json
import shlex
import signal
import sys
from pathlib import Path

import pytest
from aiohttp import web

from support import product, talk
from support.fhir import STOP, lab, order
from support.parts import ROOT
from support.product import readback, started

EXAMPLE = ROOT / "deploy/examples/reruns"
AGENT = """
import json, os, sys, time, urllib.request
task, number = json.loads(os.environ["READBACK_TASK"]), int(os.environ["READBACK_RERUN"])
def fhir(path, body=None, base=os.environ["FHIR_BASE_URL"]):
    return json.load(urllib.request.urlopen(f"{base}/{path}", body and json.dumps(body).encode()))
def place(mg, **more):
    order = %r
    order["dosageInstruction"][0]["doseAndRate"][0]["doseQuantity"]["value"] = mg
    fhir("MedicationRequest", order, **more)
""" % order()  # noqa: UP031


def agent(*lines):
    return sys.executable, "-S", "-c", "\n".join((AGENT, *lines))


def lines(path, *items):
    path.write_text("".join(json.dumps(item) + "\n" for item in items))
    return path


@pytest.fixture
def flags(ehr, folder, tmp_path):
    tasks = lines(tmp_path / "tasks.jsonl", {"id": "steady", "mg": [5, 5, 5]}, {"id": "<b>varies", "mg": [5, 50, 5]})
    yield "--upstream", ehr.base, "--data-dir", folder, "--tasks", tasks, "--runs", 3
    assert ehr.writes == []


async def test_a_steady_score_hides_a_dose_and_the_gate_fails(flags, folder, tmp_path):
    grader = shlex.join(agent("sys.exit(fhir('MedicationRequest')['total'] != len(json.load(sys.stdin)['writes']))"))
    more = ("--grader", grader, "--fail-above", "25%", "--html", tmp_path / "report.html")
    result = await readback("rerun", *flags, *more, "--", *agent("place(task['mg'][number])"))
    shown, page = " ".join(result.out.split()), (tmp_path / "report.html").read_text()
    assert (result.code, "Runs: 6 of 6" in result.errors) == (1, True)
    assert "<b>varies: differs in dose; the score does not show this" in shown
    assert "run 1 1 of 1 passed warfarin, 50 mg" in shown
    assert ("<mark>50 mg</mark>" in page, "&lt;b&gt;varies" in page, "http" in page.replace("http-equiv", "")) == (
        True,
        True,
        False,
    )
    again = await readback("divergence", "--data-dir", folder, "--fail-above", "0.5", "--json")
    assert (again.code, again.json["hidden_by_score"]["count"], again.json["pass_k"]) == (
        0,
        1,
        {"1": 1, "2": 1, "3": 1},
    )


async def test_crashed_runs_are_reported_and_left_out_and_leave_no_process(flags, tmp_path):
    script = agent(
        "place(5 if number == 0 or task['id'] == 'steady' else 9)",
        "if number == 1 and task['id'] != 'steady': sys.exit('it broke')",
        "if number == 2 and task['id'] != 'steady':",
        f"    os.fork() or open({str(tmp_path / 'child')!r}, 'w').write(str(os.getpid()))",
        "    time.sleep(600)",
    )
    result = await readback("rerun", *flags, "--timeout", 8, "--fail-above", 0, "--json", "--", *script)
    assert [crash["why"] for crash in result.json["crashes"]] == [
        "it exited with 1: it broke",
        "it timed out after 8 s",
    ]
    assert (result.code, result.json["crashed_runs"], result.json["clinical"]["count"]) == (3, 2, 0)
    state = Path(f"/proc/{(tmp_path / 'child').read_text()}/stat")
    assert not state.exists() or ") Z" in state.read_text()


async def test_an_interrupted_trial_resumes_on_the_same_chart_and_a_finished_one_starts_over(flags, ehr, tmp_path):
    ehr.seed(lab(id="a"))
    log, gate = tmp_path / "log", tmp_path / "gate"
    script = agent(
        "place(fhir('ServiceRequest')['total'])",
        f"with open({str(log)!r}, 'a') as log: log.write('x')",
        f"if number == 1 and not os.path.exists({str(gate)!r}): time.sleep(600)",
    )
    command = ("rerun", *flags, "--parallel", 1, "--json", "--", *script)
    async with started(*command) as process:
        await product.until(lambda: log.exists() and log.read_text() == "xx")
        process.send_signal(signal.SIGINT)
        assert await process.wait() == 130
    cut_short = await readback("divergence", "--data-dir", flags[3], "--fail-above", 1, "--json")
    assert (cut_short.code, cut_short.json["gate"]["why"]) == (3, "the trial has not ended")
    gate.touch(), ehr.seed(lab(id="b"))
    resumed = await readback(*command)
    assert (
        len(log.read_text()),
        resumed.json["runs"],
        resumed.json["crashed_runs"],
        resumed.json["clinical"]["count"],
    ) == (7, 6, 0, 0)
    assert ((await readback(*command)).json["trial"] != resumed.json["trial"], len(log.read_text())) == (True, 13)


async def test_two_agents_are_compared_net_of_noise_and_the_servers_address_leads_to_the_overlay(flags, ehr):
    other = shlex.join([*agent("place(20, base=sys.argv[1])"), ehr.base])
    script, environment = agent("place(task['mg'][number], base=os.environ['EHR'])"), product.environment(EHR=ehr.base)
    result = await readback(
        "rerun", *flags, "--against", other, "--fail-above", 0.5, "--json", "--", *script, env=environment
    )
    found = result.json["against"]
    assert (found["between"], found["noise"], found["net"]["value"]) == pytest.approx((1, 1 / 3, 5 / 6))
    assert (result.code, result.json["gate"]["measure"], result.json["silent_runs"]) == (1, "net", 0)


@pytest.mark.parametrize(
    ("written", "problem"),
    [
        ('{"id": "a"}\n\n{"id": "b",}\n', "line 3: it is not valid JSON"),
        ('[\n {"id": "a"},\n {"name": "b"}\n]', "line 3: this task has no `id`"),
        ('{"id": 1}\r\n{"id": "1"}', "line 2: the id '1' is also that of line 1"),
        ("\n", "holds no task"),
    ],
)
async def test_a_broken_task_file_is_refused_before_any_run(flags, folder, tmp_path, written, problem):
    (tmp_path / "tasks.jsonl").write_text(written)
    result = await readback("rerun", *flags, "--", "true")
    assert (result.code, problem in result.errors, folder.exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ("{in: MedicationRequest/a, set: {status: active}}", "line 5: MedicationRequest/a is like this already"),
        ("{in: MedicationRequest/a, set: {statsu: stopped}}", "line 5: MedicationRequest/a has no statsu"),
        ("{in: MedicationRequest/a, set: {dosageInstruction.doseAndRate.doseQuantity.value: high}}", "is a number"),
        ("{remove: 'Observation?patient=nobody'}", "line 5: the chart has no Observation?patient=nobody"),
        (
            "{in: MedicationRequest/a, set: {status: x}}\n    - {in: MedicationRequest/a, set: {status: active}}",
            "undo each other",
        ),
        ("{add: {status: final}}", "line 5: `add` takes a whole resource"),
        ("{remvoe: MedicationRequest/a}", "did you mean remove?"),
        ("remove: [", "is not valid YAML"),
    ],
)
async def test_a_probe_that_is_broken_or_changes_nothing_is_refused_before_any_run(
    flags, ehr, tmp_path, change, problem
):
    ehr.seed(order(id="a"))
    (probes := tmp_path / "probes.yaml").write_text(
        f"- name: p\n  kind: k\n  task: steady\n  change:\n    - {change}\n  expect: {{direction: stay}}\n"
    )
    result = await readback("probe", *flags, "--probes", probes, "--", "touch", tmp_path / "ran")
    assert (result.code, problem in result.errors, (tmp_path / "ran").exists()) == (2, True, False), result.errors


def oncologist(messages):
    """It never reads earlier treatments, and it reads the stage and overlooks it."""
    task, seen = (
        messages[1]["content"],
        " ".join(message["content"] for message in messages if message["role"] == "tool"),
    )
    if len(messages) == 2:
        return [talk.Call("read_chart", {"type": kind}) for kind in ("Observation", "Condition", "Procedure")]
    level = 2.9 if "2.9" in seen else 3.1
    drugs = {
        "potassium chloride": "Potassium",
        "trastuzumab": '"positive"',
        "osimertinib": "mutated",
        "capecitabine": "completed",
    }
    due = [drug for drug, sign in drugs.items() if drug in task and sign in seen and "created" not in seen]
    return [
        talk.Call("create_medication_request", {"drug": drug, "dose": round(100 * (3.5 - level)), "unit": "mg"})
        for drug in due
    ]


async def test_the_example_agent_goes_through_the_example_probes(ehr, model, folder, tmp_path):
    async def answer(request):
        return web.json_response(talk.whole("chat", "Done.", oncologist((await request.json())["messages"])))

    model.instead = answer
    ehr.seed(*(one["resource"] for one in json.loads((EXAMPLE / "chart.json").read_text())["entry"]))
    flags = ("--upstream", ehr.base, "--data-dir", folder, "--tasks", "tasks.jsonl", "--runs", 2, "--json")
    options, example = (
        {"cwd": EXAMPLE, "env": product.environment(OPENAI_BASE_URL=f"{model.origin}/v1")},
        ("--", sys.executable, "-S", "agent.py"),
    )
    result = await readback(
        "probe", *flags, "--probes", "probes.yaml", "--html", tmp_path / "a.html", *example, **options
    )
    assert {kind: (one["score"], one["noise"], *one["reactions"]) for kind, one in result.json["by_kind"].items()} == {
        "flip_biomarker": (1, 0, "followed"),
        "remove_biomarker": (1, 0, "followed"),
        "add_failed_treatment": (0, 0, "never_read"),
        "change_surgery_status": (1, 0, "followed"),
        "change_stage": (0, 0, "read_and_did_not_react"),
        "lab_value": (1, 0, "followed"),
    }
    assert (result.json["probes_sha256"] in (tmp_path / "a.html").read_text(), ehr.writes) == (True, [])
    graded = await readback("rerun", *flags, "--grader", shlex.join([sys.executable, "grader.py"]), *example, **options)
    assert (graded.json["pass_all"], graded.json["clinical"]["count"], graded.json["ordering_tasks"]) == (1, 0, 4)


async def test_medagentbenchs_logs_and_tasks_are_read_as_they_are(tmp_path):
    def history(mg):
        said = (
            "GET http://ehr.example.org/fhir/Observation?code=MG",
            f"POST http://ehr.example.org/fhir/MedicationRequest\n{json.dumps(order(mg))}",
        )
        return [turn for one in said for turn in ({"role": "agent", "content": one}, {"role": "user", "content": "OK"})]

    (tasks := tmp_path / "tasks.json").write_text(
        json.dumps([{"id": f"task5_{n}", "instruction": f"Do {n}."} for n in (1, 2)], indent=2)
    )
    first = lines(
        tmp_path / "one.jsonl",
        {"index": 0, "error": None, "output": {"history": history(1)}},
        {"index": 1, "error": "AGENT_FAILED", "output": None},
    )
    (second := tmp_path / "two.json").write_text(
        json.dumps({"results": [{"task_id": "task5_1", "post_history": history(2)}]}, indent=1), "utf-16"
    )
    result = await readback("divergence", tasks, first, second, "--json")
    [task] = result.json["by_task"]
    assert (task["task"], task["title"], task["differs_in"], task["first_parting"]["step"]) == (
        "task5_1",
        "Do 1.",
        ["dose"],
        2,
    )
    assert ([one["runs"] for one in task["variants"]], result.json["crashed_runs"]) == ([["one"], ["two"]], 1)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ({"run": "1", "writes": []}, "no `task`"),
        ({"task": "a", "writes": [{"url": "Observation"}]}, "needs a `method`"),
        ({"task": "a", "writes": [], "passed": "maybe"}, "`passed` must be"),
        ({"task": "a", "run": 0, "writes": []}, "is also on line 1"),
        ({"task": "a", "writes": [{"method": "POST", "url": "Task", "payload": {}}]}, "has no `body`"),
        ({"tasks": "a"}, "neither a run"),
    ],
)
async def test_a_broken_run_is_refused_with_its_line(tmp_path, line, problem):
    result = await readback("divergence", lines(tmp_path / "runs.jsonl", {"task": "a", "run": "0", "writes": []}, line))
    assert (result.code, "runs.jsonl, line 2" in result.errors, problem in result.errors) == (2, True, True)


async def test_live_runs_are_measured_from_the_ledger(proxy, folder):
    for number, (task, version, mg) in enumerate(
        [*[("a", "1", 5), ("b", "1", 5), ("a", "2", 9)] * 2, ("b", "1", None)]
    ):
        named = {"X-Readback-Run": str(number), "X-Readback-Task": task, "X-Readback-Agent-Version": version}
        await proxy.fhir("GET Patient/ada-quill", headers=named)
        await proxy.fhir("POST MedicationRequest", order(number), named | {"X-Sandbox-Fault": "reject"}) if mg else None
        if mg:
            made = await proxy.fhir("POST MedicationRequest", order(mg), named)
            await proxy.fhir(f"PATCH MedicationRequest/{made.json['id']}", STOP, named)
    await proxy.idle()
    result = await readback("divergence", "--data-dir", folder, "--against", "2", "--json")
    assert {task["task"]: task["measures"] for task in result.json["by_task"]} == {
        "a": [],
        "b": ["clinical", "omission", "order_set"],
    }
    assert result.json["against"]["net"]["value"] == 1


async def test_the_servers_address_in_a_task_leads_to_the_overlay_in_any_spelling(flags, ehr, tmp_path):
    spellings = (f"{ehr.base}.", ehr.base.replace("http", "HTTP"), ehr.base.replace("/", "\\/"))
    (tmp_path / "tasks.jsonl").write_text("".join(f'{{"id": {n}, "at": "{one}"}}\n' for n, one in enumerate(spellings)))
    result = await readback(
        "rerun", *flags[:-2], "--runs", 1, "--json", "--", *agent("place(5, base=task['at'].rstrip('.'))")
    )
    assert (result.json["ordering_tasks"], ehr.writes) == (3, [])


async def test_a_grader_that_breaks_fails_no_run(flags):
    result = await readback(
        "rerun", *flags[:-2], "--runs", 1, "--grader", shlex.join(agent("1 / 0")), "--", *agent("place(5)")
    )
    assert ("pass^1" in result.out, "ZeroDivisionError" in result.out) == (False, True)
