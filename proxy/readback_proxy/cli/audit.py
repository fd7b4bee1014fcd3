"""`readback audit`."""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from readback_proxy.cli.options import (
    LOCAL,
    SERVER,
    caller_flags,
    examples,
    json_flag,
    open_ledger,
    print_json,
    with_settings,
)
from readback_proxy.config.settings import Settings

if TYPE_CHECKING:
    from readback_proxy.credentials.caller import Credential

_SETTINGS = ("write_tools", "note_tools", "ignored_tools", "synonyms_file", "claims_url", "claims_model",
             "claims_key_file", "tap_ca", "severities", "high_alert_drugs", "read_rate")  # fmt: skip
_AT_ONCE = 8


@click.command(
    epilog=examples(
        "audit session.har", "audit runs.jsonl --upstream https://fhir.example.org/r4 --token-file agent.token"
    )
)
@click.argument("files", nargs=-1, required=True, type=Path, metavar="FILE...")
@with_settings(*LOCAL, *SERVER, *_SETTINGS)
@caller_flags
@json_flag
def audit(
    settings: Settings, files: tuple[Path, ...], token_file: Path | None, headers: tuple[str, ...], as_json: bool
) -> int:
    """Check what agents were told and claimed, in MedAgentBench logs, transcripts and HAR files.

    They are held against the ledger of --data-dir, the server of --upstream, or both; with neither, against themselves.
    It only reads. It exits with 1 on a critical finding, and else with 2 if something could not be read.
    """
    import uvloop

    from readback_proxy.base import logs
    from readback_proxy.cli.render import runs
    from readback_proxy.doctor.diagnosis import credential

    logs.configure("warning")
    settings.check_for_claims()
    report, is_whole = uvloop.run(_audit(settings, files, credential(token_file, headers)))
    if as_json:
        print_json(report)
    else:
        runs.audit(report)
    found = {(item["severity"], item["kind"]) for item in report["findings"]}
    if any(severity == "critical" for severity, _ in found):
        return 1
    return 2 if not is_whole or (settings.upstream and ("warning", "unverifiable") in found) else 0


async def _audit(settings: Settings, paths: tuple[Path, ...], caller: "Credential") -> tuple[dict[str, Any], bool]:
    """Give the report, and whether all of the files was read."""
    import asyncio

    from readback_proxy.audit import files
    from readback_proxy.audit.auditor import Auditor
    from readback_proxy.checks.reads import reading
    from readback_proxy.cli.render.terminal import progress
    from readback_proxy.runs.chart_searches import Searches
    from readback_rules.fhir.addresses import Base
    from readback_rules.findings import ranking
    from readback_rules.findings.building import Policy

    async with contextlib.AsyncExitStack() as stack:
        reader, searches = None, None
        if settings.data_dir != Settings().data_dir or (not settings.upstream and settings.data_dir.is_dir()):
            reader = stack.enter_context(open_ledger(settings))
        if settings.upstream:
            searches = Searches(Base(settings.upstream, settings.upstream_aliases), reading(stack, settings))
        policy = Policy(settings.severities, high_alert=ranking.drugs(settings.high_alert_drugs))
        auditor, findings, unreadable, count = Auditor(settings, policy, reader, searches, caller), [], [], 0
        for path in paths:
            found = list(files.read(path))
            unreadable += [place._asdict() | {"problem": one} for place, one in found if isinstance(one, str)]
            logged = [(place, one) for place, one in found if not isinstance(one, str)]
            with progress(str(path), len(logged)) as advance:
                for start in range(0, len(logged), _AT_ONCE):
                    some = logged[start : start + _AT_ONCE]
                    for (place, one), items in zip(
                        some, await asyncio.gather(*(auditor.findings(one) for _, one in some)), strict=True
                    ):
                        findings += [place._asdict() | {"run": one.name or None} | item for item in items]
                    advance(len(some))
            count += len(logged)
    weights = ("borne_out", "contradicted", "in_doubt")
    return {
        "against": [name for name, is_used in (("ledger", reader), ("server", searches)) if is_used],
        "conversations": count,
        **{f"{what}s": {weight: auditor.weights[what, weight] for weight in weights} for what in ("result", "claim")},
        "findings": findings,
        "unreadable": unreadable,
    }, not (unreadable or auditor.has_unread)


COMMANDS = (audit,)
