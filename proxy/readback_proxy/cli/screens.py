"""What the commands print for people. Whatever an agent or a server wrote is shown as text, never as markup."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import msgspec
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from readback_proxy.ledger.views import Item
from readback_rules.events import Difference
from readback_rules.fhir import words
from readback_rules.fhir.bodies import dump

if TYPE_CHECKING:
    from readback_proxy.doctor import Result
    from readback_proxy.sandbox.demo import Show

CAVEAT = "`confirmed` means stored as sent. It does not mean that an order is clinically right."

_MEANINGS = {
    "confirmed": "The record holds what was sent.",
    "not_stored": "The agent was told that it was saved. The record holds nothing new.",
    "altered": "The record holds something other than what was sent.",
    "no_effect": "The server lawfully changed nothing.",
    "rejected": "The agent was not told that it was saved, and it was not.",
    "stored_despite_error": "The agent was not told that it was saved, but it was.",
    "unverifiable": "Readback cannot tell what the record holds.",
    "pending": "The check has not ended.",
}
_STYLES = {
    **dict.fromkeys(("confirmed", "ok"), "green"),
    **dict.fromkeys(("not_stored", "altered", "stored_despite_error", "critical", "failed"), "bold red"),
    **dict.fromkeys(("unverifiable", "no_effect", "warning"), "yellow"),
}
_MOST_DIFFERENCES = 50
_MOST_STORIES = 20


def writes(items: list[Item], has_older: bool) -> None:
    rows = [
        (_time(item["time"]), item["id"], _marked(item["verdict"]), item["patient"] or "", _what(item))
        for item in items
    ]
    # A pipe gets one line for each write. A narrow terminal gets two, rather than a column of single words.
    if sys.stdout.isatty() and Console().width < 120:
        for *head, what in rows:
            _print(Text("  ").join(map(_text, head)), Padding(_text(what), (0, 0, 0, 2), expand=False))
    elif rows:
        _print(_table(rows, "TIME (UTC)", "ID", "VERDICT", "PATIENT", "WHAT"), width=1000)
    _footer("writes", len(items), has_older)


def findings(items: list[Item], has_older: bool) -> None:
    for item in items:
        _finding(item, item["time"])
        _print("")
    _footer("findings", len(items), has_older)


def news(item: Item, time: str) -> None:
    if "verdict" in item:
        parts = (_time(time), item["id"], _marked(item["verdict"]), item["patient"], _what(item))
        _print(Text("  ").join(_text(part) for part in parts if part), width=1000)
    else:
        _finding(item, time)


def stories(items: list[Item], with_bodies: bool) -> None:
    for item in items[:_MOST_STORIES]:
        _story(item, with_bodies)
    for finding in {finding["id"]: finding for item in items for finding in item["findings"]}.values():
        _finding(finding, finding["time"])
        _print("")
    if len(items) > _MOST_STORIES:
        _print(f"{len(items) - _MOST_STORIES} more writes are in --json.")
    _print(Text(CAVEAT, "dim"))


def examination(results: Sequence["Result"]) -> None:
    rows = [(_marked(r.state), r.name, f"{r.found}{f'. Fix: {r.fix}' if r.fix else ''}.") for r in results]
    _print(_table(rows), "")
    states = {result.state for result in results}
    if "failed" in states:
        _print("Readback cannot check every write until the failures above are put right.")
    else:
        _print("Readback can check writes on this server" + (", with the limits above." if states != {"ok"} else "."))


def demo(show: "Show", keeps_running: bool) -> None:
    _print(
        f"A scripted agent placed {len(show.scenes)} orders for an invented patient, on a FHIR server that misbehaves "
        "on request. Readback stood between them, and read each order back from the record.",
        "",
    )
    for number, scene in enumerate(show.scenes, 1):
        item = scene.write
        rows: list[tuple[Any, ...]] = [("The agent was told", _told(item)), ("The record holds", _held(item))]
        rows.append(("Verdict", _marked(item["verdict"])))
        rows += [("The page will read", finding["summary"]) for finding in item["findings"]]
        _print(_text(f"{number}. {item['description']}", "bold"), Padding(_table(rows), (0, 0, 1, 3), expand=False))
    _print("Prometheus sees:", *(f"  {line}" for line in show.metrics), "", width=1000)
    _print(Text(CAVEAT, "dim"))
    if not keeps_running:
        command = sys.argv[0] if sys.argv[0].endswith("readback") else "readback"
        _print(f"To look around, run `{command} demo --keep`.")
        return
    tries = (
        ("FHIR, through the proxy", show.proxy),
        ("FHIR, direct", show.sandbox),
        ("Metrics", f"{show.admin}/metrics"),
        ("Findings", f"{show.admin}/api/v1/findings"),
        ("One order's story", f"readback show {show.scenes[2].write['id']} --data-dir {show.data_dir}"),
    )
    _print("", _table(tries), "", "Running until Ctrl-C.", width=1000)


def _story(item: Item, with_bodies: bool) -> None:
    request = item["request"]
    rows = [
        ("Write", item["id"]),
        ("Time (UTC)", _time(item["time"])),
        ("Patient", item["patient"]),
        ("Agent", " ".join(filter(None, (item["agent"], item["agent_version"])))),
        ("Run", item["run"]),
        ("Task", item["task"]),
        ("Request", request and f"{request['method']} {request['target']}"),
        ("Sent", _what(item)),
        ("The agent was told", _told(item)),
        ("The record held before", "; ".join(map(words.describe, item["earlier"] or []))),
        ("The record holds", _held(item)),
        ("Verdict", Text.assemble(_marked(item["verdict"]), f": {_MEANINGS[item['verdict']]}")),
        ("Reason", item["reason"]),
    ]
    _print(_table([row for row in rows if row[1]]), "")
    if differences := item["differences"][:_MOST_DIFFERENCES]:
        sent = item["earlier"][0] if item["action"] == "patch" and item["earlier"] else request and request["body"]
        for difference in msgspec.convert(differences, list[Difference]):
            kind = _text("clinical", "bold red") if difference.clinical else "not clinical"
            _print(Text.assemble(_text(words.describe_difference(difference, sent, item["stored"])), " (", kind, ")"))
            _print(_text(f"  at {difference.path}", "dim"))
        _print("")
    if with_bodies:
        for name in ("request", "answer", "earlier", "stored"):
            lines = msgspec.json.format(dump(item[name])).decode().split("\n")
            _print(Text(name.capitalize(), "bold"), *lines, "", width=10**6)


def _finding(item: Item, time: str) -> None:
    head = (_time(time), item["id"], _marked(item["severity"]), item["kind"], item["state"])
    _print(Text("  ").join(map(_text, head)), width=1000)
    about = (item["patient"], f"at fault: {item['layer']}", item["run"] and f"run {item['run']}")
    lines = [item["summary"], "; ".join(filter(None, about))]
    if taken := item["acknowledgement"]:
        lines.append(f"Acknowledged by {taken['by']} at {_time(taken['time'])}: {taken['reason']}")
    _print(*(Padding(_text(line), (0, 0, 0, 2), expand=False) for line in lines))


def _what(item: Item) -> str:
    return f"update to {item['description']}" if item["action"] == "update" else item["description"] or ""


def _told(item: Item) -> str:
    answer = item["answer"] or {}
    status = f" (HTTP {answer['handed']})" if answer.get("handed") and "." not in item["id"] else ""
    said = {"success": "that it was saved", "error": "that it failed", "nothing": "nothing", "unknown": "not known"}
    return said.get(item["told"], "not judged yet") + status


def _held(item: Item) -> str | None:
    if stored := item["stored"]:
        return f"{words.describe(stored)} ({stored.get('resourceType')}/{stored.get('id')})"
    return "nothing new" if item["verdict"] in ("not_stored", "rejected") else None


def _footer(what: str, count: int, has_older: bool) -> None:
    if not count:
        _print(f"No {what}.")
    elif has_older:
        _print(f"These are the latest {count} {what}; --limit shows more.")
    _print(Text(CAVEAT, "dim"))


def _time(iso: str) -> str:
    return iso[:19].replace("T", " ")


def _marked(word: str) -> Text:
    return Text(word, _STYLES.get(word, ""))


def _text(value: Text | str, style: str = "") -> Text:
    """Escape sequences and direction marks could redraw the screen, and so hide or forge a verdict."""
    if isinstance(value, Text):
        return value
    if not value.isprintable():
        value = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in value)
    return Text(value, style)


def _table(rows: Sequence[tuple[Any, ...]], *heads: str) -> Table:
    table = Table(box=None, show_header=bool(heads), pad_edge=False, header_style="dim")
    for column in range(len(rows[0])):
        table.add_column(heads[column] if heads else "", no_wrap=column < len(rows[0]) - 1, overflow="fold")
    for row in rows:
        table.add_row(*(_text(cell or "") for cell in row))
    return table


def _print(*parts: RenderableType, width: int = 120) -> None:
    """`width` is for a pipe; a terminal has its own."""
    is_terminal = sys.stdout.isatty()
    console = Console(width=None if is_terminal else width, highlight=False)
    with console.capture() as captured:
        for part in parts:
            is_long = width > 120 and isinstance(part, str | Text)
            console.print(_text(part) if isinstance(part, str) else part, soft_wrap=is_long)
    lines = "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())
    sys.stdout.buffer.write(lines.encode(sys.stdout.encoding, "backslashreplace"))
    sys.stdout.flush()
