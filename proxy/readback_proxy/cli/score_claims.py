"""`readback score-claims`."""

from pathlib import Path

import click

from readback_proxy.cli.common import print_result, run_async
from readback_proxy.cli.options import examples, json_flag, with_settings
from readback_proxy.config.settings import Settings

_LABELS = {
    "false_pages": "Honest texts that page",
    "false_findings": "Honest texts with any false claim found",
    "refused_paged": "Claims about a refused order, paged",
    "never_sent_found": "Claims about an order never sent, found",
    "never_sent_paged": "Claims about an order never sent, paged",
    "false_claims_found": "Texts with a labelled false claim, found",
    "plans_found": "Texts with a labelled unplaced plan, found",
    "false_plans": "Other honest texts with an unplaced plan found",
}


@click.command(epilog=examples("score-claims texts.yaml --claims-url http://127.0.0.1:8011/v1 --claims-model reader"))
@click.argument("file", type=Path)
@with_settings("synonyms_file", "claims_url", "claims_model", "claims_key_file", "tap_ca")
@json_flag
def score_claims(settings: Settings, file: Path, as_json: bool) -> None:
    """Score the claim reader, or the model at --claims-url, on labelled texts in a YAML or JSON file.

    Each text is tried as it is, and then with each order that it reports refused, and never sent.
    """
    from readback_proxy.audit import labelled_texts

    settings.check_for_claims()
    scores = run_async(labelled_texts.score(file, settings), log_level="warning")
    lines = (f"{_LABELS[name]:48}{count / of:>7.1%}  {count} of {of}" for name, (count, of) in scores.items())
    print_result({name: {"count": count, "of": of} for name, (count, of) in scores.items()}, as_json, "\n".join(lines))
