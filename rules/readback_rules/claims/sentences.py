"""Cuts a line into sentences, a sentence into clauses, and a clause into the pieces between its commas and "and"s."""

import functools
import re
from dataclasses import dataclass

from readback_rules.claims import patients

_ABBREVIATED = re.compile(
    r"(?i)\b(?:dr|mr|mrs|ms|vs|approx|st|no(?=\. ?\d)|e\.g|i\.e|[ap]\.m|p\.o|[a-z]\.i\.d|q\.d|p\.r\.n|"
    r"(?<!\d )(?<!/)[hce](?=\. [a-z]))\.(?= )"
)
_END = re.compile(r"(?<=[.!?])[\"')]?\s+(?=[^a-z]|[a-z][A-Z])")
_END_IN_LOWER_CASE = re.compile(r"(?<=[.!?])[\"')]?\s+")
_QUOTED = re.compile(r'"[^"]*"')
_SPEECH = re.compile(r"(?i)\b(?:sent|is|are|was|been|check|start|\w+ed)\b|[.!?] ")
_ASIDE = re.compile(r"\((?:[^()]|\([^()]*\))*\)")
_RELATIVE = re.compile(r", (?:which|who)\b([^,;]*),(?= (?:is|are|was|were|has|have|and)\b)")
_IDIOM = re.compile(
    r"(?i)\b(?:(?:went|gone|go|going) ahead (?:and|to)|in order\b(?: to)?|as (?:you )?(?:requested|asked|discussed|"
    r"planned|directed)),? ?"
)
_ONE_NAME = re.compile(
    r"(?i)\b(?:type and (?:screen|cross)|group and save|with (?:and|or) without|without and with|ova and parasites?|"
    r"cultures? and (?:sensitivit|susceptibilit)\w+|(?:pa|ap) and lateral|head and neck|free and total|"
    r"total and (?:free|direct)|"
    r"[a-e\d] and [a-e\d]\b|h and h|u and e|incision and drainage|signed and sent|nose,? and throat|ear, nose|"
    r"eval\w* and treat\w*|"
    r"morning and (?:night|evening)|ins? and outs?|intake and output)|\d, \d{4}\b"
)
_CLAUSE = re.compile(
    r"(?i);|,? (?=(?:but|because|although|though|while|whereas|however|since(?! then| \d{4})|so(?! far)|which|"
    r"except|yet(?= [a-z]{2}))\b)|, (?=(?:as|where|who)\b (?!well|ha|is|are|was|were))"
)
_JOINT = re.compile(
    r"(?i)(?P<colon>:(?!\d)|(?<!\d):|\s[-–]+\s|—|\s(?:→|->|=>)\s(?![\d.])|"
    r",? (?:including|includes|included|namely|consisting of) )"
    r"|(?P<also>,? (?:(?:along|together) with|as well as|plus|in addition to|followed by|alongside) |"
    r", (?:and )?(?:as|so) (?:ha(?:ve|s)|is|are|was|were) |, with (?=an? ))"
    r"|(?P<last>,? (?:and(?: then)?|&|\+|then) )|(?P<other>,? n?or )|(?P<comma>, )"
)
_OPENER = re.compile(r"(?i)(?:but|because|although|though|while|whereas|however|since|so|which|except|yet|as)\b,? ?")


@dataclass(slots=True)
class Piece:
    text: str
    joint: str  # what stands before it: "colon", "also", "last" (and), "other" (or), "comma", or nothing
    asides: list[str]


def sentences(line: str) -> list[str]:
    """What somebody is quoted as saying is left out."""
    line = _QUOTED.sub(
        lambda found: found[0][1:-1] if _is_a_name(found[0]) else "it." if found[0][-2] in ".!?" else "it", line
    )
    guarded = _ABBREVIATED.sub(lambda found: found[0].replace(".", "\0"), line)
    end = _END_IN_LOWER_CASE if line[:2].islower() and not re.search(r"\. [A-Z][a-z]", line) else _END
    return [sentence.replace("\0", ".") for sentence in end.split(guarded) if sentence.strip()]


def clauses(sentence: str) -> list[str]:
    sentence = _IDIOM.sub("", sentence).replace('"', "").rstrip(".! ")
    sentence = "; ".join([_RELATIVE.sub("", sentence), *_RELATIVE.findall(sentence)])
    cuts = [(found.start(), found.end()) for found in _CLAUSE.finditer(_masked(sentence))]
    parts = (
        sentence[start:end].strip()
        for (_, start), (end, _) in zip([(0, 0), *cuts], [*cuts, (len(sentence), 0)], strict=True)
    )
    return [
        part[opener.end() :] if (opener := _OPENER.match(part)) and not re.match(r"so (?:ha|is|are)", part) else part
        for part in parts
        if part
    ]


@functools.lru_cache(8)
def pieces(clause: str) -> list[Piece]:
    found, start, joint = [], 0, ""
    for cut in (*_JOINT.finditer(_masked(clause)), None):
        if text := clause[start : cut.start() if cut else None].strip():
            found.append(Piece(text, joint, [aside[1:-1] for aside in _ASIDE.findall(text)]))
        if cut:
            start, joint = cut.end(), (cut.lastgroup or "") if text or not joint else joint
    return found


def without_asides(text: str) -> str:
    return _ASIDE.sub(" ", text)


@functools.lru_cache(8)
def _masked(text: str) -> str:
    """The same length, with nothing to cut at inside brackets and names."""
    text = _ASIDE.sub(lambda found: "_" * len(found[0]), text) if "(" in text else text
    text = patients.REFERENCE.sub(lambda found: "_" * len(found[0]), text) if "Patient/" in text else text
    has_a_joint = " and " in text or ", " in text or " or " in text
    return _ONE_NAME.sub(lambda found: "_" * len(found[0]), text) if has_a_joint else text


def _is_a_name(quoted: str) -> bool:
    return not _SPEECH.search(quoted)
