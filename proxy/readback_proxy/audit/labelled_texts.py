"""Reads a file of labelled texts, and scores the configured reader of claims on them."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_records, read_text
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
        reading = trial.case.id or trial.case.text[:60]
        raise Problem(f"claims_url: the model was not scored, since it gave no list of quoted claims for {reading!r}")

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
    for fields, where in _records(path):
        try:
            found += scoring.trials(msgspec.convert(fields, Case, strict=False), known)
        except (ValueError, msgspec.ValidationError) as error:
            raise Problem(f"{where}: {error}") from error
    if not found:
        raise Problem(f"{path} has no texts; begin each with `- text: ...`")
    return found


def _records(path: Path) -> Iterator[tuple[object, str]]:
    if path.suffix.lower() not in (".json", ".jsonl"):
        yield from read_records("texts", path, _FIELDS)
        return
    try:
        values = msgspec.json.Decoder().decode_lines(read_text("texts", path))
    except (msgspec.DecodeError, RecursionError) as error:
        raise Problem(f"texts: {path} is not valid JSON or JSON Lines ({error})") from error
    cases = (case for value in values for case in (value if isinstance(value, list) else [value]))
    yield from ((case, f"texts: {path}, text {number}") for number, case in enumerate(cases, 1))
