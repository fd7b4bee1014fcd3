"""`readback report` and `readback views`, for those who oversee the agents and the console."""

from datetime import UTC, datetime
from pathlib import Path

import click

from readback_proxy.base.errors import Problem
from readback_proxy.cli import options
from readback_proxy.cli.options import LEDGER, examples, json_flag, open_ledger, print_json, since_flag, with_settings
from readback_proxy.cli.render.reports import check_writable, write_page
from readback_proxy.config.settings import Settings
from readback_rules.events import Viewed
from readback_rules.fhir.values import iso

USUAL_DAYS = 30


@click.command(epilog=examples("report --since 2026-10-01 --until 2026-12-31 --html fourth-quarter.html"))
@with_settings(*LEDGER)
@since_flag
@options.date_flag("--until", "To the end of this day.  [default: today]")
@click.option("--html", "page", type=Path, metavar="FILE", help="Where to write it.  [default: readback-report.html]")
@json_flag
def report(
    settings: Settings, since: datetime | None, until: datetime | None, page: Path | None, as_json: bool
) -> None:
    """Write each agent's scorecard as one HTML file, with no patient data. The period is 30 days unless given.

    With --json it prints the figures, and writes a file only with --html.
    """
    from readback_exporters.pages import reports
    from readback_proxy.ledger.queries import overviews
    from readback_rules.stats import scorecards

    last = scorecards.day_of((until or datetime.now(UTC)).date())
    if (first := scorecards.day_of(since.date()) if since else last - USUAL_DAYS + 1) > last:
        raise Problem("--since: it is after the end of the period; swap the dates")
    check_writable(page := page or (None if as_json else Path("readback-report.html")))
    with open_ledger(settings) as reader:
        found = scorecards.report(*overviews.tallies(reader, first, last), first, last)
        oldest = iso(reader.time_at(0))[:10]
    begins = oldest if oldest > str(found.first_day) else None
    if page:
        write_page(page, reports.of_scorecards(found, begins), mode=0o666)
    if as_json:
        print_json(found)
    else:
        click.echo(f"Wrote {page}, from {found.first_day} to {found.last_day}. Scorecards: {len(found.scorecards)}.")


@click.command(epilog=examples("views --patient Patient/123 --since 2026-10-01"))
@with_settings(*LEDGER)
@since_flag
@click.option("--patient", metavar="ID", help="Only views that showed a write, a finding or a run of theirs.")
@json_flag
def views(settings: Settings, since: datetime | None, patient: str | None, as_json: bool) -> None:
    """List who viewed what, in the console or through the API. Who acted is in each finding's history."""
    from readback_proxy.cli.render import terminal

    items = []
    with open_ledger(settings) as reader:
        theirs = set(reader.subjects_of(f"Patient/{patient.removeprefix('Patient/')}")) if patient else set()
        end, position = reader.last_position(), reader.first_position() - 1
        position = max(position, reader.position_before(since.timestamp(), end)) if since else position
        while position < end:
            entries, position = reader.after(position, [Viewed.TYPE], ("detail",))
            for time, event in ((entry.time, one) for entry in entries if isinstance(one := entry.event, Viewed)):
                by, of = event.detail and event.detail.by, event.subject.removeprefix("seen-")
                if not patient or not theirs.isdisjoint((of, *event.shown)):
                    items.append({"time": iso(time), "by": by, "page": event.page, "of": of, "shown": event.shown})
    if as_json:
        print_json({"items": items})
    elif items:
        rows = [
            (terminal.clock(str(one["time"])), one["by"], one["page"], one["of"] if one["of"] != one["page"] else "")
            for one in items
        ]
        terminal.show(terminal.table_of(rows, "TIME (UTC)", "WHO", "PAGE", "OF"), width=1000)
    else:
        click.echo("No view fits that." if patient or since else "Nobody has viewed anything.")


COMMANDS = (report, views)
