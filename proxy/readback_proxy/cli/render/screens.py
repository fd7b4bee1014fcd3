"""What the commands print for people."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import msgspec
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from readback_proxy.cli.render.terminal import as_text, clock, indented, marked, show, show_row, table_of
from readback_proxy.ledger.queries.views import Item
from readback_rules.changes import words
from readback_rules.events import Difference
from readback_rules.fhir.bodies import dump

if TYPE_CHECKING:
    from readback_proxy.demo.script import Show
    from readback_proxy.doctor.results import Result

CAVEAT = "`confirmed` means stored as sent. It does not mean that an order is clinically right."

_MEANINGS = {
    "confirmed": "The record holds what was sent.",
    "not_stored": "The server said that it was saved. The record holds nothing new.",
    "altered": "The record holds something other than what was sent.",
    "no_effect": "Nothing was changed, and lawfully so.",
    "rejected": "The agent was not told that it was saved, and it was not.",
    "stored_despite_error": "It was saved, and the agent got no success from the server.",
    "unverifiable": "Readback cannot tell what the record holds.",
    "pending": "The check has not ended.",
}
_MAX_DIFFERENCES = 50
_MAX_STORIES = 20
_MAX_STEPS = 5
URGENCIES = {"failed_stop": Text("FAILED STOP", "bold red"), "high_alert": Text("HIGH-ALERT DRUG", "bold red")}


def writes(items: list[Item], has_older: bool) -> None:
    rows = [
        (clock(item["time"]), item["id"], marked(item["verdict"]), item["patient"] or "", _what(item)) for item in items
    ]
    # A pipe gets one line for each write. A narrow terminal gets two, rather than a column of single words.
    if sys.stdout.isatty() and Console().width < 120:
        for *head, what in rows:
            show(Text("  ").join(map(as_text, head)), Padding(as_text(what), (0, 0, 0, 2), expand=False))
    elif rows:
        show(table_of(rows, "TIME (UTC)", "ID", "VERDICT", "PATIENT", "WHAT"), width=1000)
    _footer("writes", len(items), has_older)


def findings(items: list[Item], has_older: bool) -> None:
    for item in items:
        _finding(item, item["time"])
        show("")
    if len({item["cause"] for item in items}) < len(items):
        show("Some of these share a cause; `readback causes` groups them.")
    _footer("findings", len(items), has_older)


def causes(items: list[Item]) -> None:
    for item in items:
        states = ", ".join(f"{count:,} {state}" for state, count in item["states"].items() if count)
        first = item["first"]
        show_row(item["id"], marked(item["severity"]), item["kind"], states, URGENCIES.get(item["urgency"]))
        among = ((item["failed_stops"], "failed stops"), (item["high_alert"], "high-alert drugs"))
        counts = "; ".join(f"{what}: {count:,}" for count, what in among if count and item["findings"] > 1)
        indented(
            item["summary"],
            counts.capitalize(),
            f"First look at {first['id']}, {first['patient'] or 'no patient'}: {first['summary']}",
        )
        show("")
    if items:
        show("`readback findings --cause ID` lists a cause's findings. `ack` and `resolve` take its ID too.")
    _footer("findings", len(items), has_older=False)


def review(result: Item) -> None:
    if "state" not in result:
        show(f"Recorded for {result['changed']:,} of this cause's {result['findings']:,} unsettled findings.")
        return
    _finding(result, result["time"])
    if not result["changed"]:
        show(f"It was {result['state']} already, so nothing was recorded.")


def recheck(result: Item) -> None:
    for item in result["items"]:
        show_row(item["id"], item["patient"], _what(item))
        stands = (
            f"The verdict is still {item['was']}."
            if item["was"] == item["verdict"]
            else f"The verdict was {item['was']}, and is now {item['verdict']}."
        )
        indented(
            item["obstacle"] and f"Readback could not tell: {item['obstacle']}.",
            stands,
            item["holds_now"] and f"The record now holds {item['holds_now']}.",
        )
        show("")
    _findings_of([*result["items"], {"findings": [result["finding"]] if result["finding"] else []}])
    show(Text(CAVEAT, "dim"))


def changes(items: list[Item], before: Item) -> None:
    for item in items:
        show_row(clock(item["time"]), item["through"], item["mode"], item["by"] and f"by {item['by']}", item["reason"])
        for name in (
            "settle",
            "hold",
            "quiet_until",
            "severities",
            "high_alert_drugs",
            "rules",
            "ignored_tools",
            "agents",
            "agent_versions",
            "tokens",
            "suppressions",
        ):
            old, new = before.get(name), item.get(name)
            if isinstance(new, list):
                indented(*(f"{name} + {dump(one).decode()}" for one in new if one not in (old or ())))
                indented(*(f"{name} - {dump(one).decode()}" for one in old or () if one not in new))
            elif new != old and (new or old):
                indented(f"{name}: {dump(new).decode()}")
        before = item


def news(item: Item, time: str) -> None:
    if "verdict" in item:
        show_row(clock(time), item["id"], marked(item["verdict"]), item["patient"], _what(item))
    else:
        _finding(item, time)


def stories(items: list[Item], with_bodies: bool) -> None:
    for item in items[:_MAX_STORIES]:
        _story(item, with_bodies)
    _findings_of(items)
    if len(items) > _MAX_STORIES:
        show(f"{len(items) - _MAX_STORIES} more writes are in --json.")
    show(Text(CAVEAT, "dim"))


def examination(results: Sequence["Result"]) -> None:
    rows = [(marked(r.state), r.name, f"{r.found}{f'. Fix: {r.fix}' if r.fix else ''}.") for r in results]
    show(table_of(rows), "")
    states = {result.state for result in results}
    if "failed" in states:
        show("Readback cannot check every write until the failures above are put right.")
    else:
        show("Readback can check writes on this server" + (", with the limits above." if states != {"ok"} else "."))


def demo(seen: "Show", keeps_running: bool) -> None:
    from readback_exporters.pages import figures
    from readback_proxy.cli.render import replays

    show(
        f"A scripted agent placed {len(seen.scenes)} orders for an invented patient, on a FHIR server that misbehaves "
        "on request. Readback stood between them, and read each order back from the record.",
        "",
    )
    for number, scene in enumerate(seen.scenes, 1):
        item = scene.write
        rows: list[tuple[Any, ...]] = [("The agent was told", _told(item)), ("The record holds", _held(item))]
        rows.append(("Verdict", marked(item["verdict"])))
        rows += [("The page will read", finding["summary"]) for finding in item["findings"]]
        show(as_text(f"{number}. {item['description']}", "bold"), Padding(table_of(rows), (0, 0, 1, 3), expand=False))
    show("The next two went wrong above FHIR, so Readback also read the agent's conversation.", "")
    for number, told in enumerate(seen.stories, len(seen.scenes) + 1):
        rows = [("The model was told", call["result"]) for call in told.run["calls"]]
        rows += [("The agent wrote", quote) for quote in dict.fromkeys(claim["quote"] for claim in told.run["claims"])]
        rows += [
            ("The agent sent", Text.assemble(as_text(write["description"]), ": ", marked(write["verdict"])))
            for write in told.run["writes"]
        ]
        for finding in told.run["findings"]:
            if finding["severity"] == "critical":
                rows += [("Finding", Text(finding["kind"], "bold red")), ("The page will read", finding["summary"])]
        show(as_text(f"{number}. {told.title}", "bold"), Padding(table_of(rows), (0, 0, 1, 3), expand=False))
    [task] = seen.reruns.by_task
    passing = f"All {task.runs} reruns passed their grader, so the score shows nothing."
    show(f"Last, one task was run {task.runs} times on a copy of the chart, and nothing was written to the record.", "")
    replays.task(task, f"{len(seen.scenes) + len(seen.stories) + 1}. A steady score, and orders that are not")
    show(f"{passing if seen.reruns.pass_all else ''} {figures.headline(seen.reruns)}".strip(), "")
    show(Text(CAVEAT, "dim"), "", Text("What to do next", "bold"))
    if not keeps_running:
        command = sys.argv[0] if sys.argv[0].endswith("readback") else "readback"
        steps = (
            ("See these findings in the console", f"{command} demo --keep"),
            ("Check that Readback can read your server", f"{command} doctor --upstream URL"),
            ("Watch one run of your agent", f"{command} run --upstream URL -- COMMAND"),
        )
        show(table_of(steps), width=1000)
        return
    tries = (
        ("The console", seen.sign_in),
        ("Another link to it", f"readback console --data-dir {seen.data_dir}"),
        ("FHIR, through the proxy", seen.proxy),
        ("FHIR, direct", seen.sandbox),
        ("Metrics", f"{seen.admin}/metrics"),
        ("Findings", f"readback findings --data-dir {seen.data_dir}"),
        ("One order's story", f"readback show {seen.scenes[2].write['id']} --data-dir {seen.data_dir}"),
    )
    show(table_of(tries), "", "Running until Ctrl-C.", width=1000)


def agent(item: Item) -> str:
    remark = "(not listed in agents or agent_versions)" * item["agent_unlisted"]
    return " ".join(filter(None, (item["agent"], item["agent_version"], remark)))


def _story(item: Item, with_bodies: bool) -> None:
    request = item["request"]
    rows = [
        ("Write", item["id"]),
        ("Time (UTC)", clock(item["time"])),
        ("Patient", item["patient"]),
        ("Agent", agent(item)),
        ("Run", item["run"]),
        ("Task", item["task"]),
        ("Request", request and f"{request['method']} {request['target']}"),
        ("Sent", _what(item)),
        ("The agent was told", _told(item)),
        ("The record held before", "; ".join(map(words.describe, item["earlier"] or []))),
        ("The record holds", _held(item)),
        ("Verdict", Text.assemble(marked(item["verdict"]), f": {_MEANINGS[item['verdict']]}")),
        ("Reason", item["reason"]),
        ("Earlier verdicts", "; ".join(f"{old['verdict']} at {clock(old['time'])}" for old in item["verdicts"][:-1])),
    ]
    show(table_of([row for row in rows if row[1]]), "")
    if differences := item["differences"][:_MAX_DIFFERENCES]:
        sent = item["earlier"][0] if item["action"] == "patch" and item["earlier"] else request and request["body"]
        for difference in msgspec.convert(differences, list[Difference]):
            kind = as_text("clinical", "bold red") if difference.clinical else "not clinical"
            show(Text.assemble(as_text(words.describe_difference(difference, sent, item["stored"])), " (", kind, ")"))
            show(as_text(f"  at {difference.path}", "dim"))
        show("")
    if with_bodies:
        for name in ("request", "answer", "earlier", "stored"):
            lines = msgspec.json.format(dump(item[name])).decode().split("\n")
            show(Text(name.capitalize(), "bold"), *lines, "", width=10**6)


def _findings_of(stories: list[Item]) -> None:
    for finding in {finding["id"]: finding for story in stories for finding in story["findings"]}.values():
        _finding(finding, finding["time"])
        show("")


def _finding(item: Item, time: str) -> None:
    show_row(
        clock(time), item["id"], marked(item["severity"]), item["kind"], item["state"], URGENCIES.get(item["urgency"])
    )
    hidden = item["suppressed_by"] and f"suppressed by {', '.join(item['suppressed_by'])}"
    repeats = item["repeats"] and f"it only repeats {item['repeats']}"
    about = (item["patient"], f"at fault: {item['layer']}", item["run"] and f"run {item['run']}", hidden, repeats)
    indented(item["summary"], "; ".join(filter(None, about)))
    for step in item["history"][-_MAX_STEPS:]:
        reached = f" Reached the patient: {step['reached_patient']}." if step["reached_patient"] else ""
        by = (step["by"] or "Readback") + (
            f" (token {step['token']})" if step["token"] not in (None, step["by"]) else ""
        )
        done = "Reopened" if step["state"] == "open" else step["state"].capitalize()
        indented(f"{done} by {by} at {clock(step['time'])}: {step['reason'].rstrip('.')}.{reached}")


def _what(item: Item) -> str:
    return f"update to {item['description']}" if item["action"] == "update" else item["description"] or ""


def _told(item: Item) -> str:
    answer = item["answer"] or {}
    if (answer.get("hold") or {}).get("corrected"):
        its_own = f"HTTP {answer['status']}" if answer["status"] else "nothing"
        return f"what the record holds, by Readback (HTTP {answer['handed']}); the server had said {its_own}"
    status = f" (HTTP {answer['handed']})" if answer.get("handed") and "." not in item["id"] else ""
    said = {"success": "that it was saved", "error": "that it failed", "nothing": "nothing", "unknown": "not known"}
    return said.get(item["told"], "not judged yet") + status


def _held(item: Item) -> str | None:
    if stored := item["stored"]:
        return f"{words.describe(stored)} ({stored.get('resourceType')}/{stored.get('id')})"
    return "nothing new" if item["verdict"] in ("not_stored", "rejected") else None


def _footer(what: str, count: int, has_older: bool) -> None:
    if not count:
        show(f"No {what}.")
    elif has_older:
        show(f"These are the latest {count} {what}; --limit shows more.")
    show(Text(CAVEAT, "dim"))
