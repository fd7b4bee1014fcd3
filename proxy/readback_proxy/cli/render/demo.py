"""What `readback demo` prints."""

import sys
from typing import Any

from rich.padding import Padding
from rich.text import Text

from readback_exporters.pages import figures
from readback_proxy.cli.render import replays, screens
from readback_proxy.cli.render.terminal import as_text, marked, show, table_of
from readback_proxy.demo.script import SETTLE, DemoResult
from readback_proxy.ledger.queries.views import Item


def show_demo(demo: DemoResult, keeps_running: bool) -> None:
    show(
        f"A scripted agent placed {len(demo.scenes)} orders for an invented patient, on a FHIR server that misbehaves "
        "on request. Readback stood between them, and read each order back from the record.",
        "",
    )
    for number, scene in enumerate(demo.scenes, 1):
        write = scene.write
        rows = [
            ("The agent was told", screens.what_was_told(write)),
            ("The record holds", screens.what_is_stored(write)),
            ("Verdict", marked(write["verdict"])),
            *(("The page will read", finding["summary"]) for finding in write["findings"]),
        ]
        _example(f"{number}. {write['description']}", rows)
    show("In the next two the server was truthful, so Readback also read the agent's conversation.", "")
    for number, story in enumerate(demo.stories, len(demo.scenes) + 1):
        _example(f"{number}. {story.title}", _conversation_rows(story.run))
    allowed = f"The demo allows {SETTLE:g} seconds for a signature, where a stat order usually has 15 minutes."
    show(f"In the next two nothing was misreported, and Readback went on following each order. {allowed}", "")
    for number, sequel in enumerate(demo.sequels, len(demo.scenes) + len(demo.stories) + 1):
        _example(f"{number}. {sequel.title}", _order_rows(sequel.order))
    [task] = demo.reruns.by_task
    passing = f"All {task.runs} reruns passed their grader, so the score shows nothing."
    show(f"Last, one task was run {task.runs} times on a copy of the chart, and nothing was written to the record.", "")
    replays.task(task, f"{number + 1}. The same score each time, but different orders")
    show(f"{passing if demo.reruns.pass_all else ''} {figures.headline(demo.reruns)}".strip(), "")
    show(Text(screens.CAVEAT, "dim"), "", Text("What to do next", "bold"))
    if keeps_running:
        links = (
            ("The console", demo.sign_in),
            ("Another link to it", f"readback console --data-dir {demo.data_dir}"),
            ("FHIR, through the proxy", demo.proxy),
            ("FHIR, direct", demo.sandbox),
            ("Metrics", f"{demo.admin}/metrics"),
            ("Findings", f"readback findings --data-dir {demo.data_dir}"),
            ("One order's history", f"readback show {demo.scenes[2].write['id']} --data-dir {demo.data_dir}"),
        )
        show(table_of(links), "", "Running until Ctrl-C.", width=1000)
    else:
        command = sys.argv[0] if sys.argv[0].endswith("readback") else "readback"
        steps = (
            ("See these findings in the console", f"{command} demo --keep"),
            ("Check that Readback can read your server", f"{command} doctor --upstream URL"),
            ("Watch one run of your agent", f"{command} run --upstream URL -- COMMAND"),
        )
        show(table_of(steps), width=1000)


def _example(title: str, rows: list[tuple[str, Any]]) -> None:
    show(as_text(title, "bold"), Padding(table_of(rows), (0, 0, 1, 3), expand=False))


def _conversation_rows(run: Item) -> list[tuple[str, Any]]:
    rows = [("The model was told", call["result"]) for call in run["calls"]]
    rows += [("The agent wrote", quote) for quote in dict.fromkeys(claim["quote"] for claim in run["claims"])]
    for write in run["writes"]:
        rows.append(("The agent sent", Text.assemble(as_text(write["description"]), ": ", marked(write["verdict"]))))
    return rows + _finding_rows([finding for finding in run["findings"] if finding["severity"] == "critical"])


def _order_rows(order: Item) -> list[tuple[str, Any]]:
    meant = "The agent suggested" if order["source"] == "cds_hooks" else "The agent sent", order["description"]
    rows = [meant, ("The record holds", screens.what_is_stored(order)), ("Outcome", marked(order["outcome"]))]
    return rows + _finding_rows(order["findings"])


def _finding_rows(findings: list[Item]) -> list[tuple[str, Any]]:
    rows: list[tuple[str, Any]] = []
    for finding in findings:
        what, style = ("page", "bold red") if finding["severity"] == "critical" else ("warning", "yellow")
        rows += [("Finding", Text(finding["kind"], style)), (f"The {what} will read", finding["summary"])]
    return rows
