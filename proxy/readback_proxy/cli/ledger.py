"""Commands that look after the ledger."""

import contextlib
from pathlib import Path
from typing import Any

import click

from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_text
from readback_proxy.cli.common import FAILED, open_ledger, print_json, print_result, submit
from readback_proxy.cli.options import LEDGER, SUBMITTING, by_flag, examples, json_flag, with_settings
from readback_proxy.config.settings import Settings
from readback_proxy.ledger.maintenance import backup as backups
from readback_proxy.ledger.maintenance.verify import Gap, VerifyReport, format_head, heads_in
from readback_proxy.ledger.maintenance.verify import verify as verify_ledger
from readback_proxy.ledger.storage import schema
from readback_proxy.ledger.storage.encryption import Keys
from readback_proxy.ledger.storage.store import Store

_GAP_CAUSES = {
    "dropped": "the disk was failing, and more events were waiting than fit in memory",
    "unwritten": "the disk was failing, and the events that were waiting were never written",
    "killed": "Readback did not shut down cleanly. If its disk was working, no write is missing",
    "removed": "the ledger's files were removed",
    "replaced": "the ledger was replaced by another, or lost its end",
    "damaged": "the ledger was emptied or damaged",
    "changed": "another program changed the ledger's file, which seemed intact afterwards",
    "skipped": "events of the sidecar {origin} never arrived, and the hub stopped waiting for them",
}


@click.group(epilog=examples("ledger verify", "ledger backup monday.sqlite3"))
def ledger() -> None:
    """Verify, back up, trim or repair the ledger, which is Readback's log of events."""


@ledger.command(epilog=examples("ledger verify", "ledger verify --head readback.log"))
@with_settings(*LEDGER)
@click.option("--head", metavar="HEAD|FILE", help="A line saved from `ledger head`, or a file or log of such lines.")
@json_flag
def verify(settings: Settings, head: str | None, as_json: bool) -> int:
    """Check that no event was changed, removed or reordered."""
    kept = [] if head is None else heads_in(head) or heads_in(read_text("--head", Path(head)))
    if head is not None and not kept:
        raise Problem(f"--head: {head} holds no head; `readback ledger head` prints one")
    report = verify_ledger(settings.home, Keys.read(settings.encryption_key_file), kept)
    return _print_verification(report, as_json, f"The ledger is intact{', and holds the kept head' if kept else ''}")


@ledger.command(epilog=examples("ledger head >> heads.txt"))
@with_settings(*LEDGER)
@json_flag
def head(settings: Settings, as_json: bool) -> None:
    """Print the ledger's latest hash. Save it elsewhere, so that `verify --head` can show if events were cut off."""
    with open_ledger(settings) as reader:
        words = format_head(*reader.head())
    print_result({"head": words}, as_json, words)


@ledger.command(epilog=examples("ledger backup monday.sqlite3"))
@click.argument("file", type=Path)
@with_settings(*LEDGER)
@json_flag
def backup(settings: Settings, file: Path, as_json: bool) -> int:
    """Copy the ledger to a new file, and verify the copy. The proxy can keep running."""
    report = backups.back_up(_folder(settings), Keys.read(settings.encryption_key_file), file)
    return _print_verification(report, as_json, f"The backup {file} is intact", "backup")


@ledger.command(epilog=examples("ledger restore monday.sqlite3 --data-dir new-data"))
@click.argument("file", type=Path)
@with_settings(*LEDGER)
@json_flag
def restore(settings: Settings, file: Path, as_json: bool) -> int:
    """Verify a backup, and restore it into an empty --data-dir."""
    report = backups.restore(file, Keys.read(settings.encryption_key_file), _folder(settings))
    return _print_verification(report, as_json, f"The backup is restored in {settings.data_dir}", "backup")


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
    help="The patient's record number or other identifier. `SYSTEM|` says that they have none in that system.",
)
@click.option("--server", default="", metavar="NAME", help="The patient's FHIR upstream, if it has a name.")
@click.option("--url", default="", metavar="URL", help="That upstream's URL, if sidecars give its name to several.")
@click.option("--also", multiple=True, metavar="TEXT", help="Also erase whatever contains this name or number.")
@by_flag
@click.option("--reason", default="", metavar="TEXT", help="Why. This is stored, so do not name the patient.")
@click.option("--dry-run", is_flag=True, help="Only count what would be erased.")
@json_flag
def erase(settings: Settings, as_json: bool, **given: Any) -> int:
    """Erase everything that the ledger holds about one patient. This cannot be undone."""
    result = submit(settings, "erase", **given)
    print_result(result, as_json, _erasure_in_words(result))
    return FAILED if result["unattributed"] else 0


def _erasure_in_words(result: dict[str, Any]) -> str:
    counts = f"{result['writes']:,} writes, {result['findings']:,} findings and {result['other']:,} other records"
    words = f"Erased: {counts}. Backups keep what they held." if result["erased"] else f"Would erase: {counts}."
    if not any(result[name] for name in ("writes", "findings", "other", "unattributed")):
        words = "The ledger holds nothing of this patient. If that is a surprise, check the id."
    if result["of_others"]:
        words += f" Of those writes, {result['of_others']:,} are for other patients."
    if result["erased"] and result["sidecars"]:
        words += " Sidecars are asked to erase their copies; `readback fleet status` shows any that has not answered."
    if result["set_aside"]:
        words += f" Ledgers that were set aside may still hold this patient; delete {', '.join(result['set_aside'])}."
    if result["obstacle"]:
        words += f" As things stand, {result['obstacle']}."
    if count := result["unattributed"]:
        writes = ", ".join(result["unattributed_writes"][:5]) + (", and more in --json" if count > 5 else "")
        words += (
            f"\nNOT COMPLETE: {count:,} other writes remain that could be this patient's. Readback cannot tell whom "
            "they name. Run this again with the patient's id, an --identifier 'SYSTEM|VALUE' for each of their "
            f"numbers, and --also for their name. `readback show ID` shows a write: {writes}."
        )
    return words


@ledger.command(epilog=examples("ledger prune --retention-days 365"))
@with_settings(*SUBMITTING, "retention_days")
@json_flag
def prune(settings: Settings, as_json: bool) -> None:
    """Remove all events older than --retention-days now. This cannot be undone."""
    if settings.retention_days is None:
        raise Problem("retention_days: not set; give how long events are kept, as in --retention-days 365")
    result = submit(settings, "prune", older_than_days=settings.retention_days)
    held = f" {result['held_back']:,} more are kept for a check, a followed order, an exporter or a critical finding."
    print_result(result, as_json, f"{result['cut']:,} events were removed.{held if result['held_back'] else ''}")


@ledger.command(epilog=examples("ledger rekey --encryption-key-file ledger.key"))
@with_settings(*SUBMITTING)
@json_flag
def rekey(settings: Settings, as_json: bool) -> None:
    """Encrypt the whole ledger again with the first key in the key file. The proxy can keep running."""
    result = submit(settings, "rekey", key_id=Keys.read(settings.encryption_key_file).current)
    done = f"{result['blobs']:,} items were encrypted again, and the ledger needs only the key {result['key_id']}."
    print_result(result, as_json, f"{done} Keep the old keys for as long as you keep older backups.")


@ledger.command(epilog=examples("ledger rebuild --data-dir readback-data"))
@with_settings(*LEDGER)
def rebuild(settings: Settings) -> None:
    """Upgrade the ledger to this release's format, and rebuild its indexes. Stop the proxy first."""
    if not settings.database:
        schema.require(settings.data_dir)
    folder = None if settings.database else settings.data_dir
    with contextlib.closing(Store(folder, Keys.read(settings.encryption_key_file), home=settings.home)) as store:
        store.rebuild()
        click.echo("The indexes were rebuilt.")


def _folder(settings: Settings) -> Path:
    if settings.database:
        raise Problem(
            "database: a ledger in PostgreSQL is backed up with PostgreSQL's tools; use pg_dump and pg_restore"
        )
    return settings.data_dir


def _print_verification(report: VerifyReport, as_json: bool, success: str, what: str = "ledger") -> int:
    if as_json:
        print_json(report)
    elif report.intact:
        click.echo(f"{success}: {report.events:,} events.")
        if report.erased:
            click.echo(f"The content of {report.erased:,} of them was erased.")
        if report.cut:
            click.echo(f"Retention has removed {report.cut:,} earlier ones.")
    else:
        click.echo(f"The {what} is NOT intact. Keep a copy of it as it is.")
        for fault in report.faults:
            click.echo(f"  event {fault.position}: {fault.problem}" if fault.position else f"  {fault.problem}")
    if report.gaps and not as_json:
        click.echo("It has gaps, in which records were or may have been lost:")
        for gap in report.gaps:
            click.echo(f"  {_gap_in_words(gap)}")
    return 0 if report.intact else FAILED


def _gap_in_words(gap: Gap) -> str:
    start = f"from {gap.since} " if gap.since else ""
    count = f" {gap.events:,} events are missing." if gap.events else ""
    kept = f" The files are kept in {gap.kept}." if gap.kept else ""
    return f"{start}until {gap.until or 'now'}: {_GAP_CAUSES[gap.cause].format(origin=gap.origin)}.{count}{kept}"
