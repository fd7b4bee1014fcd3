"""Puts other ways of saying it into words that the reader knows: "lined up an echo" is "arranged an echo"."""

import re

from readback_rules.claims import names, sentences, verbs
from readback_rules.claims.idioms import contacts, deeds, plans, states
from readback_rules.claims.idioms.parts import FIRST
from readback_rules.claims.vocabulary import Vocabulary

_IDIOMS = (*deeds.IDIOMS, *states.IDIOMS, *contacts.IDIOMS, *plans.IDIOMS)
_PATTERNS = [re.compile(idiom.pattern, re.IGNORECASE) for idiom in _IDIOMS]
_BY_KEY = {
    key: [place for place, idiom in enumerate(_IDIOMS) if key in idiom.keys.split()]
    for key in " ".join(idiom.keys for idiom in _IDIOMS).split()
}
_WORD = re.compile(r"[a-z]+")
_WHICH_WILL = re.compile(
    r"\b(an? (?:(?!\ban? )[^,;:]){2,60}), which ((?:I|we)(?:'ll| will) (?:order|draw|send|obtain|get|arrange|check))\b"
)


def plain(clause: str, vocabulary: Vocabulary) -> tuple[str, bool]:
    """The clause in plain words, and whether those surely say the same."""
    is_sure = True
    for place in sorted({place for key in _BY_KEY.keys() & _WORD.findall(clause.lower()) for place in _BY_KEY[key]}):
        idiom = _IDIOMS[place]
        if not (found := _PATTERNS[place].search(clause)):
            continue
        if idiom.needs and not idiom.needs(names.read(found["it"], vocabulary)):
            continue
        if idiom.pattern.startswith(FIRST) and (verbs.cue(found["it"]) or verbs.FINITE.search(found["it"])):
            continue  # what stands first is more than a name
        before, after = clause[: found.start()], clause[found.end() :]
        if not idiom.is_sure and (_says_more(before) or _says_more(after)):
            continue  # the doubt would fall on that too
        clause = before + found.expand(idiom.plain) + after
        is_sure &= idiom.is_sure
    return clause, is_sure


def _says_more(words: str) -> bool:
    return any((cue := verbs.cue(piece.text)) and cue.mood != "idle" for piece in sentences.pieces(words))


def unfolded(sentence: str) -> str:
    """Of "a TSH, which we'll draw today", it makes "a TSH; we'll draw a TSH today"."""
    return _WHICH_WILL.sub(r"\1; \2 \1", sentence) if ", which " in sentence else sentence
