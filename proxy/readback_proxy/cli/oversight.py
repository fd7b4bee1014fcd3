"""`readback report` and `readback views`, for those who oversee the agents and the console."""

from datetime import UTC, datetime
from pathlib import Path

import click

from readback_proxy.base.errors import Problem
from readback_proxy.cli.common import open_ledger, pages_since, print_json, print_result
from readback_proxy.cli.options import LEDGER, date_flag, examples, json_flag, since_flag, with_settings
from readback_proxy.cli.render.reports import check_writable, write_page
from readback_proxy.config.settings import Settings
from readback_rules import servers
from readback_rules.events import Viewed
from readback_rules.fhir.values import iso

_DEFAULT_DAYS = 30


@click.command(epilog=examples("report --since 2026-10-01 --until 2026-12-31 --html fourth-quarter.html"))
@with_settings(*LEDGER)
@since_flag
@date_flag("--until", "Only up to the end of this day.  [default: today]")
@click.option("--html", "page", type=Path, metavar="FILE", help="The file to write.  [default: readback-report.html]")
@json_flag
def report(
    settings: Settings, since: datetime | None, until: datetime | None, page: Path | None, as_json: bool
) -> None:
    """Write each agent's scorecard as one HTML file, with no patient data. By default it covers the last 30 days.

    With --json it prints the figures, and writes a file only with --html.
    """
    from readback_exporters.pages import reports
    from readback_proxy.ledger.queries import overviews
    from readback_rules.stats import scorecards

    last = scorecards.day_of((until or datetime.now(UTC)).date())
    first = scorecards.day_of(since.date()) if since else last - _DEFAULT_DAYS + 1
    if first > last:
        raise Problem("--since: it is after the end of the period; swap the dates")
    if not page and not as_json:
        page = Path("readback-report.html")
    check_writable(page)
    with open_ledger(settings) as reader:
        found = overviews.report(reader, first, last)
        oldest = iso(reader.time_at(0))[:10]
    begins = oldest if oldest > str(found.first_day) else None
    if page:
        write_page(page, reports.of_scorecards(found, begins), mode=0o666)
    period = f"from {found.first_day} to {found.last_day}"
    print_result(found, as_json, f"Wrote {page}, {period}. Scorecards: {len(found.scorecards)}.")


@click.command(epilog=examples("views --patient Patient/123 --since 2026-10-01"))
@with_settings(*LEDGER)
@since_flag
@click.option("--patient", metavar="ID", help="Only views that showed this patient's records.")
@json_flag
def views(settings: Settings, since: datetime | None, patient: str | None, as_json: bool) -> None:
    """List who viewed what, in the console or through the API. A finding's history shows who acted on it."""
    from readback_proxy.cli.render import terminal

    items = []
    with open_ledger(settings) as reader:
        theirs = set(reader.subjects_of(servers.as_typed(patient))) if patient else set()
        for entry in (entry for page in pages_since(reader, since, [Viewed.TYPE]) for entry in page):
            if isinstance(view := entry.event, Viewed):
                by, of = view.detail and view.detail.by, view.subject.removeprefix("seen-")
                if not patient or not theirs.isdisjoint((of, *view.shown)):
                    items.append({"time": iso(entry.time), "by": by, "page": view.page, "of": of, "shown": view.shown})
    if as_json:
        print_json({"items": items})
    elif items:
        rows = [
            (terminal.clock(str(one["time"])), one["by"], one["page"], one["of"] if one["of"] != one["page"] else "")
            for one in items
        ]
        terminal.show(terminal.table_of(rows, "TIME (UTC)", "WHO", "PAGE", "OF"), width=1000)
    else:
        click.echo("No views match." if patient or since else "Nobody has viewed anything.")
