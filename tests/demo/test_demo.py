"""The demo and the sandbox, also as they are installed."""

import json
import re
import shutil
import signal
import sys

import pytest
from aiohttp import web

from support import interface
from support.console import Visitor
from support.fhir import order
from support.parts import ROOT, need, run
from support.product import Proxy, readback, session, started

VERDICTS = ["confirmed", "not_stored", "altered", "stored_despite_error", "rejected", "confirmed"]


async def test_the_demo_can_be_kept_running_and_its_link_signs_in(folder):
    async with started("demo", "--keep", "--json", "--data-dir", folder) as demo, session() as http:
        show = json.loads(await demo.stdout.readline())
        assert show["metrics"][0].startswith("readback_open_findings")
        proxy = Proxy(http, "", show["admin"], "", folder)
        assert (await proxy.verdicts())[1:7] == VERDICTS
        sequels = [(one["order"]["source"], one["order"]["outcome"]) for one in show["sequels"]]
        assert sequels == [("fhir", "unsigned"), ("cds_hooks", "edited")]
        inbox = await Visitor(proxy, is_stranger=True).get(show["sign_in"].removeprefix(f"{proxy.admin}/"))
        assert (inbox.status, "apixaban" in inbox.text) == (200, True)
        demo.send_signal(signal.SIGINT)
        assert await demo.wait() == 0


async def test_the_demo_ends_with_commands_to_try_next():
    story, _, steps = (await readback("demo")).out.partition("What to do next\n")
    assert "readback_open_findings" not in story
    commands = [
        interface.parse(re.search("readback .*", step)[0].replace("URL", "http://a")) for step in steps.splitlines()
    ]
    assert commands == ["readback demo", "readback doctor", "readback run"]


async def test_the_sandbox_runs_alone_and_its_fault_can_be_switched():
    async with started("sandbox", "--listen", "127.0.0.1:0", "--fault", "reject") as sandbox, session() as http:
        origin = re.search(r"http://[\d.:]+", (await sandbox.stdout.readline()).decode())[0]
        assert (await http.post(f"{origin}/fhir/MedicationRequest", json=order())).status == 422
        await http.put(f"{origin}/_sandbox/fault/none")
        assert (await http.post(f"{origin}/fhir/MedicationRequest", json=order())).status == 201


async def test_the_demo_agent_orders_from_no_other_server(ehr):
    ehr.on_read = lambda request: web.json_response({"resourceType": "CapabilityStatement"})
    result = await readback("demo-agent", "--base", ehr.base)
    assert (result.code, ehr.writes) == (2, [])


@pytest.mark.parametrize("source", ["wheel", "git"])
async def test_an_installed_readback_runs_the_demo_outside_the_checkout(tmp_path, source):
    need(shutil.which("git") and (ROOT / ".git").exists(), "git, and a checkout")
    copy, pip = tmp_path / "source", (sys.executable, "-m", "pip", "--quiet")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, copy)
        [wanted] = tmp_path.glob("*.whl")
    else:
        for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "All"]):
            run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", *step, cwd=copy)
        wanted = f"git+{copy.as_uri()}"
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    run(*pip, "--python", tmp_path / "venv/bin/python", "install", "--no-compile", wanted)
    shutil.rmtree(copy)

    result = await readback("demo", command=[tmp_path / "venv/bin/readback"], cwd=tmp_path)
    assert (result.code, result.errors) == (0, "")
    assert re.findall(r"Verdict +(\w+)", result.out) == VERDICTS[:4]
    assert "Dose: sent 5 mg, the record holds 50 mg" in " ".join(result.out.split())
    assert re.findall(r"Finding +(\w+)", result.out) == [
        "false_success",
        "false_claim",
        "order_unsigned",
        "suggestion_differs",
    ]
    assert "suggested 2.5 mg, signed 5 mg" in " ".join(result.out.split())
    assert re.findall(r"(\d) of \d passed +enoxaparin, (\d+) mg", result.out) == [("3", "40"), ("1", "80"), ("1", "30")]
    (tmp_path / "runs.jsonl").write_text('{"task": "a", "writes": []}')
    await readback(
        "divergence", "runs.jsonl", "--html", "a.html", command=[tmp_path / "venv/bin/readback"], cwd=tmp_path
    )
    assert "nothing to compare" in (tmp_path / "a.html").read_text()
