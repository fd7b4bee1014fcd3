"""Text for a terminal or a pipe. Whatever an agent or a server wrote is shown as text, never as markup."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn
from rich.table import Table
from rich.text import Text

_STYLES = {
    **dict.fromkeys(("confirmed", "ok", "borne_out", "active"), "green"),
    **dict.fromkeys(
        ("not_stored", "altered", "stored_despite_error", "critical", "failed", "contradicted"), "bold red"
    ),
    **dict.fromkeys(("unverifiable", "no_effect", "warning", "in_doubt", "unknown", "edited", "withdrawn"), "yellow"),
}


def clock(iso: str) -> str:
    return iso[:19].replace("T", " ")


def marked(word: str) -> Text:
    return Text(word, _STYLES.get(word, ""))


def as_text(value: Text | str, style: str = "") -> Text:
    """Escape what is not printable, since control codes could redraw the screen, and so hide or forge a verdict."""
    if isinstance(value, Text):
        return value
    if not value.isprintable():
        value = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in value)
    return Text(value, style)


def table_of(rows: Sequence[tuple[Any, ...]], *heads: str) -> Table:
    table = Table(box=None, show_header=bool(heads), pad_edge=False, header_style="dim")
    for column in range(len(rows[0])):
        table.add_column(heads[column] if heads else "", no_wrap=column < len(rows[0]) - 1, overflow="fold")
    for row in rows:
        table.add_row(*(as_text(cell or "") for cell in row))
    return table


def show(*parts: RenderableType, width: int = 120) -> None:
    """Print the parts. `width` applies to a pipe, since a terminal has its own."""
    is_terminal = sys.stdout.isatty()
    console = Console(width=None if is_terminal else width, highlight=False)
    with console.capture() as captured:
        for part in parts:
            is_long = width > 120 and isinstance(part, str | Text)
            console.print(as_text(part) if isinstance(part, str) else part, soft_wrap=is_long)
    lines = "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())
    sys.stdout.buffer.write(lines.encode(sys.stdout.encoding, "backslashreplace"))
    sys.stdout.flush()


def indented(*lines: Text | str) -> None:
    show(*(Padding(as_text(line), (0, 0, 0, 2), expand=False) for line in lines if line))


def show_row(*parts: Text | str | None) -> None:
    show(Text("  ").join(as_text(part) for part in parts if part), width=1000)


@contextlib.contextmanager
def progress(what: str, total: int) -> Iterator[Callable[[int], None]]:
    """Show progress on standard error: a bar in a terminal, and otherwise a line every ten seconds and at the end."""
    label = as_text(what).plain
    if sys.stderr.isatty():
        columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(label, total=total)
            yield lambda count: bar.advance(task, count)
        return
    done, due = 0, time.monotonic() + 10

    def advance(count: int) -> None:
        nonlocal done, due
        done += count
        if done == total or time.monotonic() > due:
            print(f"{label}: {done:,} of {total:,}", file=sys.stderr)
            due = time.monotonic() + 10

    yield advance
