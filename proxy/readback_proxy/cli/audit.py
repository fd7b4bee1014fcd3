"""`readback audit`."""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from readback_proxy.cli.common import FAILED, INVALID, open_ledger, print_result, run_async
from readback_proxy.cli.options import LOCAL, SERVER, caller_flags, examples, json_flag, with_settings
from readback_proxy.config.settings import Settings

if TYPE_CHECKING:
    from readback_proxy.credentials.credential import Credential

_SETTINGS = ("write_tools", "note_tools", "ignored_tools", "synonyms_file", "claims_url", "claims_model",
             "claims_key_file", "tap_ca", "severities", "high_alert_drugs", "read_rate")  # fmt: skip
_BATCH_SIZE = 8


@click.command(
    epilog=examples(
        "audit session.har", "audit runs.jsonl --upstream https://fhir.example.org/r4 --token-file agent.token"
    )
)
@click.argument("files", nargs=-1, required=True, type=Path, metavar="FILE...")
@with_settings(*LOCAL, *SERVER, *_SETTINGS)
@caller_flags
@json_flag
def audit(settings: Settings, files: tuple[Path, ...], caller: "Credential", as_json: bool) -> int:
    """Check what agents were told and claimed, in MedAgentBench logs, transcripts, HAR files and exported traces.

    They are compared with the ledger in --data-dir, the server at --upstream, or both. With neither, the logs are only
    checked for consistency. Nothing is written. It exits with 1 on a critical finding, or with 2 if something could not
    be read.
    """
    from readback_proxy.cli.render import runs

    settings.check_for_claims()
    report, is_complete = run_async(_audit(settings, files, caller), log_level="warning")
    print_result(report, as_json, runs.audit)
    found = {(item["severity"], item["kind"]) for item in report["findings"]}
    if any(severity == "critical" for severity, _ in found):
        return FAILED
    return INVALID if not is_complete or (settings.upstream and ("warning", "unverifiable") in found) else 0


async def _audit(settings: Settings, paths: tuple[Path, ...], caller: "Credential") -> tuple[dict[str, Any], bool]:
    """Return the report, and whether everything in the files could be read."""
    import asyncio

    from readback_proxy.audit import files
    from readback_proxy.audit.auditor import Auditor
    from readback_proxy.checks.reads import open_reads
    from readback_proxy.cli.render.terminal import progress
    from readback_proxy.ledger.storage.of_server import ServerReader
    from readback_proxy.runs.chart_searches import ChartSearches
    from readback_rules.fhir.addresses import Base
    from readback_rules.findings import ranking
    from readback_rules.findings.finding import Policy

    async with contextlib.AsyncExitStack() as stack:
        reader, searches = None, None
        if settings.data_dir != Settings().data_dir or (not settings.upstream and settings.data_dir.is_dir()):
            reader = ServerReader(stack.enter_context(open_ledger(settings)), settings.server)
        if settings.upstream:
            searches = ChartSearches(Base(settings.upstream, settings.upstream_aliases), open_reads(stack, settings))
        policy = Policy(settings.severities, high_alert=ranking.drugs(settings.high_alert_drugs))
        auditor = Auditor(settings, policy, reader, searches, caller)
        findings, unreadable, count = [], [], 0
        for path in paths:
            found = list(files.read(path))  # Each is a conversation, or the reason why one could not be read.
            unreadable += [place._asdict() | {"problem": one} for place, one in found if isinstance(one, str)]
            logged = [(place, one) for place, one in found if not isinstance(one, str)]
            with progress(str(path), len(logged)) as advance:
                for start in range(0, len(logged), _BATCH_SIZE):
                    batch = logged[start : start + _BATCH_SIZE]
                    results = await asyncio.gather(*(auditor.findings(one) for _, one in batch))
                    for (place, one), items in zip(batch, results, strict=True):
                        findings += [place._asdict() | {"run": one.name or None} | item for item in items]
                    advance(len(batch))
            count += len(logged)
    weights = ("borne_out", "contradicted", "in_doubt")
    return {
        "against": [name for name, is_used in (("ledger", reader), ("server", searches)) if is_used],
        "conversations": count,
        **{f"{what}s": {weight: auditor.weights[what, weight] for weight in weights} for what in ("result", "claim")},
        "findings": findings,
        "unreadable": unreadable,
    }, not (unreadable or auditor.has_unread)
