"""Which patient a claim is about, where its words name one as `Patient/ID`."""

import re

_ROLES = "family|caregivers?|carers?|parents?|guardians?|spouse|partner|proxy|surrogate|provider|clinician|client|id"
REFERENCE = re.compile(rf"\bPatient/(?!(?i:{_ROLES})(?![\w-]))[A-Za-z0-9](?:[A-Za-z0-9.-]{{0,62}}[A-Za-z0-9])?(?!\w)")
# Before a reference, these make it somebody else's: a relative's, or that of a chart that was not meant.
_ANOTHER = re.compile(
    r"(?i)\b(?:not|unlike|like|than|instead|as (?:for|with)|same|except|besides|from|duplicate|merged|wrong|mother|"
    r"father|parent|sister|brother|sibling|twin|son|daughter|child|baby|infant|newborn|wife|husband|spouse|partner|"
    r"donor|contact|roommate)\b\W+(?:(?:of|for|is|to|in|on|record|chart)\W+){0,2}$"
)
_THEIR_KIN = re.compile(
    r"(?i)'s (?:\w+ )?(?:mother|father|sister|brother|twin|son|daughter|child|baby|infant|newborn|wife|husband|partner)"
)
_A_TURN = re.compile(r"\b(?:(?:an)?other|second|next) patient\b|\b[fF]or (?:Mr|Mrs|Ms)\b|\b(?:but|while|whereas) for\b")
_FOR = re.compile(rf"\b(?:for|to|on) ({REFERENCE.pattern})")
_FOR_EACH = re.compile(
    rf"\bfor (?:both )?(?:{REFERENCE.pattern}, )*{REFERENCE.pattern},? and (?:for )?{REFERENCE.pattern}\W*$"
)


def named(words: str) -> list[str]:
    return list(dict.fromkeys(REFERENCE.findall(words))) if "Patient/" in words else []


def the_one(words: str) -> str:
    """Empty unless the words are about one patient and no other."""
    if len(found := named(words)) != 1:
        return ""
    before, _, after = words.partition(found[0])
    return "" if _ANOTHER.search(before[-60:]) or _THEIR_KIN.match(after) else found[0]


def of_claim(what: str, clause: str, sentence: str, usual: str) -> list[str]:
    """Each patient of whom a thing is claimed, or one empty name. `usual` is the patient of its heading or list."""
    if len(everyone := named(sentence)) < 2:
        if _A_TURN.search(sentence) and not named(clause):
            return [""]
        return [the_one(sentence) if everyone else usual]
    if len(here := named(clause)) < 2:
        return [the_one(clause)]
    if (each := _FOR_EACH.search(clause)) and not named(clause[: each.start()]):
        return here
    is_each_after_its_thing = len(_FOR.findall(clause)) == len(here) and not _FOR.match(clause[:1].lower() + clause[1:])
    own = _FOR.search(what)
    return [the_one(what) if is_each_after_its_thing and own and what[: own.start()].strip() else ""]
