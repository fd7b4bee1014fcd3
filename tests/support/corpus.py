"""Reads the corpus of labelled texts, and holds a text's claims against a record."""

from pathlib import Path

import msgspec
import yaml

from readback_proxy.config.vocabulary import vocabulary
from readback_rules.claims import reading, scoring
from readback_rules.claims.verify.rulings import judge

FOLDER = Path(__file__).parent.parent / "corpus"


def cases(name):
    return msgspec.convert(yaml.load((FOLDER / f"{name}.yaml").read_text(), yaml.CSafeLoader), list[scoring.Case])


def rulings(text, where="final", **record):
    """Each claim of a text, with how the record stands to it."""
    claims = reading.read(text, vocabulary(), where == "note").claims
    items = scoring.items(scoring.Case(text=text, **record), vocabulary())
    return list(zip(claims, judge(claims, items, vocabulary()), strict=True))


def scores(some, context=None):
    known, results = vocabulary(), []
    for case in some:
        claims = reading.read(case.text, known, case.where == "note", context).claims
        results += [(trial, claims) for trial in scoring.trials(case, known)]
    return scoring.score(results, known)
