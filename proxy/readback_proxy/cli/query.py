"""Commands that read the ledger. They work whether or not a proxy is running."""

import asyncio
import sys
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta

import click

from readback_proxy.base.errors import Problem
from readback_proxy.cli.common import open_ledger, pages_since, print_json, print_result
from readback_proxy.cli.options import LEDGER, Command, examples, json_flag, number_flag, since_flag, with_settings
from readback_proxy.config.settings import Settings
from readback_proxy.ledger.queries import order_views, run_views, views, write_views
from readback_proxy.ledger.queries.filters import FINDINGS, ORDERS, RUNS, WRITES, Listing
from readback_proxy.ledger.storage.follower import Follower
from readback_proxy.ledger.storage.reader import PAGE, Filter, Reader
from readback_rules.events import UNSETTLED, Cleared, Entry, Judged, Raised, Reviewed
from readback_rules.fhir.bodies import dump
from readback_rules.fhir.values import iso

_DEFAULT_LIMIT = 50
_PROPOSAL_DAYS = 90  # A proposed suppression expires after so many days.
_FORMATS = ("csv", "jsonl", "auditevent")

_run_flag = click.option("--run", metavar="NAME", help="Only this run (one session of an agent).")
_patient_flag = click.option("--patient", metavar="Patient/ID", help="Only this patient.")
_limit_flag = click.option(
    "--limit",
    type=click.IntRange(1, 10**9),
    metavar="NUMBER",
    help=f"How many of the latest to list.  [default: {_DEFAULT_LIMIT}; with --json, all]",
)


def _choice_flag(listing: Listing, name: str, more: str = "") -> Callable[[Command], Command]:
    choices = listing.choices[name]
    about = f"Only this {name}: {', '.join(choices)}.{more}"
    return click.option(f"--{name}", type=click.Choice(choices), metavar=name.upper(), help=about)


@click.command(epilog=examples("writes --patient Patient/123", "writes --verdict not_stored --json"))
@with_settings(*LEDGER)
@_run_flag
@_patient_flag
@_choice_flag(WRITES, "verdict")
@_limit_flag
@json_flag
def writes(settings: Settings, limit: int | None, as_json: bool, **filters: str | None) -> None:
    """List the agent's writes, oldest first. Each one's verdict says whether it was stored as sent."""
    _list(settings, WRITES, WRITES.filter(filters), limit, as_json)


@click.command(epilog=examples("orders --patient Patient/123", "orders --outcome unsigned --json"))
@with_settings(*LEDGER)
@_run_flag
@_patient_flag
@_choice_flag(ORDERS, "outcome")
@_choice_flag(ORDERS, "source")
@_limit_flag
@json_flag
def orders(settings: Settings, limit: int | None, as_json: bool, **filters: str | None) -> None:
    """List the agent's orders and suggestions, oldest first. Each one's outcome says what became of it."""
    _list(settings, ORDERS, ORDERS.filter(filters), limit, as_json)


@click.command(epilog=examples("findings --state open --severity critical"))
@with_settings(*LEDGER)
@_run_flag
@_patient_flag
@_choice_flag(FINDINGS, "kind")
@_choice_flag(FINDINGS, "severity")
@_choice_flag(FINDINGS, "state")
@click.option("--cause", metavar="ID", help="Only this cause. `readback causes` lists their ids.")
@_limit_flag
@json_flag
def findings(settings: Settings, limit: int | None, as_json: bool, **filters: str | None) -> None:
    """List the problems that a person should look at, oldest first."""
    _list(settings, FINDINGS, FINDINGS.filter(filters), limit, as_json)


@click.command(epilog=examples("runs --patient Patient/123"))
@with_settings(*LEDGER)
@_run_flag
@_patient_flag
@_limit_flag
@json_flag
def runs(settings: Settings, limit: int | None, as_json: bool, **filters: str | None) -> None:
    """List the agent's sessions (runs) of which Readback saw a conversation or a note, oldest first."""
    _list(settings, RUNS, RUNS.filter(filters), limit, as_json)


@click.command(epilog=examples("causes", "causes --state suppressed"))
@with_settings(*LEDGER)
@_choice_flag(FINDINGS, "state", "  [default: open and acknowledged]")
@json_flag
def causes(settings: Settings, state: str | None, as_json: bool) -> None:
    """Group findings by their likely cause, the most dangerous first."""
    from readback_proxy.cli.render import screens

    with open_ledger(settings) as reader:
        items = views.causes(reader, [state] if state else UNSETTLED)
    print_result({"items": items}, as_json, lambda _: screens.causes(items))


@click.command(epilog=examples("baseline --owner 'Pharmacy informatics' > suppressions.yaml"))
@with_settings(*LEDGER)
@number_flag("--days", click.FloatRange(0, min_open=True), 7, "How many of the ledger's first days to read.")
@number_flag("--least", click.IntRange(1), 5, "Propose a suppression only if at least this many writes need it.")
@click.option("--owner", default="", metavar="NAME", help="Who is responsible for the suppressions.")
@json_flag
def baseline(settings: Settings, days: float, least: int, owner: str, as_json: bool) -> None:
    """Propose suppressions for a server's frequent, harmless findings, as a file to review. It changes nothing."""
    from readback_proxy.config import suppressions
    from readback_proxy.ledger.queries.baseline_samples import samples
    from readback_rules.findings.baseline import habits

    with open_ledger(settings) as reader:
        found = habits(samples(reader, reader.time_at(0) + days * 86400), least)
    expires = datetime.now(UTC).date() + timedelta(days=_PROPOSAL_DAYS)
    if as_json:
        items = [habit._asdict() | {"match": habit.match and dict(habit.match), "writes": n} for habit, n in found]
        print_json({"items": items, "expires": expires})
        return
    click.echo(f"# Proposed from the ledger's first {days:g} days. Have a clinician read each, and name its owner.")
    click.echo("\n".join(suppressions.proposal(found, owner, expires)) or f"# No habit showed in {least} writes.")


@click.command(epilog=examples("changes --limit 10"))
@with_settings(*LEDGER)
@number_flag("--limit", click.IntRange(1, 10**6), _DEFAULT_LIMIT, "How many of the latest to list.")
@json_flag
def changes(settings: Settings, limit: int, as_json: bool) -> None:
    """List changes to the mode, severities, suppressions and tokens, oldest first."""
    from readback_proxy.cli.render import screens

    with open_ledger(settings) as reader:
        found = views.configurations(reader, limit + 1)
    items = found[-limit:]
    before = found[0] if len(found) > limit else {}
    print_result({"items": items}, as_json, lambda _: screens.changes(items, before))


@click.command(epilog=examples("show f1c0ffee0123456789ab", "show 6b2f1c40a1b2c3d4e5f6 --bodies"))
@click.argument("subject", metavar="ID")
@with_settings(*LEDGER)
@click.option("--bodies", is_flag=True, help="Also print the request, the answer and the stored resource as JSON.")
@json_flag
def show(settings: Settings, subject: str, bodies: bool, as_json: bool) -> None:
    """Show the full history of a write, an order, a run or a finding. A run can also be given by its name."""
    from readback_proxy.cli.render import runs, screens

    with open_ledger(settings) as reader:
        finding = next(iter(views.findings(reader, [subject])), None)
        if finding:
            write_ids, run_id = finding["writes"], finding["run_id"] or ""
        else:
            named = reader.runs(Filter(run=subject), limit=1, newest=True)
            write_ids, run_id = [subject], named[0][1] if named else subject
        histories = [history for write in write_ids if (history := write_views.write_in_full(reader, write))]
        run = run_views.run_in_full(reader, run_id)
        # An order that began as a write is shown with that write.
        order_ids = [] if histories or run else finding["orders"] if finding else [subject]
        its_orders = [order for name in order_ids if (order := order_views.order_in_full(reader, name))]
    if not (histories or its_orders or finding or run):
        fix = "`readback writes`, `orders`, `runs` and `findings` list ids"
        raise Problem(f"there is no write, order, run or finding {subject!r} in {settings.home}; {fix}")
    if as_json:
        print_json(
            finding | {"stories": histories, "run_story": run} if finding else run or (histories or its_orders)[0]
        )
    elif run:
        runs.history(run, bodies, finding)
    else:
        screens.histories(histories or its_orders, bodies, finding)


@click.command(epilog=examples("tail --lines 20"))
@with_settings(*LEDGER)
@number_flag("-n --lines", click.IntRange(0, PAGE), 10, "How many past verdicts to print first.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object per line.")
def tail(settings: Settings, lines: int, as_json: bool) -> None:
    """Follow verdicts and findings as they come."""
    from readback_proxy.cli.render import screens

    def print_update(entry: Entry) -> None:
        what, view = ("write", views.writes) if isinstance(entry.event, Judged) else ("finding", views.findings)
        for item in view(reader, [entry.event.subject]):
            if as_json:
                print_json({what: item})
            else:
                screens.update(item, iso(entry.time))

    async def follow(start: int) -> None:
        follower = Follower(reader, start, (Judged.TYPE, Raised.TYPE, Cleared.TYPE, Reviewed.TYPE), print_update)
        while True:
            await follower.catch_up()
            await asyncio.sleep(0.2)

    with open_ledger(settings) as reader:
        click.echo(screens.CAVEAT, err=True)
        asyncio.run(follow(reader.position_before_latest(Judged.TYPE, lines)))


@click.command(epilog=examples("export --format csv --since 2026-10-01 > october.csv"))
@with_settings(*LEDGER, "upstream")
@click.option("--format", "form", type=click.Choice(_FORMATS), default="csv", help="The output format.  [default: csv]")
@since_flag
def export(settings: Settings, form: str, since: datetime | None) -> None:
    """Print a row for each verdict, and each change to an outcome or a finding. The output holds patient data."""
    from readback_exporters import auditevent, files, sinks

    out = sys.stdout.buffer
    with open_ledger(settings) as reader:
        if form == "auditevent" and not settings.server_urls:
            raise Problem("upstream: an AuditEvent names the server; give the --upstream of `readback serve`")
        audit = auditevent.AuditEvents(settings.server_urls)
        encode = {"csv": files.as_csv, "jsonl": files.as_jsonl, "auditevent": audit.as_ndjson}[form]
        out.write(files.CSV_HEAD if form == "csv" else b"")
        for entries in pages_since(reader, since, auditevent.TYPES if form == "auditevent" else files.TYPES):
            out.write(encode(list(filter(sinks.is_news, entries))))
    out.flush()


def _list(settings: Settings, listing: Listing, where: Filter, limit: int | None, as_json: bool) -> None:
    with open_ledger(settings) as reader:
        limit = limit or (None if as_json else _DEFAULT_LIMIT)
        latest = listing.find(reader, where, 0, limit + 1, newest=True) if limit else []
        has_older = limit is not None and len(latest) > limit
        items = _items(reader, listing, where, latest[0][0] if has_older else 0, latest[-1][0] if latest else None)
        if as_json:  # Items are printed one by one, since a ledger can be larger than memory.
            out = sys.stdout.buffer
            out.write(b'{"items":[')
            out.writelines((b"," if number else b"") + dump(item) for number, item in enumerate(items))
            out.write(b'],"has_older":' + dump(has_older) + b"}\n")
            out.flush()
        else:
            from readback_proxy.cli.render import runs, screens

            screens_by_query = {Reader.writes: screens.writes, Reader.orders: screens.orders, Reader.runs: runs.runs}
            screens_by_query.get(listing.find, screens.findings)(list(items), has_older)


def _items(reader: Reader, listing: Listing, where: Filter, after: int, end: int | None) -> Iterator[views.Item]:
    end = reader.last_position() if end is None else end
    while page := [(position, item) for position, item in listing.find(reader, where, after) if position <= end]:
        yield from listing.view(reader, [item for _, item in page])
        after = page[-1][0]
