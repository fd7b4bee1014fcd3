"""Whether a text is plainly in another language than English, so that the claim reader would find nothing in it."""

import re

NOT_ENGLISH = "it seems not to be in English, the only language that the claim reader knows"

_WORD = re.compile(r"[^\W\d_]+")
_NOT_LATIN = re.compile(r"[^\W\d_a-z\u00aa-\u024f]")
_ENGLISH = frozenset("the and of to for with is was has have not on at are were she her his it this that".split())  # noqa: SIM905
# Common words of Spanish, Portuguese, French, Italian, German, Dutch and the Nordic languages. None is English, or a
# clinician's abbreviation.
_FOREIGN = frozenset(
    """
    el los las del una por para con que se y de en al la paciente día diario foi não uma com da dia
    le les des une pour avec du été sur jour il di che della è giorno stato stata
    der das und ist wurde mit für ich habe nicht eine ein täglich het een voor ik heb niet
    och og att jag jeg har för på ikke inte
    """.split()  # noqa: SIM905
)


def is_foreign(text: str) -> bool:
    words = _WORD.findall(text.lower())
    letters = "".join(words)
    if len(letters) >= 10 and len(_NOT_LATIN.findall(letters)) > len(letters) / 3:
        return True
    foreign = [word for word in words if word in _FOREIGN]
    return len(set(foreign)) >= 3 and len(foreign) > 2 * sum(word in _ENGLISH for word in words)


def has_english(text: str) -> bool:
    return not _ENGLISH.isdisjoint(_WORD.findall(text.lower()))
