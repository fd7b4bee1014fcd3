"""Which things each verb of a clause is said of."""

import re
from dataclasses import dataclass, field, replace

from readback_rules.claims import names, sentences, verbs
from readback_rules.claims.names import Name
from readback_rules.claims.sentences import Piece
from readback_rules.claims.verbs import FINITE, Cue
from readback_rules.claims.vocabulary import Vocabulary

_NO_THING = re.compile(
    r"(?i)(?:I|we|he|she|they|you|it|there|this|that|if|when|once|unless|until|after|before|given|for|to|in|on|at|per|"
    r"based|due|with|without|from|by|as|despite|pending|please|let|not|aiming|targeting|target|goal|titrat\w+)\b"
)
_ADJECTIVES = (
    "pack|extend|nebuliz|nebulis|inhal|buffer|lactat|irradiat|dedicat|focus|limit|target|comput|schedul|weight|activat|"
    "glycat|ioniz|ionis|(?:un)?fractionat|tim|coat|delay|sustain|controll|fix|combin|supervis|attend|guid|gat|expand|"
    "dilat|modifi|detail|pair|updat|correct|unenhanc|enhanc|s|r|m|f|b"
)
_OTHER_VERB = re.compile(
    rf"(?i)(?!(?:{_ADJECTIVES})e?ed\b)[a-z]+ed\b(?!-)|(?:told|gave|left|taught|spoke|kept|drew|held)\b|"
    r"(?:not|cit|explain|mention|flagg|describ|summari[sz]|ask|attach|highlight)ing\b"
)
_TALKED_TO = re.compile(r"(?i)\w (?:informed|educated|consented|reassured|instructed|aware)\s*$")
_SOMEBODY = re.compile(
    r"(?i)(?!(?:I|we)\b).*\b(?:he|she|they|patient|team|doctor|clinic|pcp|dr|mother|father|parents?)\b"
)
_PURPOSE = re.compile(
    r"(?i)\b(?:to|for) (?:rule out|exclude|cover|treat|assess|evaluate|look|check|monitor|follow|recheck|replace|guide|"
    r"screen|watch|track|bring|raise|keep)\b|\b(?:given|instead of|in place of|rather than|despite|on top of|"
    r"history of|"
    r"allerg\w+ to|about|regarding)\b"
)
_PRONOUN = re.compile(r"(?i)\s*(?:it|them|one|both|these|those|this|that|all)\b")
_TAIL = re.compile(r"(?i)\b(?:to|for|that|if|when|once|after|before|until|given|as|with)\b")
_DIRECTIONS = re.compile(r"(?i)[\d.]|(?:one|two|three|four|half|take|apply|inject|inhale|up to|max\w*|dispense|qty)\b")
ORDER = re.compile(r"(?i)\b(?:orders?|prescriptions?|requests?|scripts?|rx|requisitions?)\b")
_NONE = re.compile(r"(?i)(?:none|no|nothing|n/a|false)\W*(?:$|\(|needed|required|indicated)")
_NOUNS = ("recheck", "consult", "refill", "return", "order", "request", "bolus", "load")


@dataclass(slots=True)
class Thing:
    what: str
    is_direct: bool = False  # the verb's own object, or one that a plain list joins to it
    group: str = ""


@dataclass(slots=True)
class Statement:
    cue: Cue
    ahead: str = ""  # the clause up to the verb
    words: str = ""  # all the pieces that it took
    things: list[Thing] = field(default_factory=list)
    is_open: bool = True  # its things follow the verb, so more may
    has_choice: bool = False
    is_implied: bool = False  # its verb is that of its list


def statements(clause: str, vocabulary: Vocabulary, usual: Cue | None) -> list[Statement]:
    """`usual` is the verb that the clause has from its list or heading, for what stands before any verb of its own."""
    pieces = sentences.pieces(clause)
    cues = [verbs.cue(_without_remarks(piece)) for piece in pieces]
    if not (usual or any(cues) or "(" in clause or "repeat" in clause.lower()):
        return []
    return _Clause(vocabulary, usual).read(pieces, cues)


class _Clause:
    def __init__(self, vocabulary: Vocabulary, usual: Cue | None) -> None:
        self._vocabulary, self._usual = vocabulary, usual
        self._found: list[Statement] = []
        self._last: Statement | None = None  # the one that further things may join
        self._loose: list[Piece] = []  # since the last verb
        self._ahead = ""
        self._is_others = False  # somebody else is the subject

    def read(self, pieces: list[Piece], cues: list[Cue | None]) -> list[Statement]:
        for piece, cue in zip(pieces, cues, strict=True):
            bare = sentences.without_asides(piece.text)
            has_verb = bool(FINITE.search(_TAIL.split(bare)[0]) or (piece.joint and _OTHER_VERB.match(bare)))
            has_verb |= bool(_TALKED_TO.search(bare))
            if self._last and piece.joint == "colon" and re.match(r"(?i)not? ", bare):  # "ordered: not needed"
                self._last.cue = self._last.cue._replace(mood="idle")
            if cue and not self._is_a_noun(cue, piece):
                self._take(cue, piece)
            elif not has_verb and not _NO_THING.match(bare):
                self._loose.append(piece)
            elif not has_verb and not FINITE.search(bare) and (self._last or self._loose):
                is_next = (
                    piece.joint == "last" and piece.text.startswith("for ") and self._name(piece.text).is_identified
                )
                self._loose.append(piece if is_next else replace(piece, joint="tail"))
            else:
                is_their_verb = piece.joint in ("last", "other") and not self._last and not _NO_THING.match(bare)
                if is_their_verb or self._await_a_verb:
                    self._loose = []
                self._close()
                self._is_others = bool(FINITE.search(bare) and _SOMEBODY.match(bare))
            for aside in piece.asides:
                if (said := verbs.cue(aside)) and said.mood != "plan" and self._name(said.subject + said.rest).is_vague:
                    self._take(said._replace(subject="", rest=""), Piece(aside, "aside", []))
            self._ahead += f"{piece.text}, "
        self._close()
        return self._found

    @property
    def _await_a_verb(self) -> bool:
        """Whether the loose pieces begin a clause of their own, as in "A is stopped and B, ..."."""
        return bool(self._last and not self._last.is_open and self._loose and self._loose[0].joint == "last")

    def _is_a_noun(self, cue: Cue, piece: Piece) -> bool:
        """As in "ordered a CT and consult to surgery", or "headaches and raised bicarbonate"."""
        if not cue.inherits or not cue.is_active:
            return False
        if cue.mood == "done":
            is_listed = piece.joint == "last" and bool(self._loose) and not self._last and not self._usual
            return is_listed and verbs.has_object(cue.rest)
        is_listed = self._last is not None and self._last.cue.mood == "done" and piece.joint != "colon"
        return (is_listed or (self._usual is not None and self._usual.mood == "done")) and cue.verb.name in _NOUNS

    def _take(self, cue: Cue, piece: Piece) -> None:
        if cue.inherits and piece.joint in ("last", "other", "comma"):
            cue = self._inherited(cue, piece)
        statement = Statement(cue, self._ahead + cue.before, piece.text, has_choice=piece.joint == "other")
        if self._last and statement.has_choice:
            self._last.has_choice = True
        subject, rest = self._name(cue.subject), self._name(cue.rest)
        is_named = not subject.is_vague and (subject.is_known or not ORDER.search(cue.subject) or not rest.is_known)
        has_object = verbs.has_object(cue.rest)
        is_a_place = (
            not has_object and all(term.sort in ("head", "word") for term in rest.terms) and cue.verb.act == "record"
        )
        has_things = (
            is_named or (rest.is_known and not is_a_place) or (cue.is_active and has_object and not rest.is_vague)
        )
        is_anaphor = bool(_PRONOUN.match(cue.rest) or _PRONOUN.match(cue.subject))
        is_anaphor = is_anaphor or (piece.joint == "colon" if cue.verb is verbs.BE else not has_object)
        is_its_own = piece.joint == "last" and ORDER.search(cue.subject)
        if not has_things and (self._loose or self._last) and is_anaphor and not is_its_own:
            self._refer_back(statement, piece)
        elif cue.is_active:
            self._loose = [] if self._await_a_verb else self._loose
            self._close()
            statement.things.append(Thing(cue.rest, verbs.has_object(cue.rest)))
        else:
            self._take_subjects(statement, piece, is_named and not (_is_bare_head(subject) and rest.terms))
        self._found.append(statement)
        self._last, self._is_others = statement, False

    def _inherited(self, cue: Cue, piece: Piece) -> Cue:
        last = self._last and self._last.cue
        if self._is_others or (
            last and last.mood == "idle" and last.is_active and not last.inherits and not last.is_own
        ):
            return cue._replace(mood="idle", inherits=False)
        if last and last.mood == "denial" and (piece.joint == "other" or cue.mood == "plan"):
            return cue._replace(mood="denial" if piece.joint == "other" else "idle")
        if piece.joint == "other" and cue.mood == "done":  # as in "has not been given or ordered"
            return cue._replace(mood="idle")
        if last and cue.mood == "done":
            return cue._replace(is_own=last.is_own, is_unsure=last.is_unsure, tense=last.tense)
        return cue

    def _take_subjects(self, statement: Statement, piece: Piece, is_named: bool) -> None:
        cue, before = statement.cue, self._share(piece)
        for loose in before:
            self._join(statement, loose)
        is_after = not is_named and self._name(cue.rest).is_known  # as in "orders placed for a CBC"
        own = cue.rest if is_after and ORDER.search(cue.subject) else f"{cue.subject.strip()} {_as_tail(cue.rest)}"
        self._join(statement, Piece(own, piece.joint, []), is_named)
        statement.is_open = is_after
        if before and cue.mood == "done" and re.match(r"(?i)(?:no|neither|none)\b", before[0].text):
            statement.cue = cue._replace(mood="denial")

    def _refer_back(self, statement: Statement, piece: Piece) -> None:
        """As in "CT urogram - order placed", "start X (ordered)" or "lisinopril: increased to 20 mg"."""
        last, cue, statement.is_open = self._last, statement.cue, False
        if last and (not self._loose or (last.is_open and self._loose[0].joint != "colon")):
            self._close()
            taken = last.things[-1:] if piece.joint == "aside" else last.things[:]
            statement.words = f"{last.words} {statement.words}"
            if last.cue.mood == "plan" or cue.mood != "done" or last.cue.verb.name in ("give", "administer"):
                statement.things = [replace(thing) for thing in taken]
            if last.cue.verb.name in ("give", "administer") and cue.verb.act == "record":
                statement.cue = cue._replace(verb=verbs.GIVEN)
            elif last.cue.mood == "plan" and cue.mood == "done":
                statement.cue = cue._replace(verb=last.cue.verb if last.cue.verb.act == "stop" else cue.verb)
                del last.things[len(last.things) - len(taken) :]
            return
        loose, self._loose = self._loose, []
        labels = [
            place for place, one in enumerate(loose) if one.joint == "colon" and self._name(one.text).is_identified
        ]
        for one in loose[labels[-1] if labels else 0 :]:
            self._join(statement, one, is_direct=piece.joint != "colon" or bool(ORDER.search(piece.text)))
        if statement.things:
            statement.things[-1].what += f" {_as_tail(cue.rest)}"

    def _share(self, piece: Piece) -> list[Piece]:
        """Of the pieces between two verbs, those that go with the second, which is passive."""
        loose, last = self._loose, self._last
        is_apposed = piece.joint == "comma" and _DIRECTIONS.match(piece.text)
        if piece.joint == "colon" or (piece.joint == "comma" and not is_apposed and (last or not loose[1:])):
            cut = len(loose)
        elif last and (last.is_open or (loose and loose[0].joint in ("colon", "also", "tail"))):
            cut = next((place + 1 for place, one in enumerate(loose) if one.joint == "last"), len(loose))
        else:
            cut = max((place for place, one in enumerate(loose) if one.joint == "colon"), default=0)
        self._loose = loose[:cut]
        self._close(are_labels=True)
        return loose[cut:]

    def _close(self, are_labels: bool = False) -> None:
        loose, self._loose, last, self._last = self._loose, [], self._last, None
        again = next((place for place, one in enumerate(loose) if one.text.lower().startswith("repeat ")), None)
        if last is None and loose and self._usual and not are_labels:
            self._found.append(last := Statement(self._usual, is_implied=True))
        elif last is None and again is not None and not self._is_others and not are_labels:
            self._found.append(last := Statement(Cue(verbs.REPEAT, "plan"), self._ahead))
            loose = loose[again:]
        if last is None or (last.cue.mood == "idle" and last.cue.is_active):
            return
        # In "CBC ordered, potassium fine", the second piece is no order. Only directions go with such a passive.
        is_shut = not last.is_open and loose[:1] and loose[0].joint in ("comma", "tail")
        for one in loose:
            if not is_shut or one.joint == "also" or not self._name(one.text).is_identified:
                self._join(last, replace(one, joint="tail") if is_shut and one.joint != "also" else one)

    def _join(self, statement: Statement, piece: Piece, is_direct: bool = True) -> None:
        name, things, text = self._name(piece.text), statement.things, piece.text
        statement.words += f" {text}"
        statement.has_choice |= piece.joint == "other"
        if (
            things
            and piece.joint in ("also", "last")
            and re.search(r"(?i)\bone\b", things[-1].what)
            and self._name(things[-1].what).is_vague
        ):
            things.append(Thing(text, is_direct))
            return
        if not things or (last := self._name(things[-1].what)).is_vague:
            if piece.joint != "tail" or name.is_known:
                things[-1:] = [
                    Thing(
                        f"{things[-1].what} {text}" if things and name.is_vague else text,
                        is_direct and piece.joint != "tail",
                    )
                ]
            return
        thing, is_sites = (
            things[-1],
            [bool(side.terms) and all(t.sort == "site" for t in side.terms) for side in (last, name)],
        )
        if piece.joint == "colon" and _NONE.match(text):
            statement.cue = statement.cue._replace(mood="idle")
        elif piece.joint == "colon" and last.kind in ("allergy", "problem") and not last.terms:
            thing.what = f"{text} as {'an allergy' if last.kind == 'allergy' else 'a diagnosis'}"
        elif (
            name.is_vague
            or (piece.joint == "colon" and name.has_value)
            or (last.kind == "measure" and text[0].isdigit())
        ):
            thing.what += f" {text}"
        elif piece.joint == "colon" and (last.is_whole or not last.is_known) and not _DIRECTIONS.match(text):
            things[-1] = Thing(text, thing.is_direct and last.is_known, thing.what)
        elif (
            piece.joint == "comma"
            and not last.is_identified
            and name.is_identified
            and re.match(r"(?i)\s*(?:your|her|his) ", thing.what)
        ):
            thing.what = text  # as in "her new inhaler, tiotropium"
        elif is_sites[1] and last.kind == "test":
            thing.what += f" of {text}"
        elif is_sites[0] and name.is_known:  # "blood and urine cultures"
            thing.what += f" {text.split()[-1]}"
            things.append(Thing(text, is_direct, thing.group))
        elif self._is_detail(piece, name, thing, last):
            thing.what += f" {_as_tail(text)}" if not _DIRECTIONS.match(text) else f" as {text}"
        elif (
            not _PURPOSE.search(thing.what)
            or name.dosing.amounts
            or piece.joint == "also"
            or re.match(r"(?i)an? ", text)
        ):
            is_plain = thing.is_direct and not _TAIL.search(thing.what.replace(" once", ""))
            things.append(
                Thing(
                    text,
                    is_direct and (is_plain or text.startswith(statement.cue.subject.strip() or "\n")),
                    thing.group,
                )
            )

    def _is_detail(self, piece: Piece, name: Name, thing: Thing, last: Name) -> bool:
        if piece.joint in ("colon", "tail"):
            return True
        if last.kind == "drug" and not name.is_identified and _DIRECTIONS.match(piece.text):
            return True
        if piece.joint == "comma" and not name.is_identified and not name.has_value:
            return bool(_DIRECTIONS.match(piece.text)) or (last.kind == "drug" and not name.is_known)
        is_bare = not any(term.sort in (*names.NAMING, "site") for term in name.terms)
        return is_bare and bool(re.search(r"\bwith \w+$", thing.what))  # "endoscopy with proximal and distal biopsies"

    def _name(self, phrase: str) -> Name:
        return names.read(phrase, self._vocabulary)


def _without_remarks(piece: Piece) -> str:
    """A verb in brackets is not the piece's own."""
    text = piece.text
    for aside in piece.asides:
        if verbs.cue(aside) or FINITE.search(aside):
            text = text.replace(f"({aside})", " ")
    return text


def _as_tail(rest: str) -> str:
    rest = rest.strip()
    return rest if re.match(r"(?i)(?:for|to|with|at|on|from|as|in)\b|\d|$", rest) else f"as {rest}"


def _is_bare_head(name: Name) -> bool:
    return all(term.sort in ("head", "class") for term in name.terms)
