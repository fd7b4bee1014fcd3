"""`readback divergence` and `readback replay`, and how every report of divergence is given."""

import functools
import gc
import os
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from readback_proxy.cli.options import LEDGER, examples, json_flag, open_ledger, print_json, since_flag, with_settings
from readback_proxy.errors import Problem
from readback_proxy.ledger.reader import Filter
from readback_proxy.settings import Settings

if TYPE_CHECKING:
    from readback_proxy.replay.journal import Past
    from readback_rules.replay.comparing import Known
    from readback_rules.replay.gates import Gate
    from readback_rules.replay.measures import Report
    from readback_rules.replay.runs import Run

FAILED, UNDECIDED = 1, 3

html_flag = click.option("--html", "page", type=Path, metavar="FILE", help="Also write the report as one HTML file.")
gate_flag = click.option(
    "--fail-above",
    metavar="[MEASURE=]SHARE",
    help="Exit with 1 if a measure is above this, as in 0.1. It is `clinical`, or with --against `net`, unless named.",
)


@click.command(
    epilog=examples(
        "divergence monday.jsonl tuesday.jsonl --html report.html",
        "divergence --data-dir readback-data --agent-version 1.5 --against 1.4",
    )
)
@click.argument("files", nargs=-1, type=Path, metavar="[FILE]...")
@click.option("--against", multiple=True, metavar="FILE", help="Another agent's runs; for the ledger, another version.")
@click.option("--trial", metavar="ID", help="Report a `readback rerun` from the ledger again. `last` is the latest.")
@since_flag
@gate_flag
@html_flag
@json_flag
@with_settings(*LEDGER, "agent", "agent_version", "synonyms_file", "write_tools", "ignored_tools")
def divergence(
    settings: Settings,
    files: tuple[Path, ...],
    against: tuple[str, ...],
    trial: str | None,
    since: datetime | None,
    fail_above: str | None,
    page: Path | None,
    as_json: bool,
) -> int:
    """Measure how far the orders of a task's runs differ.

    It reads JSON lines of runs, or MedAgentBench's logs and task file. With no FILE, it reads the ledger's runs that
    name their task, of --agent and --agent-version if they are given, or else its last `rerun`.
    """
    from readback_proxy.replay import journal, sources
    from readback_rules.replay import measures

    if files and (trial or since):
        raise Problem("--trial and --since choose from the ledger; leave them out, or leave out FILE")
    check_writable(page)
    gc.disable()  # nothing here is garbage, and collecting would take a third of the time
    past = None
    if files:
        (ours, titles), others = sources.in_files(files, settings.tools()), list["Run"]()
        if against:
            others = sources.in_files([Path(name) for name in against], settings.tools(), titles)[0]
        if not ours or (against and not others):
            raise Problem(f"{against[0] if ours else files[0]} holds no run; give the agent's logs")
    else:
        (ours, others, past), titles = _in_ledger(settings, against, trial, since), {}
    gate, known = gate_of(fail_above, bool(others)), vocabulary_of(settings)
    report = measures.report(ours, known, titles)
    report.against = measures.against(ours, others, known) if others else None
    return present(report, gate, page, as_json, *(journal.about(past) if past else (None, ())))


@click.command(
    epilog=examples("replay --shadow-upstream https://staging.example.org/r4 --shadow-token-file staging.token")
)
@click.option("--run", metavar="NAME", help="Only this run's writes.")
@click.option("--patient", metavar="ID", help="Only this patient's.")
@since_flag
@json_flag
@with_settings(
    *LEDGER, "upstream", "upstream_aliases", "settle", "read_timeout",
    *("shadow_upstream", "shadow_token_file", "shadow_ca", "shadow_sample", "shadow_ignore"),
)  # fmt: skip
def replay(settings: Settings, run: str | None, patient: str | None, since: datetime | None, as_json: bool) -> int:
    """Send the ledger's writes to a shadow server, and compare what it stores. This copies patient data to it.

    It exits with 1 on a divergence, and else with 3 if a request failed or none could be compared.
    """
    import uvloop

    from readback_proxy.cli import replay_screens
    from readback_proxy.cli.printing import progress
    from readback_proxy.replay import from_ledger

    if not settings.shadow_upstream:
        raise Problem(
            "shadow_upstream: not set; give a second server, as in --shadow-upstream http://127.0.0.1:8090/fhir"
        )
    settings.check_for_shadow()
    with open_ledger(settings) as reader:
        where = Filter(run, patient and f"Patient/{patient.removeprefix('Patient/')}")
        exchanges = from_ledger.chosen(reader, where, _start(since))
        with progress("Replayed", len(exchanges)) as advance:
            report = uvloop.run(from_ledger.replay(settings, reader, exchanges, advance))
    if as_json:
        print_json(report)
    else:
        replay_screens.replayed(report)
    return FAILED if report["diverged"] else UNDECIDED if report["failed"] or not report["agreed"] else 0


def gate_of(given: str | None, is_against: bool) -> "Gate | None":
    from readback_rules.replay.gates import FIGURES, Gate

    if given is None:
        return None
    measure, _, share = given.replace(" ", "").rpartition("=")
    measure = measure.lower().replace("-", "_") or ("net" if is_against else "clinical")
    if measure not in (offered := [name for name in FIGURES if is_against or name != "net"]):
        raise Problem(f"--fail-above: there is no measure {measure!r} here; use one of {', '.join(offered)}")
    try:
        limit = float(share.removesuffix("%")) / (100 if share.endswith("%") else 1)
    except ValueError:
        limit = -1
    if not 0 <= limit <= 1:
        raise Problem(f"--fail-above: {share!r} is no share from 0 to 1; write it as in 0.1 or 10%")
    return Gate(measure, limit)


def vocabulary_of(settings: Settings) -> "Known":
    from readback_proxy.runs.vocabulary import read_synonyms, vocabulary

    return functools.partial(vocabulary, read_synonyms(settings.synonyms_file))


def check_writable(page: Path | None) -> None:
    if page and (page.is_dir() or not os.access(page if page.exists() else page.parent, os.W_OK)):
        raise Problem(f"--html: cannot write {page}; name a file in a folder that exists")
    if page and page.is_file() and page.stat().st_size and page.suffix.lower() not in (".html", ".htm"):
        raise Problem(f"--html: this would overwrite {page}; give a name that ends in .html")


def write_page(page: Path, content: str, mode: int = 0o600) -> None:
    """Most pages hold patient data, and are their owner's alone."""
    try:
        page.touch(mode)
        page.write_text(content, "utf-8", "replace")
    except OSError as error:
        raise Problem(f"--html: cannot write {page} ({error.strerror}); choose another file") from error


def present(
    report: "Report",
    gate: "Gate | None",
    page: Path | None,
    as_json: bool,
    more: dict[str, Any] | None = None,
    notes: Sequence[str] = (),
) -> int:
    from readback_rules.replay import gates

    gate = gate and gates.decided(gate, report, is_finished=not more or more["finished"])
    if page:
        from readback_exporters.pages import reports

        write_page(page, reports.of_divergence(report, gate, notes))
    if as_json:
        print_json(msgspec.structs.asdict(report) | {"gate": gate} | (more or {}))
    else:
        from readback_proxy.cli import replay_screens

        replay_screens.divergence(report, gate, notes)
    if gate:
        return {"failed": FAILED, "undecided": UNDECIDED}.get(gate.result, 0)
    return UNDECIDED * (not report.runs or bool(report.against and report.against.crashes and not report.against.tasks))


def _in_ledger(
    settings: Settings, against: Sequence[str], trial: str | None, since: datetime | None
) -> tuple[list["Run"], list["Run"], "Past | None"]:
    from readback_proxy.replay import journal, sources
    from readback_proxy.replay.trial import AGAINST

    with open_ledger(settings) as reader:
        live, known = [] if trial else sources.in_ledger(reader, _start(since)), journal.trials(reader)
        if trial or (known and not (live or since or against)):
            past = journal.past(reader, "".join(known[-1:]) if trial in (None, "last") else str(trial))
            if not past.done:
                raise Problem(f"--trial: {settings.home} has none such; it has {', '.join(known[-5:]) or 'none'}")
            click.echo(f"readback: this is trial {past.id}", err=True)
            of_this, of_other = ([one.run for one in past.done if one.detail.side == side] for side in ("", AGAINST))
            return of_this, of_other, past
    live = [one for one in live if settings.agent in ("", one.agent)]
    ours = [
        one for one in live if one.agent_version not in against and settings.agent_version in ("", one.agent_version)
    ]
    others = [one.run for one in live if one.agent_version in against]
    if not ours or (against and not others):
        what = f"no such runs{' of the other version' * bool(ours)}"
        raise Problem(f"{settings.home} holds {what}; a run counts if it sends X-Readback-Run and X-Readback-Task")
    if len(agents := sorted({f"{one.agent or 'unnamed'} {one.agent_version}".strip() for one in ours})) > 1:
        click.echo(
            f"readback: these runs are of {', '.join(agents[:5])}; choose with --agent and --agent-version", err=True
        )
    return [one.run for one in ours], others, None


def _start(since: datetime | None) -> float:
    return since.replace(tzinfo=UTC).timestamp() if since else 0


COMMANDS = (divergence, replay)
