"""Commands that look after the ledger."""

import contextlib
from pathlib import Path
from typing import Any

import click

from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_text
from readback_proxy.cli.options import (
    LEDGER,
    SUBMITTING,
    by_flag,
    examples,
    json_flag,
    open_ledger,
    print_json,
    submit,
    with_settings,
)
from readback_proxy.config.settings import Settings
from readback_proxy.ledger.maintenance import backup as backups
from readback_proxy.ledger.maintenance.verify import Gap, Report, head_in_words, heads_in
from readback_proxy.ledger.maintenance.verify import verify as verify_ledger
from readback_proxy.ledger.storage import schema
from readback_proxy.ledger.storage.encryption import Keys
from readback_proxy.ledger.storage.store import Store

_CAUSES = {
    "dropped": "more events waited for a failing disk than memory may hold",
    "unwritten": "events waited for a failing disk, and were not written",
    "killed": "Readback did not stop in order. If its disk was working, no write is missing",
    "removed": "the ledger's files were removed",
    "replaced": "the ledger was replaced by another, or lost its end",
    "damaged": "the ledger was emptied or damaged",
    "changed": "another program changed the ledger's file, which then seemed sound",
    "skipped": "events of the sidecar {origin} never arrived, and were given up",
}


@click.group(epilog=examples("ledger verify", "ledger backup monday.sqlite3"))
def ledger() -> None:
    """Check, back up, trim or repair the ledger."""


@ledger.command(epilog=examples("ledger verify", "ledger verify --head readback.log"))
@with_settings(*LEDGER)
@click.option("--head", metavar="HEAD|FILE", help="A head that was kept elsewhere, or a file or log that holds some.")
@json_flag
def verify(settings: Settings, head: str | None, as_json: bool) -> int:
    """Check that no event was changed, removed or reordered."""
    kept = [] if head is None else heads_in(head) or heads_in(read_text("--head", Path(head)))
    if head is not None and not kept:
        raise Problem(f"--head: {head} holds no head; `readback ledger head` prints one")
    report = verify_ledger(settings.home, Keys.read(settings.encryption_key_file), kept)
    return _report(report, as_json, f"The ledger is intact{', and holds the kept head' if kept else ''}")


@ledger.command(epilog=examples("ledger head >> heads.txt"))
@with_settings(*LEDGER)
@json_flag
def head(settings: Settings, as_json: bool) -> None:
    """Print the end of the chain. Keep it elsewhere, and `verify --head` shows if the ledger was cut short."""
    with open_ledger(settings) as reader:
        words = head_in_words(*reader.head())
    _say({"head": words}, as_json, words)


@ledger.command(epilog=examples("ledger backup monday.sqlite3"))
@click.argument("file", type=Path)
@with_settings(*LEDGER)
@json_flag
def backup(settings: Settings, file: Path, as_json: bool) -> int:
    """Copy the ledger to a new file, also while a proxy runs, and verify the copy."""
    report = backups.back_up(_folder(settings), Keys.read(settings.encryption_key_file), file)
    return _report(report, as_json, f"The backup {file} is intact", "backup")


@ledger.command(epilog=examples("ledger restore monday.sqlite3 --data-dir new-data"))
@click.argument("file", type=Path)
@with_settings(*LEDGER)
@json_flag
def restore(settings: Settings, file: Path, as_json: bool) -> int:
    """Verify a backup, and make a ledger of it in an empty --data-dir."""
    report = backups.restore(file, Keys.read(settings.encryption_key_file), _folder(settings))
    return _report(report, as_json, f"The backup is restored in {settings.data_dir}", "backup")


@ledger.command(
    epilog=examples(
        "ledger erase Patient/123 --also Quill --dry-run",
        "ledger erase --identifier 'urn:example:mrn|88771234' --dry-run",
        "ledger erase Patient/123 --also Quill --by 'privacy office' --reason 'ticket 4711'",
    )
)
@click.argument("patient", metavar="[Patient/ID]", default="")
@with_settings(*SUBMITTING)
@click.option(
    "--identifier",
    "identifiers",
    multiple=True,
    metavar="SYSTEM|VALUE",
    help="A record number or other identifier of theirs. `SYSTEM|` says that they have none there.",
)
@click.option("--also", multiple=True, metavar="TEXT", help="A name or number of theirs; what holds it goes too.")
@by_flag
@click.option("--reason", default="", metavar="TEXT", help="Why. It is kept, so it must not name the patient.")
@click.option("--dry-run", is_flag=True, help="Only count what would go.")
@json_flag
def erase(settings: Settings, as_json: bool, **given: Any) -> int:
    """Destroy all that the ledger holds of one patient. It cannot be undone."""
    result = submit(settings, "erase", **given)
    counts = f"{result['writes']:,} writes, {result['findings']:,} findings and {result['other']:,} other records"
    done = f"Erased: {counts}. Backups keep what they held." if result["erased"] else f"Would erase: {counts}."
    others = f" Of those writes, {result['of_others']:,} are for other patients." if result["of_others"] else ""
    if result["erased"] and result["sidecars"]:
        others += " Sidecars are asked to erase their copies; `readback fleet status` shows any that has not answered."
    left = result["unattributed"]
    if not result["writes"] + result["findings"] + result["other"] + left:
        done = "The ledger holds nothing of this patient. If that is a surprise, check the id."
    if result["set_aside"]:
        others += f" Ledgers that were set aside may still hold this patient; delete {', '.join(result['set_aside'])}."
    obstacle = f" As things stand, {result['obstacle']}." if result["obstacle"] else ""
    _say(
        result, as_json, done + others + obstacle + (_unattributed(left, result["unattributed_writes"]) if left else "")
    )
    return 1 if left else 0


def _unattributed(count: int, writes: list[str]) -> str:
    return (
        f"\nNOT COMPLETE: {count:,} other writes stay that could be this patient's. Readback cannot tell whom they "
        "name. Run this again with the patient's id, an --identifier 'SYSTEM|VALUE' for each of their numbers, and "
        f"--also for their name. `readback show ID` shows a write: {', '.join(writes[:5])}"
        f"{', and more in --json' * (count > 5)}."
    )


@ledger.command(epilog=examples("ledger prune --retention-days 365"))
@with_settings(*SUBMITTING, "retention_days")
@json_flag
def prune(settings: Settings, as_json: bool) -> None:
    """Remove all events older than --retention-days now. It cannot be undone."""
    if settings.retention_days is None:
        raise Problem("retention_days: not set; give how long events are kept, as in --retention-days 365")
    result = submit(settings, "prune", older_than_days=settings.retention_days)
    held = f" {result['held_back']:,} more wait for an open check, an exporter, or a critical finding."
    _say(result, as_json, f"{result['cut']:,} events were removed.{held if result['held_back'] else ''}")


@ledger.command(epilog=examples("ledger rekey --encryption-key-file ledger.key"))
@with_settings(*SUBMITTING)
@json_flag
def rekey(settings: Settings, as_json: bool) -> None:
    """Encrypt the whole ledger with the first key of the key file, also while a proxy runs."""
    result = submit(settings, "rekey", key_id=Keys.read(settings.encryption_key_file).current)
    done = f"{result['blobs']:,} blobs were encrypted anew, and the ledger needs only the key {result['key_id']}."
    _say(result, as_json, f"{done} Keep the old keys for as long as their backups.")


@ledger.command(epilog=examples("ledger rebuild --data-dir readback-data"))
@with_settings(*LEDGER)
def rebuild(settings: Settings) -> None:
    """Bring the ledger to this release's format, and make its indexes again. Stop the proxy first."""
    if not settings.database:
        schema.require(settings.data_dir)
    folder, keys = None if settings.database else settings.data_dir, Keys.read(settings.encryption_key_file)
    with contextlib.closing(Store(folder, keys, home=settings.home)) as store:
        store.rebuild()
        click.echo("The indexes were made again.")


def _folder(settings: Settings) -> Path:
    if settings.database:
        raise Problem("database: a ledger in PostgreSQL is backed up with its tools; use pg_dump and pg_restore")
    return settings.data_dir


def _say(result: dict[str, Any], as_json: bool, words: str) -> None:
    (print_json if as_json else click.echo)(result if as_json else words)


def _report(report: Report, as_json: bool, success: str, what: str = "ledger") -> int:
    if as_json:
        print_json(report)
    elif report.intact:
        click.echo(f"{success}: {report.events:,} events.")
        notes = (
            (report.erased, "The content of {:,} of them was erased."),
            (report.cut, "Retention has removed {:,} earlier ones."),
        )
        for count, note in notes:
            if count:
                click.echo(note.format(count))
    else:
        click.echo(f"The {what} is NOT intact. Keep a copy of it as it is.")
        for fault in report.faults:
            click.echo(f"  event {fault.position}: {fault.problem}" if fault.position else f"  {fault.problem}")
    if report.gaps and not as_json:
        click.echo("It has gaps, in which records were or may have been lost:")
        for gap in report.gaps:
            click.echo(f"  {_gap_in_words(gap)}")
    return 0 if report.intact else 1


def _gap_in_words(gap: Gap) -> str:
    span = f"{f'from {gap.since} ' if gap.since else ''}until {gap.until or 'now'}"
    count = f" {gap.events:,} events are missing." if gap.events else ""
    kept = f" The files are kept in {gap.kept}." if gap.kept else ""
    return f"{span}: {_CAUSES[gap.cause].format(origin=gap.origin)}.{count}{kept}"


COMMANDS = (ledger,)
