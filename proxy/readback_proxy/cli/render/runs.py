"""What the commands print about runs and audits."""

from rich.text import Text

from readback_proxy.cli.render import screens
from readback_proxy.cli.render.terminal import clock, indented, marked, show, show_row, table_of
from readback_proxy.ledger.queries.views import Item
from readback_rules.conversation.told import quoted
from readback_rules.fhir.bodies import dump

_REPORTED = {"success": "that it succeeded", "error": "that it failed", "unknown": "neither success nor failure"}
_STANCES = {"done": "Claims", "plan": "Plans", "denial": "Denies"}


def runs(items: list[Item], has_older: bool) -> None:
    rows = [
        (
            clock(item["time"]),
            item["id"],
            item["ended_by"] or "(open)",
            str(item["call_count"]),
            str(item["claim_count"]),
            "not all" if item["unread"] else "all",
            _models(item),
            item["run"],
        )
        for item in items
    ]
    if rows:
        show(
            table_of(rows, "TIME (UTC)", "ID", "ENDED BY", "WRITE CALLS", "CLAIMS", "READ", "MODEL", "RUN"), width=1000
        )
    else:
        show("No runs. Readback lists a run once it has seen its model or MCP traffic, a transcript or a note.")
    if has_older:
        show(f"These are the latest {len(items)} runs; --limit shows more.")


def history(item: Item, with_bodies: bool, asked_about: Item | None) -> None:
    """`asked_about` is the finding whose id the user gave, if any."""
    screens.introduce(asked_about, f"This finding is about the run {item['id']}:")
    prompts = ", ".join(one["system_prompt_sha256"][:12] for one in item["models"] if one["system_prompt_sha256"])
    rows = [
        ("Run", item["run"]),
        ("Time (UTC)", clock(item["time"])),
        ("Agent", screens.agent(item)),
        ("Task", item["task"]),
        ("Patients", ", ".join(item["patients"])),
        ("Model", _models(item)),
        ("System prompt", prompts),
        ("Ended by", item["ended_by"] or "nothing yet"),
        ("Unread", " ".join(item["unread"])),
    ]
    show(table_of([row for row in rows if row[1]]), "")
    for call in item["calls"]:
        _call(call, with_bodies)
    for write in item["writes"]:
        show_row(clock(write["time"]), f"Write {write['id']}", marked(write["verdict"]), write["description"])
    for order in item["orders"]:
        show_row(clock(order["time"]), f"Order {order['id']}", marked(order["outcome"]), screens.with_edits(order))
    for claim in item["claims"]:
        what = f"{_STANCES[claim['stance']]} in a {claim['where']}"
        show_row(clock(claim["time"]), what, marked(claim["weight"] or "pending"))
        indented(f"{claim['what'] or 'an order'}: {quoted(claim['quote'])}")
    show("")
    others = [one for one in item["findings"] if not asked_about or one["id"] != asked_about["id"]]
    if others or not asked_about:
        screens.findings(others, has_older=False)
    if item["writes"]:
        screens.caveat()


def audit(report: Item) -> None:
    for item in report["findings"]:
        show_row(_place(item), marked(item["severity"]), item["kind"], screens.URGENCIES.get(item["urgency"]))
        fault = item["layer"] != "proxy" and f"at fault: {item['layer']}"
        about = (item["patient"], fault, item["run"] and f"run {item['run']}")
        indented(item["summary"], "; ".join(filter(None, about)))
        show("")
    for item in report["unreadable"]:
        show_row(_place(item), Text("not read", "yellow"), item["problem"])
    against = " and ".join(f"the {name}" for name in report["against"]) or "the logs alone"
    show(f"Conversations: {report['conversations']:,}, compared with {against}.")
    for what in ("results", "claims"):
        counts = ", ".join(f"{count:,} {weight.replace('_', ' ')}" for weight, count in report[what].items())
        show(f"{what.capitalize()}: {counts}.")
    if not report["against"]:
        show("Without --upstream or --data-dir, a result counts as true unless the log shows the server's answer.")


def _call(call: Item, with_bodies: bool) -> None:
    show_row(clock(call["time"]), f"Calls {call['tool']}", marked(call["weight"] or "pending"))
    arguments = dump(call["arguments"]).decode() if with_bodies else ""
    told = call["reported"] and f"The result says {_REPORTED[call['reported']]}: {quoted(call['result'])}"
    indented(arguments, told, call["correction"] and f"The model got instead: {call['correction']}")


def _models(item: Item) -> str:
    return ", ".join(dict.fromkeys(one["model"] for one in item["models"] if one["model"]))


def _place(item: Item) -> str:
    return f"{item['file']}, line {item['line']}" if item["line"] else str(item["file"])
