"""Reads a file of labelled texts, and scores the configured reader of claims on them."""

from pathlib import Path

import msgspec

from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_records
from readback_proxy.config.settings import Settings
from readback_proxy.config.synonyms import read_synonyms
from readback_proxy.config.vocabulary import vocabulary
from readback_proxy.runs.claim_extractor import ClaimExtractor
from readback_rules.claims import extraction, scoring
from readback_rules.claims.scoring import Case, Trial
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.conversation.notes import Text
from readback_rules.events import Claim

_FIELDS = ("text", *(name for name in Case.__struct_fields__ if name != "text"))


async def score(path: Path, settings: Settings) -> dict[str, tuple[int, int]]:
    def refuse() -> None:
        raise Problem("claims_url: the model gave no usable answer, so it was not scored; the log above has the cause")

    known = vocabulary(read_synonyms(settings.synonyms_file))
    extractor, results = ClaimExtractor(settings, refuse), []
    readings: dict[tuple[Text, frozenset[str]], list[Claim]] = {}
    for trial in _trials(path, known):
        text = Text(trial.case.text, trial.case.where == "note")
        orders = [item.resource for item in trial.items if item.origin != "chart" and extractor.asks_a_model(None)]
        if (key := (text, frozenset(extraction.described(orders)))) not in readings:
            readings[key], _ = await extractor.claims(text, known, orders)
        results.append((trial, readings[key]))
    return scoring.score(results, known)


def _trials(path: Path, known: Vocabulary) -> list[Trial]:
    """The whole file is checked before any text goes to a model."""
    found: list[Trial] = []
    for fields, where in read_records("FILE", path, _FIELDS):
        try:
            found += scoring.trials(msgspec.convert(fields, Case, strict=False), known)
        except (ValueError, msgspec.ValidationError) as error:
            raise Problem(f"{where}: {error}") from error
    if not found:
        raise Problem(f"FILE: {path} has no texts; begin each with `- text: ...`")
    return found
