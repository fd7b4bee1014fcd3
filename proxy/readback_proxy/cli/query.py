"""Commands that read the ledger. They work whether or not a proxy is running."""

import asyncio
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import click

from readback_proxy.base.errors import Problem
from readback_proxy.cli.options import LEDGER, examples, json_flag, open_ledger, print_json, since_flag, with_settings
from readback_proxy.config.settings import Settings
from readback_proxy.ledger.queries import run_views, views
from readback_proxy.ledger.queries.filters import FINDINGS, RUNS, WRITES, Listing
from readback_proxy.ledger.storage.follower import Follower
from readback_proxy.ledger.storage.reader import PAGE, Filter, Reader
from readback_rules.events import UNSETTLED, Cleared, Entry, Judged, Raised, Reviewed
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.bodies import dump
from readback_rules.fhir.values import iso

SCREENFUL = 50
PROPOSED_DAYS = 90

_run = click.option("--run", metavar="NAME", help="Only this run.")
_patient = click.option("--patient", metavar="Patient/ID", help="Only this patient.")
_limit = click.option(
    "--limit",
    type=click.IntRange(1, 10**9),
    metavar="NUMBER",
    help=f"Only the latest so many.  [default: {SCREENFUL}; with --json, all]",
)


@click.command(epilog=examples("writes --patient Patient/123", "writes --verdict not_stored --json"))
@with_settings(*LEDGER)
@_run
@_patient
@click.option("--verdict", type=click.Choice(WRITES.choices["verdict"]), metavar="VERDICT", help="Only this verdict.")
@_limit
@json_flag
def writes(settings: Settings, limit: int | None, as_json: bool, **asked: str | None) -> None:
    """List writes and their verdicts, oldest first."""
    _list(settings, WRITES, WRITES.filter(asked), limit, as_json)


@click.command(epilog=examples("findings --state open --severity critical"))
@with_settings(*LEDGER)
@_run
@_patient
@click.option("--kind", type=click.Choice(FINDINGS.choices["kind"]), metavar="KIND", help="Only this kind.")
@click.option("--severity", type=click.Choice(FINDINGS.choices["severity"]), help="Only this severity.")
@click.option("--state", type=click.Choice(FINDINGS.choices["state"]), help="Only this state.")
@click.option("--cause", metavar="ID", help="Only this cause.")
@_limit
@json_flag
def findings(settings: Settings, limit: int | None, as_json: bool, **asked: str | None) -> None:
    """List what a person should look at, oldest first."""
    _list(settings, FINDINGS, FINDINGS.filter(asked), limit, as_json)


@click.command(epilog=examples("runs --patient Patient/123"))
@with_settings(*LEDGER)
@_run
@_patient
@_limit
@json_flag
def runs(settings: Settings, limit: int | None, as_json: bool, **asked: str | None) -> None:
    """List the runs whose conversations or notes were seen, oldest first."""
    _list(settings, RUNS, RUNS.filter(asked), limit, as_json)


@click.command(epilog=examples("causes", "causes --state suppressed"))
@with_settings(*LEDGER)
@click.option("--state", type=click.Choice(FINDINGS.choices["state"]), help="[default: open and acknowledged]")
@json_flag
def causes(settings: Settings, state: str | None, as_json: bool) -> None:
    """Group findings by their likely cause, the most dangerous first."""
    from readback_proxy.cli.render import screens

    with open_ledger(settings) as reader:
        items = views.causes(reader, [state] if state else UNSETTLED)
    if as_json:
        print_json({"items": items})
    else:
        screens.causes(items)


@click.command(epilog=examples("baseline --owner 'Pharmacy informatics' > suppressions.yaml"))
@with_settings(*LEDGER)
@click.option(
    "--days",
    type=click.FloatRange(0, min_open=True),
    default=7,
    metavar="NUMBER",
    help="How many of the ledger's first days to read.  [default: 7]",
)
@click.option(
    "--least",
    type=click.IntRange(1),
    default=5,
    metavar="NUMBER",
    help="In how many writes a habit must show.  [default: 5]",
)
@click.option("--owner", default="", metavar="NAME", help="Who answers for the suppressions.")
@json_flag
def baseline(settings: Settings, days: float, least: int, owner: str, as_json: bool) -> None:
    """Propose suppressions for a server's harmless habits, as a file to review. It changes nothing."""
    from readback_proxy.config import suppressions
    from readback_proxy.ledger.queries.baseline_samples import samples
    from readback_rules.findings.baseline import habits

    with open_ledger(settings) as reader:
        found = habits(samples(reader, reader.time_at(0) + days * 86400), least)
    expires = datetime.now(UTC).date() + timedelta(days=PROPOSED_DAYS)
    if as_json:
        items = [habit._asdict() | {"match": habit.match and dict(habit.match), "writes": n} for habit, n in found]
        print_json({"items": items, "expires": expires})
        return
    click.echo(f"# Proposed from the ledger's first {days:g} days. Have a clinician read each, and name its owner.")
    click.echo("\n".join(suppressions.proposal(found, owner, expires)) or f"# No habit showed in {least} writes.")


@click.command(epilog=examples("changes --limit 10"))
@with_settings(*LEDGER)
@click.option(
    "--limit", type=click.IntRange(1, 10**6), default=SCREENFUL, metavar="NUMBER", help="Only the latest so many."
)
@json_flag
def changes(settings: Settings, limit: int, as_json: bool) -> None:
    """List changes to the mode, severities, suppressions and tokens, oldest first."""
    from readback_proxy.cli.render import screens

    with open_ledger(settings) as reader:
        found = views.configurations(reader, limit + 1)
    items = found[-limit:]
    if as_json:
        print_json({"items": items})
    else:
        screens.changes(items, found[0] if len(found) > limit else {})


@click.command(epilog=examples("show f1c0ffee0123456789ab", "show 6b2f1c40a1b2c3d4e5f6 --bodies"))
@click.argument("subject", metavar="ID")
@with_settings(*LEDGER)
@click.option("--bodies", is_flag=True, help="Also print the request, the answer and the stored resource.")
@json_flag
def show(settings: Settings, subject: str, bodies: bool, as_json: bool) -> None:
    """Tell the whole story of one write, of a run by its id or name, or of what lies behind a finding."""
    from readback_proxy.cli.render import runs as run_screens
    from readback_proxy.cli.render import screens

    with open_ledger(settings) as reader:
        finding = next(iter(views.findings(reader, [subject])), None)
        told = (views.story(reader, write) for write in (finding["writes"] if finding else [subject]))
        stories = [story for story in told if story]
        named = [run_id for _, run_id in reader.runs(Filter(run=subject), limit=1, newest=True)]
        run = run_views.story(reader, (finding["run_id"] or "") if finding else next(iter(named), subject))
    if not stories and not finding and not run:
        fix = "`readback writes`, `runs` and `findings` list ids"
        raise Problem(f"there is no write, run or finding {subject!r} in {settings.home}; {fix}")
    if as_json:
        print_json(finding | {"stories": stories, "run_story": run} if finding else run or stories[0])
    elif run:
        run_screens.story(run, bodies)
    elif stories:
        screens.stories(stories, bodies)
    elif finding:
        screens.findings([finding], has_older=False)


@click.command(epilog=examples("tail --lines 20"))
@with_settings(*LEDGER)
@click.option(
    "-n",
    "--lines",
    type=click.IntRange(0, PAGE),
    default=10,
    metavar="NUMBER",
    help="Begin so many verdicts ago.  [default: 10]",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def tail(settings: Settings, lines: int, as_json: bool) -> None:
    """Follow verdicts and findings as they come."""
    from readback_proxy.cli.render import screens

    def announce(entry: Entry) -> None:
        what, view = ("write", views.writes) if isinstance(entry.event, Judged) else ("finding", views.findings)
        for item in view(reader, [entry.event.subject]):
            if as_json:
                print_json({what: item})
            else:
                screens.news(item, iso(entry.time))

    async def follow(start: int) -> None:
        follower = Follower(reader, start, (Judged.TYPE, Raised.TYPE, Cleared.TYPE, Reviewed.TYPE), announce)
        while True:
            await follower.catch_up()
            await asyncio.sleep(0.2)

    with open_ledger(settings) as reader:
        click.echo(screens.CAVEAT, err=True)
        asyncio.run(follow(reader.position_before_latest(Judged.TYPE, lines)))


@click.command(epilog=examples("export --format csv --since 2026-10-01 > october.csv"))
@with_settings(*LEDGER, "upstream")
@click.option("--format", "form", type=click.Choice(["csv", "jsonl", "auditevent"]), default="csv", show_default=True)
@since_flag
def export(settings: Settings, form: str, since: datetime | None) -> None:
    """Print a row for each verdict and each step of a finding. It holds patient data."""
    from readback_exporters import auditevent, files

    out = sys.stdout.buffer
    with open_ledger(settings) as reader:
        end, position = reader.last_position(), reader.first_position() - 1
        if since:
            position = max(position, reader.position_before(since.timestamp(), end))
        if form == "auditevent" and not settings.upstream:
            raise Problem("upstream: an AuditEvent names the server; give the --upstream of `readback serve`")
        audit = auditevent.AuditEvents(Base(settings.upstream).url)
        encode = {"csv": files.as_csv, "jsonl": files.as_jsonl, "auditevent": audit.as_ndjson}[form]
        out.write(files.CSV_HEAD if form == "csv" else b"")
        while position < end:
            entries, position = reader.after(
                position, auditevent.TYPES if form == "auditevent" else files.TYPES, ("detail",)
            )
            out.write(encode(entries))
    out.flush()


def _list(settings: Settings, listing: Listing, where: Filter, limit: int | None, as_json: bool) -> None:
    with open_ledger(settings) as reader:
        limit = limit or (None if as_json else SCREENFUL)
        latest = listing.find(reader, where, 0, limit + 1, newest=True) if limit else []
        has_older = limit is not None and len(latest) > limit
        items = _items(reader, listing, where, latest[0][0] if has_older else 0, latest[-1][0] if latest else None)
        if as_json:  # a piece at a time, since a ledger can be larger than memory
            out = sys.stdout.buffer
            out.write(b'{"items":[')
            out.writelines(b"," * bool(number) + dump(item) for number, item in enumerate(items))
            out.write(b'],"has_older":' + dump(has_older) + b"}\n")
            out.flush()
        else:
            from readback_proxy.cli.render import runs as run_screens
            from readback_proxy.cli.render import screens

            screen = screens.writes if listing is WRITES else run_screens.runs if listing is RUNS else screens.findings
            screen(list(items), has_older)


def _items(reader: Reader, listing: Listing, where: Filter, after: int, end: int | None) -> Iterator[views.Item]:
    end = reader.last_position() if end is None else end
    while page := [(position, item) for position, item in listing.find(reader, where, after) if position <= end]:
        yield from listing.view(reader, [item for _, item in page])
        after = page[-1][0]


COMMANDS = (writes, findings, runs, causes, show, tail, baseline, changes, export)
