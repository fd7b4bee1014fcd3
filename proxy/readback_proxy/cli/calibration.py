"""`readback calibration` and `readback outcomes`."""

import contextlib
import gc
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from readback_proxy.base.errors import Problem
from readback_proxy.cli.common import INVALID, UNDECIDED, open_ledger, print_json, print_result, run_async
from readback_proxy.cli.options import LEDGER, SERVER, SUBMITTING, caller_flags, examples, json_flag, with_settings
from readback_proxy.cli.render.reports import check_writable, html_flag, write_page
from readback_proxy.config.settings import Settings
from readback_rules import servers
from readback_rules.fhir.types import RESOURCE_TYPES
from readback_rules.risks.predictions import DEATH, STAY, name_of, spelling

if TYPE_CHECKING:
    from readback_proxy.credentials.credential import Credential
    from readback_proxy.ledger.queries.risks import Risks
    from readback_rules.fhir.bodies import Resource
    from readback_rules.risks.joining import Joined
    from readback_rules.risks.outcome_reads import CustomOutcome

_COUNT_LABELS = {
    "recorded": "Outcomes recorded",
    "unchanged": "Already in the ledger",
    "not_known": "Not known yet",
    "not_predicted": "Rows that match no prediction",
    "undefined": "Predictions of another outcome, which needs --where or an import",
}

aliases_flag = click.option(
    "--predicted-as", "aliases", multiple=True, metavar="TEXT", help="A text or code that agents use for this outcome."
)


@click.command(
    epilog=examples(
        "calibration predictions.csv --html calibration.html",
        "calibration --data-dir readback-data --outcome in_hospital_death --json",
    )
)
@click.argument("file", required=False, type=Path)
@click.option("--outcome", default="", metavar="NAME", help="Only this outcome, such as in_hospital_death.")
@html_flag
@json_flag
@with_settings(*LEDGER, "risk_scale")
def calibration(settings: Settings, file: Path | None, outcome: str, page: Path | None, as_json: bool) -> int:
    """Score agents' risk predictions against what happened.

    FILE is a CSV with the columns probability and outcome, and optionally agent, case, inputs and outcome_name. Without
    FILE, it reads the RiskAssessments in the ledger, and the outcomes that `readback outcomes` has recorded. It exits
    with 3 if nothing could be scored.
    """
    from readback_proxy.calibration import from_csv
    from readback_rules.stats.calibration import report

    check_writable(page)
    gc.disable()  # Little here becomes garbage, and collecting would scan every prediction many times.
    only = name_of(outcome)
    found = report(*(from_csv.read(file, only) if file else _rows_in_ledger(settings, only, is_for_sharing=bool(page))))
    if page:
        from readback_exporters.pages import reports

        write_page(page, reports.of_calibration(found), 0o644)
    if as_json:
        print_json(found)
    else:
        from readback_proxy.cli.render.calibration import show_calibration

        show_calibration(found)
    return 0 if found.used else UNDECIDED


@click.group(epilog=examples("outcomes import deaths.csv --outcome in_hospital_death"))
def outcomes() -> None:
    """Record what happened to the patients whose risk an agent predicted."""


@outcomes.command(
    epilog=examples(
        "outcomes find --upstream https://fhir.example.org/r4 --read-token-file read.token",
        "outcomes find --upstream https://fhir.example.org/r4 --outcome sepsis --type Condition"
        " --where \"code.coding.code = '91302008'\" --within 7",
    )
)
@click.option("--outcome", default="", metavar="NAME", help="Only this outcome. With --where, a name for your own.")
@aliases_flag
@click.option("--type", "resource_type", default="", metavar="TYPE", help="The resource type that shows your outcome.")
@click.option(
    "--where", default="", metavar="FHIRPATH", help="What must be true of a resource for it to show your outcome."
)
@click.option(
    "--within",
    type=click.FloatRange(0, 36500, min_open=True),
    metavar="DAYS",
    help="How soon after the prediction your outcome must occur.  [default: during the stay]",
)
@click.option("--again", is_flag=True, help="Also recheck the outcomes that were found earlier.")
@with_settings(*SUBMITTING, *SERVER, "read_rate")
@caller_flags
@json_flag
def find(settings: Settings, caller: "Credential", again: bool, as_json: bool, **defining: Any) -> int:
    """Search the record for in-hospital deaths and long stays, or for an outcome of your own.

    It only reads the server. Run it daily. If a chart cannot be read, it records the others and exits with 2.
    """
    from readback_proxy.calibration import outcome_search, recording
    from readback_proxy.checks.reads import open_reads
    from readback_proxy.cli.render.terminal import progress
    from readback_rules.fhir.addresses import Base

    own = _definition(**defining)
    settings.check_for_upstream()
    risks = _risks(settings)
    asked, undefined = outcome_search.questions(risks, own, name_of(defining["outcome"]), again)
    asked = [query for query in asked if servers.split(query.patient)[0] == settings.server]
    if own and all({own.name, *own.predicted_as}.isdisjoint(one.names) for one in risks.predictions):
        raise Problem(f"--outcome: no agent predicted {own.name}; give the agents' text or code with --predicted-as")

    async def search() -> outcome_search.Search:
        async with contextlib.AsyncExitStack() as stack:
            base, reads = Base(settings.upstream, settings.upstream_aliases), open_reads(stack, settings)
            with progress("Cases", len(asked)) as advance:
                return await outcome_search.find(asked, own, base, reads, caller, advance)

    found, not_known, unreadable = run_async(search())
    changed = [one for one in found if one != risks.outcomes.get(one.patients[0], one.encounter, one.name)]
    recording.keep(settings, changed)
    counts = {"recorded": len(changed), "unchanged": len(found) - len(changed), "not_known": not_known}
    _print_counts(counts | {"undefined": undefined}, dict(unreadable), as_json)
    return INVALID if unreadable else 0


@outcomes.command("import", epilog=examples("outcomes import deaths.csv --outcome in_hospital_death"))
@click.argument("file", type=Path)
@click.option("--outcome", default="", metavar="NAME", help="The outcome's name, for rows that have no outcome_name.")
@aliases_flag
@with_settings(*SUBMITTING)
@json_flag
def import_(settings: Settings, file: Path, outcome: str, aliases: tuple[str, ...], as_json: bool) -> None:
    """Read outcomes from a CSV with the columns patient and outcome, and optionally encounter, known and outcome_name.

    `known` is when the outcome became known, and defaults to now. Only predictions made before then are scored.
    """
    from readback_proxy.calibration import outcome_import, recording

    if aliases and not outcome:
        raise Problem("--predicted-as: it has no effect alone; give --outcome too")
    changed, counts = outcome_import.read(file, _risks(settings), name_of(outcome), tuple(map(spelling, aliases)))
    recording.keep(settings, changed)
    _print_counts({"recorded": len(changed)} | counts, {}, as_json)


def _risks(settings: Settings) -> "Risks":
    from readback_proxy.ledger.queries import risks

    with open_ledger(settings) as reader:
        return risks.read(reader)


def _rows_in_ledger(settings: Settings, only: str, is_for_sharing: bool) -> "Joined":
    from readback_rules.risks.joining import join, labelled

    scales = settings.risk_scales()
    predictions, known = _risks(settings)
    if only and not any(only in (*one.names, *known.names_of(one)) for one in predictions):
        raise Problem(f"--outcome: {settings.home} holds no prediction of {only}; leave it out to see those it has")
    if is_for_sharing:
        predictions, scales = labelled(predictions, scales)
    joined = join(predictions, known, scales, only)
    if not predictions:
        joined.notes.append("The ledger holds no stored RiskAssessment. To score a CSV, give it as FILE.")
    elif joined.left_out["outcome_unknown"] and not joined.rows:
        joined.notes.append("Bring outcomes in with `readback outcomes find` or `readback outcomes import`.")
    return joined


def _definition(
    outcome: str, aliases: tuple[str, ...], resource_type: str, where: str, within: float | None
) -> "CustomOutcome | None":
    """Return the outcome that the flags define, or None if they ask only for built-in ones."""
    from readback_proxy.calibration.outcome_import import MAX_NAME_LENGTH
    from readback_rules.risks.outcome_reads import CustomOutcome
    from readback_rules.verdicts.case import Doubt

    name = name_of(outcome)
    if not (where or resource_type or within or aliases) and (name in ("", DEATH) or STAY.fullmatch(name)):
        return None
    if not (where and resource_type and 0 < len(name) <= MAX_NAME_LENGTH):
        raise Problem(f"--outcome: use {DEATH} or stay_over_N_days, or define another with --type and --where")
    if resource_type not in RESOURCE_TYPES:
        raise Problem(f"--type: {resource_type!r} is not a FHIR resource type; write it as in Condition")
    from readback_proxy.workflows.time_limit import time_limit
    from readback_rules.fhir.fhirpath import Expression, ExpressionFailed, LimitExceeded

    try:
        expression = Expression(where, ("encounter",))
    except ValueError as error:
        raise Problem(f"--where: {error}") from error

    def holds(resource: "Resource", encounter: "Resource | None") -> bool:
        try:
            with time_limit("--where"):
                return expression.holds(resource, encounter=encounter or [])
        except LimitExceeded as error:
            raise Doubt(f"--where needed too much time or memory on a {resource_type}") from error
        except ExpressionFailed as error:
            raise Doubt(f"--where could not be evaluated on a {resource_type}") from error

    return CustomOutcome(name, tuple(map(spelling, aliases)), resource_type, holds, within, where)


def _print_counts(counts: dict[str, int], unreadable: dict[str, int], as_json: bool) -> None:
    shown = [f"{_COUNT_LABELS[what]}: {count:,}." for what, count in counts.items() if count or what == "recorded"]
    reasons = [f"Not read, since {reason}: {count:,}." for reason, count in unreadable.items()]
    print_result(counts | {"unreadable": unreadable}, as_json, "\n".join([" ".join(shown), *reasons]))
