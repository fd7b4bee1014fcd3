"""What the commands print about writes, orders and findings."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from readback_proxy.cli.render.terminal import as_text, clock, indented, marked, show, show_row, table_of
from readback_proxy.ledger.queries.views import Item
from readback_rules.changes import words
from readback_rules.events import Difference
from readback_rules.fhir.bodies import dump
from readback_rules.following import edits

if TYPE_CHECKING:
    from readback_proxy.doctor.symptoms import Check

CAVEAT = "`confirmed` means stored as sent. It does not mean that an order is clinically right."

_MEANINGS = {
    "confirmed": "The record holds what was sent.",
    "not_stored": "The server said that it was saved. The record holds nothing new.",
    "altered": "The record holds something other than what was sent.",
    "no_effect": "Nothing was changed, and FHIR allows that for this request.",
    "rejected": "The agent was not told that it was saved, and it was not.",
    "stored_despite_error": "It was saved, and the agent got no success from the server.",
    "unverifiable": "Readback cannot tell what the record holds.",
    "pending": "The check has not ended yet.",
}
_OUTCOMES = {
    "not_placed": "It was refused or lost.",
    "unsigned": "It is waiting for a signature.",
    "active": "It is live, and nobody else has changed it.",
    "edited": "It is live, and differs from what the agent meant.",
    "declined": "It ended before it was signed.",
    "withdrawn": "Someone else stopped it after it was live.",
    "replaced": "Another order took its place.",
    "completed": "It was carried out, ended by the agent, or ran to its end.",
    "unknown": "Readback cannot tell what became of it.",
}
_MAX_DIFFERENCES = 50
_MAX_HISTORIES = 20
_MAX_STEPS = 5
_TRACKED_SETTINGS = ("settle", "hold", "quiet_until", "severities", "high_alert_drugs", "rules", "ignored_tools",
                     "agents", "agent_versions", "tokens", "suppressions")  # fmt: skip
URGENCIES = {"failed_stop": Text("FAILED STOP", "bold red"), "high_alert": Text("HIGH-ALERT DRUG", "bold red")}


def writes(items: list[Item], has_older: bool) -> None:
    rows = [
        (clock(item["time"]), item["id"], marked(item["verdict"]), item["patient"] or "", _what_was_sent(item))
        for item in items
    ]
    _listing(rows, "TIME (UTC)", "ID", "VERDICT", "PATIENT", "WHAT")
    _footer("writes", len(items), has_older)
    if items:
        caveat()


def orders(items: list[Item], has_older: bool) -> None:
    rows = [
        (clock(one["time"]), one["id"], marked(one["outcome"]), one["source"], one["patient"] or "", with_edits(one))
        for one in items
    ]
    _listing(rows, "TIME (UTC)", "ID", "OUTCOME", "SOURCE", "PATIENT", "WHAT")
    _footer("orders", len(items), has_older)


def _listing(rows: Sequence[tuple[Text | str, ...]], *heads: str) -> None:
    """A pipe gets one line for each row. A narrow terminal gets two, rather than a column of single words."""
    if sys.stdout.isatty() and Console().width < 120:
        for *head, what in rows:
            show(Text("  ").join(map(as_text, head)), Padding(as_text(what), (0, 0, 0, 2), expand=False))
    elif rows:
        show(table_of(rows, *heads), width=1000)


def findings(items: list[Item], has_older: bool) -> None:
    for item in items:
        _finding(item)
        show("")
    if len({item["cause"] for item in items}) < len(items):
        show("Some of these share a cause; `readback causes` groups them.")
    _footer("findings", len(items), has_older)


def causes(items: list[Item]) -> None:
    for item in items:
        states = ", ".join(f"{count:,} {state}" for state, count in item["states"].items() if count)
        first = item["first"]
        show_row(item["id"], marked(item["severity"]), item["kind"], states, URGENCIES.get(item["urgency"]))
        among = {"failed stops": item["failed_stops"], "high-alert drugs": item["high_alert"]}
        counts = "; ".join(f"{what}: {count:,}" for what, count in among.items() if count and item["findings"] > 1)
        indented(
            item["summary"],
            counts.capitalize(),
            f"Start with {first['id']}, {first['patient'] or 'no patient'}: {first['summary']}",
        )
        show("")
    if items:
        show("`readback findings --cause ID` lists a cause's findings. `ack` and `resolve` take its ID too.")
    _footer("findings", len(items), has_older=False)


def review(result: Item) -> None:
    if "state" not in result:
        show(
            f"Recorded for {result['changed']:,} of this cause's {result['findings']:,} open or acknowledged findings."
        )
        return
    _finding(result)
    if not result["changed"]:
        show(f"It was {result['state']} already, so nothing was recorded.")


def recheck(result: Item) -> None:
    for item in result["items"]:
        show_row(item["id"], item["patient"], _what_was_sent(item))
        indented(*_rechecked(item, "verdict"), item["holds_now"] and f"The record now holds {item['holds_now']}.")
        show("")
    for item in result["orders"]:
        show_row(f"Order {item['id']}", item["patient"], with_edits(item))
        indented(*_rechecked(item, "outcome"))
        show("")
    for finding in _findings_of(result["items"], result["finding"]).values():
        _finding(finding)
        show("")
    caveat()


def _rechecked(item: Item, what: str) -> tuple[str, str]:
    change = f"is still {item['was']}" if item["was"] == item[what] else f"was {item['was']}, and is now {item[what]}"
    return item["obstacle"] and f"Readback could not tell: {item['obstacle']}.", f"The {what} {change}."


def changes(items: list[Item], before: Item) -> None:
    for item in items:
        show_row(clock(item["time"]), item["through"], item["mode"], item["by"] and f"by {item['by']}", item["reason"])
        for name in _TRACKED_SETTINGS:
            old, new = before.get(name), item.get(name)
            if isinstance(new, list):
                indented(*(f"{name} + {dump(one).decode()}" for one in new if one not in (old or ())))
                indented(*(f"{name} - {dump(one).decode()}" for one in old or () if one not in new))
            elif new != old and (new or old):
                indented(f"{name}: {dump(new).decode()}")
        before = item


def update(item: Item, time: str) -> None:
    if "verdict" in item:
        show_row(clock(time), item["id"], marked(item["verdict"]), item["patient"], _what_was_sent(item))
    else:
        _finding(item, time)


def histories(items: list[Item], with_bodies: bool, asked_about: Item | None) -> None:
    """`items` are all writes, or all orders. `asked_about` is the finding whose id the user gave, if any."""
    what, history = ("order", _order) if items and "outcome" in items[0] else ("write", _history)
    these = f"this {what}" if len(items) == 1 else f"these {len(items):,} {what}s"
    introduce(asked_about, f"This finding is about {these}:" if items else "")
    for item in items[:_MAX_HISTORIES]:
        history(item, with_bodies)
    for finding in _findings_of(items).values():
        if not asked_about or finding["id"] != asked_about["id"]:
            _finding(finding)
            show("")
    if len(items) > _MAX_HISTORIES:
        show(f"{len(items) - _MAX_HISTORIES} more {what}s are in --json.")
    if items and what == "write":
        caveat()


def introduce(finding: Item | None, what_follows: str) -> None:
    """Begin with the finding that the user asked about, since what follows it has other ids."""
    if finding:
        _finding(finding)
        if what_follows:
            show("", what_follows, "")


def caveat() -> None:
    show(Text(CAVEAT, "dim"))


def doctor(checks: Sequence["Check"], abilities: Sequence["Check"]) -> None:
    def table(lines: Sequence["Check"]) -> None:
        rows = [(marked(one.state), one.name, f"{one.found}{f'. Fix: {one.fix}' if one.fix else ''}.") for one in lines]
        show(table_of(rows), "")

    table(checks)
    if abilities:
        show("What Readback can check with this credential:", "")
        table(abilities)
    states = {check.state for check in (*checks, *abilities)}
    if "failed" in states:
        show("Readback cannot check every write until the failures above are fixed.")
    else:
        show("Readback can check writes on this server" + (", with the limits above." if states != {"ok"} else "."))


def agent(item: Item) -> str:
    remark = "(not listed in agents or agent_versions)" if item["agent_unlisted"] else ""
    return " ".join(filter(None, (item["agent"], item["agent_version"], remark)))


def _history(item: Item, with_bodies: bool) -> None:
    request = item["request"]
    rows = [
        ("Write", item["id"]),
        ("Time (UTC)", clock(item["time"])),
        ("Patient", item["patient"]),
        ("Agent", agent(item)),
        ("Run", item["run"]),
        ("Task", item["task"]),
        ("Request", request and f"{request['method']} {request['target']}"),
        ("Sent", _what_was_sent(item)),
        ("The agent was told", what_was_told(item)),
        ("The record held before", "; ".join(map(words.describe, item["earlier"] or []))),
        ("The record holds", what_is_stored(item)),
        ("Verdict", Text.assemble(marked(item["verdict"]), f": {_MEANINGS[item['verdict']]}")),
        ("Reason", item["reason"]),
        ("Earlier verdicts", "; ".join(f"{old['verdict']} at {clock(old['time'])}" for old in item["verdicts"][:-1])),
    ]
    show(table_of([row for row in rows if row[1]]), "")
    if differences := item["differences"][:_MAX_DIFFERENCES]:
        sent = request["body"] if request and "." not in item["id"] else None  # A Bundle is not its entry's body.
        if item["action"] == "patch":
            sent = words.as_patched(sent, next(iter(item["earlier"] or ()), None), item["stored"])
        for contrast in words.contrasts(msgspec.convert(differences, list[Difference]), sent, item["stored"]):
            kind = as_text("clinical", "bold red") if contrast.clinical else "not clinical"
            show(Text.assemble(as_text(contrast.in_words()), " (", kind, ")"))
            show(*(as_text(f"  at {path}", "dim") for path in contrast.paths))
        show("")
    if order := item["order"]:
        show(table_of([*([("Order", order["id"])] if order["id"] != item["id"] else []), *_outcome(order)]), "")
    if with_bodies:
        _bodies(item, "request", "answer", "earlier", "stored")


def _order(item: Item, with_bodies: bool) -> None:
    rows = [
        ("Order", item["id"]),
        ("Time (UTC)", clock(item["time"])),
        ("Patient", item["patient"]),
        ("Agent", agent(item)),
        ("Run", item["run"]),
        ("Source", item["source"]),
        ("The agent meant", item["description"]),
        (
            "The chart last held",
            what_is_stored(item) or (item["resource_id"] and "{resource_type}/{resource_id}".format_map(item)),
        ),
        *_outcome(item),
    ]
    show(table_of([row for row in rows if row[1]]), "")
    if with_bodies:
        _bodies(item, "meant", "stored")


def _outcome(order: Item) -> list[tuple[str, Text | str]]:
    last = f"last at {clock(order['last_read'])}" if order["last_read"] else "not since it was placed"
    following = f"next at {clock(order['next_read'])}" if order["next_read"] else "it is not followed any further"
    rows: list[tuple[str, Text | str]] = [
        ("Outcome", Text.assemble(marked(order["outcome"]), f": {_OUTCOMES[order['outcome']]}")),
        ("Chart read", f"{last}; {following}"),
    ]
    for number, step in enumerate(order["history"]):
        why = "; ".join(filter(None, (step["reason"], _edits(step))))
        said = f"{clock(step['time'])}  {step['outcome']}, from the {step['by']}{f': {why}' if why else ''}"
        rows.append(("" if number else "History", said))
    return rows


def with_edits(order: Item) -> str:
    return f"{order['description']} ({_edits(order)})" if order["differences"] else str(order["description"])


def _edits(item: Item) -> str:
    return edits.in_words(msgspec.convert(item["differences"], list[Difference]), ("meant", "now"))


def _bodies(item: Item, *names: str) -> None:
    for name in names:
        lines = msgspec.json.format(dump(item[name])).decode().split("\n")
        show(Text(name.capitalize(), "bold"), *lines, "", width=10**6)


def _findings_of(writes: list[Item], extra: Item | None = None) -> dict[str, Item]:
    """Return the findings by id, since several writes may share one."""
    found = [finding for write in writes for finding in write["findings"]]
    return {finding["id"]: finding for finding in (*found, extra) if finding}


def _finding(item: Item, time: str = "") -> None:
    when = clock(time or item["time"])
    show_row(when, item["id"], marked(item["severity"]), item["kind"], item["state"], URGENCIES.get(item["urgency"]))
    hidden = item["suppressed_by"] and f"suppressed by {', '.join(item['suppressed_by'])}"
    repeats = item["repeats"] and f"a consequence of {item['repeats']}"
    about = (item["patient"], f"at fault: {item['layer']}", item["run"] and f"run {item['run']}", hidden, repeats)
    indented(item["summary"], "; ".join(filter(None, about)))
    for step in item["history"][-_MAX_STEPS:]:
        reached = f" Reached the patient: {step['reached_patient']}." if step["reached_patient"] else ""
        by = step["by"] or "Readback"
        if step["token"] not in (None, step["by"]):
            by += f" (token {step['token']})"
        done = "Reopened" if step["state"] == "open" else step["state"].capitalize()
        indented(f"{done} by {by} at {clock(step['time'])}: {step['reason'].rstrip('.')}.{reached}")


def _what_was_sent(item: Item) -> str:
    return f"update to {item['description']}" if item["action"] == "update" else item["description"] or ""


def what_was_told(item: Item) -> str:
    answer = item["answer"] or {}
    if (answer.get("hold") or {}).get("corrected"):
        its_own = f"HTTP {answer['status']}" if answer["status"] else "nothing"
        return f"what the record holds, by Readback (HTTP {answer['handed']}); the server had said {its_own}"
    status = f" (HTTP {answer['handed']})" if answer.get("handed") and "." not in item["id"] else ""
    said = {"success": "that it was saved", "error": "that it failed", "nothing": "nothing", "unknown": "not known"}
    return said.get(item["told"], "not judged yet") + status


def what_is_stored(item: Item) -> str | None:
    if stored := item["stored"]:
        return f"{words.describe(stored)} ({stored.get('resourceType')}/{stored.get('id')})"
    return "nothing new" if item.get("verdict") in ("not_stored", "rejected") else None


def _footer(what: str, count: int, has_older: bool) -> None:
    if not count:
        show(f"No {what}.")
    elif has_older:
        show(f"These are the latest {count} {what}; --limit shows more.")
