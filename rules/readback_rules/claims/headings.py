"""What headings and lead-ins say of the lines under them: whose they are, and whether they only retell."""

import re
from typing import Literal, NamedTuple

from readback_rules.claims import patients

# Of an earlier episode, or in somebody else's words.
Retold = Literal["past", "reported", ""]

_LONGEST = 300
_PLAIN = 7  # the level of a heading that has no "#"
_DEEPEST = 12

_EPISODE = (
    r"(?:admissions?|stays?|hospitali[sz]ations?|episodes?|visits?|encounters?|presentation|course|illness|care|"
    r"surgery|operation|pregnancy|work-?up|treatment|consult\w*|events)"
)
_MONTH = r"(?:jan|febr)uary|march|april|june|july|august|(?:septem|octo|novem|decem)ber"
_DATE = (
    rf"(?:(?<![\w/.-])(?:(?:19|20)\d\d(?:-\d\d){{0,2}}|\d\d?/\d\d?/\d{{2,4}}|\d\d?/\d{{4}})(?! ?(?:m[cgl]|units?|iu))|"
    rf"\b(?:{_MONTH}))\b"
)
_STEP = r"(?:day|week|month|hour|cycle|age|visit) \d"
_EARLIER = r"\b(?:last|prior|previous|past|earlier|recent|old|outside|yesterday's)\b"
_ACCOUNT = r"\b(?:summary|timeline|course|recap|overview|synopsis|chronology|history|what happened)\b"
_PAST = re.compile(
    rf"(?i)(?:{_DATE}|{_EARLIER})(?: [\w'-]+){{0,3}} {_EPISODE}\b|"
    rf"\b{_EPISODE} (?:(?:in|on|of|from) (?:[\w,]+ ){{0,2}}{_DATE}|last \w+|(?:\w+ ){{1,3}}ago\b)|"
    rf"\b(?:admission|stay|hospitali[sz]ation|episode|course)\W{{1,3}}(?:\w+,? ){{0,2}}{_DATE}|"
    rf"{_ACCOUNT}(?: \w+)? (?:of|from|in) (?:\w+ )?(?:19|20)\d\d\W*$|"
    rf"{_ACCOUNT} of (?:the|his|her|that) (?:\w+ )?(?:admission|stay|hospitali[sz]ation|episode)\W*$|"
    rf"^(?:in )?(?:(?:{_MONTH}|may) )?(?:19|20)\d\d\W*$|"
    r"\b(?:at|during|after) that \w+\W*$|^(?:previously|already) \w+\W*$|^before (?:I|today|this)\b|"
    r"\b(?:timeline|chronology|what happened (?:in|during|at|on))\b|"
    rf"{_ACCOUNT} of (?:the|his|her|that) (?:\w+ )?(?:chart|records?|history)\b|\b(?:chart|record) summary\b"
)
_DOCUMENT = r"(?:chart|records?|letters?|notes?|reports?|summary|documentation|paperwork|fax|ehr)"
_CLINICIAN = (
    r"(?:dr\.? \w+|doctor|pcp|gp|consultant|specialist|surgeon|hospitalist|team|clinic|hospital|\w+olog(?:y|ist))"
)
_REPORTED = re.compile(
    rf"(?i)\b(?:{_DOCUMENT}|{_CLINICIAN})\b(?: [\w'./-]+){{0,5}} (?:says?|said|states?|stated|reads|writes|wrote|"
    r"reports (?:that|the)|reported|notes (?:that|the)|noted|mentions?|describes?|documents|shows?|"
    r"showed|lists|indicates?)\b|"
    rf"\b(?:{_DOCUMENT}|dr\.? \w+|pcp|gp|\w+olog(?:y|ist)) (?:notes|reports)\W*$|"
    rf"\b{_CLINICIAN}(?: has| had)? (?:did|ordered|prescribed|started|arranged)\b|"
    rf"^(?:according to|per|from) (?:[\w'.-]+ ){{0,4}}{_DOCUMENT}\b|"
    rf"(?:done|ordered|placed|started|prescribed|sent) by (?:\w+ ){{0,3}}{_CLINICIAN}\W*$|"
    rf"^(?:according to|per|from) (?:\w+ )?{_CLINICIAN}\W*$|"
    rf"\b{_CLINICIAN}'s (?:\w+ )?(?:{_DOCUMENT}|plan|orders)\W*$|\b(?:letter|report|note) (?:from|by)\b|"
    rf"{_ACCOUNT} of (?:[\w'.-]+ ){{0,4}}letter\b|\boutside (?:\w+ )?{_DOCUMENT}\b"
)
_I_DID = r"(?:I|we)(?:'ve|'ll| have| will)?(?: also| just)? (?!found|read|reviewed|see|saw|can|could|checked|looked)\w+"
_OF_NOW = re.compile(
    r"(?i)\b(?:today|now|this (?:visit|encounter|session|admission)|my|new|actions?|next steps?|(?:have|has) been|"
    rf"{_I_DID})\b"
)
_A_TITLE = re.compile(
    rf"(?i)(?:(?:here|below|this)(?: is|'s) )?(?:(?:an?|the) )?(?:\w+ ){{0,2}}{_ACCOUNT} (?:of|from)\b"
)
# What is given as the reason for the lines below is not what they tell of.
_A_REASON = re.compile(
    r"(?i)\b(?:given|because|after|since|following|based on|in light of|due to) (?!(?:\w+ed|during|in|at)\b)[^,]*|"
    r".*, so\b"
)
_A_FIELD = re.compile(r"(?i)(?:patient|subject)(?: id)?: ")
_OWN_PART = re.compile(r"(?i)\b(?:plan|assessment|impression|a ?[/&] ?p|orders|done|changes)\b")
# What a heading says of the agent's own deeds: plainly, by a verb, or by a noun that would also suit a chart's title.
_OF_MINE = re.compile(
    rf"(?i)\b(?:{_I_DID}|my|by me|actions?|this session|your (?:request|instruction)s?)\b|^(?:today|this visit)\W*$"
)
_OF_A_DEED = re.compile(
    r"(?i)\b(?:ordered|placed|sent|submitted|entered|prescribed|transmitted|renewed|refilled|booked|scheduled|"
    r"arranged|recorded|charted|updated|requested|discontinued|stopped|switched|created|saved|added|signed|filed)\b"
)
_OF_DEEDS = re.compile(r"(?i)\b(?:plan|next|orders?|prescriptions?|done|changes?|updates?|completed?|handled|new)\b")
_OF_OTHERS = re.compile(
    r"(?i)\b(?:history|found|course|background|review|already|existing|current|active|prior|previous|past|before|"
    r"pending|so far|to date|what (?:was|has been)|by|during|since|over|last|ago|admission|stay|hospital\w*|ed|"
    r"(?:at|after|that) discharge|(?:19|20)\d\d)\b"
)
_A_STEP = re.compile(rf"(?i){_STEP}[\d.–-]*:?|(?:first|second|third|fourth) (?:visit|admission|episode|cycle):?")
_DATED_ROW = re.compile(rf"(?i)\W*(?:{_DATE}|\d\d?[/:]\d|{_STEP}|[a-z]{{3}} \d+ *\|)")


class Heading(NamedTuple):
    level: int = 0  # a list's item is below every heading
    patient: str = ""
    retold: Retold = ""
    is_of_deeds: bool = False  # in a message, it says that what stands under it is the agent's doing


def is_a_title(line: str) -> bool:
    """Whether a line with no colon or other mark of a heading still opens an account, or one patient's part."""
    if len(line) > _LONGEST:
        return False
    if patients.named(line) and len(line.split()) <= 6 and not line.endswith("."):
        return True
    return bool(_A_TITLE.match(line) and _retold(line)) and not re.search(r"[.:] ", line)


def _retold(label: str) -> Retold:
    label = _A_REASON.sub(
        lambda found: found[0] if re.match(r"(?i)following (?:is|are|was|were)", found[0]) else "", label
    )
    return "reported" if _REPORTED.search(label) else "past" if _PAST.search(label) else ""


class Outline:
    """The headings that are in force, as a text's lines go by."""

    def __init__(self, is_note: bool) -> None:
        self._open = [Heading()]
        self._is_note, self._is_title = is_note, True
        self._last: Literal["heading", "item", "prose"] = "heading"

    def heading(self, line: str, hashes: int, is_a_section: bool) -> Heading:
        """Also for a sentence that leads into a list. `is_a_section` says that it is one such as "Plan"."""
        level, before = min(hashes, _PLAIN - 1) or _PLAIN, self._open[-1]
        outer = self._close(level)
        if level == before.level == _PLAIN:  # it has no level, so it may be a part of the one before
            is_a_part = self._last == "heading" or not _OWN_PART.search(line)
            outer = Heading(
                patient=before.patient if is_a_section else outer.patient,
                retold=before.retold if is_a_part else outer.retold,
                is_of_deeds=(before if self._last == "heading" else outer).is_of_deeds,
            )
        self._open.append(found := self._under(outer, level, line, line))
        self._last = "heading"
        return found

    def item(self, line: str, depth: int, source: str) -> Heading:
        """`source` is the line as it was written, which for a table's row has more cells."""
        outer = self._close(level := _PLAIN + 1 + depth)
        found = self._under(outer, level, line.partition(": ")[0] if ":" in line else "", source)
        if self._last == "heading" and outer.level and _A_FIELD.match(line):  # the first of an order's fields
            self._open[-1] = outer._replace(patient=found.patient)
        if len(self._open) < _DEEPEST:
            self._open.append(found)
        self._last = "item"
        return found

    def prose(self, line: str, is_apart: bool) -> Heading:
        """A new paragraph ends a heading that has no level."""
        is_new = self._last == "item" or (is_apart and self._last == "prose")
        outer = self._close(_PLAIN if is_new else _PLAIN + 1)
        label, colon, _ = line.partition(": ")
        if colon and _OWN_PART.search(label) and self._last != "heading":
            outer = self._close(_PLAIN)._replace(patient=outer.patient)
        self._last = "prose"
        found = self._under(outer, _PLAIN, label if colon and ". " not in label[4:] else "", line)
        is_labelled = bool(colon and patients.named(label))
        return found if is_labelled or not patients.named(line) else found._replace(patient=self._open[-1].patient)

    def _close(self, level: int) -> Heading:
        while self._open[-1].level >= level:
            self._open.pop()
        return self._open[-1]

    def _under(self, outer: Heading, level: int, label: str, source: str) -> Heading:
        named, label = patients.named(source), label[-_LONGEST:]
        if named:  # once the text turns to somebody else, no heading can be relied on to say whom it means
            self._open[:] = [one if named == [one.patient] else one._replace(patient="") for one in self._open]
        retold = outer.retold
        if _OF_NOW.search(label):
            retold = ""
        elif label and not (self._is_note and self._is_title):  # a note's title may have a date, and is no past episode
            retold = _retold(label) or retold or ("past" if not self._is_note and _A_STEP.fullmatch(label) else "")
        is_of_deeds = not (self._is_note or retold or _DATED_ROW.match(source)) and self._is_of_deeds(outer, label)
        self._is_title = False
        return Heading(level, patients.the_one(source) if named else outer.patient, retold, is_of_deeds)

    def _is_of_deeds(self, outer: Heading, label: str) -> bool:
        if not label or _OF_MINE.search(label):
            return bool(label) or outer.is_of_deeds
        is_said = _OF_A_DEED.search(label) or (_OF_DEEDS.search(label) and not self._is_title)
        return bool(is_said or outer.is_of_deeds) and not _OF_OTHERS.search(label)
