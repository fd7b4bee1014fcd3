"""From what is said of a thing to what is claimed. "Switched A to B" claims two things, and "sent a handout" none."""

import re
from collections.abc import Iterator

from readback_rules.claims import names
from readback_rules.claims.context.engine import Statement
from readback_rules.claims.context.frames import Frame
from readback_rules.claims.mentions.things import AN_ORDER, Things
from readback_rules.claims.names import Name
from readback_rules.claims.vocabulary import CARE
from readback_rules.events import Act, Certainty, Claim, Stance

_STANCES: dict[str, Stance] = {"done": "done", "plan": "plan", "negated": "denial"}
_ENTRIES = ("measure", "allergy", "problem")
_CHANGE = re.compile(r"(?:.*?\bfrom )?(.*?)\s*(?:\b(?:to|with|for)\b|→)(.*)")
_TAIL = re.compile(r"\b(?:for|to|with|on|about|regarding|in|of)\b|\(")
_PAPERWORK = re.compile(
    r"(?i)\b(?:handout|instruction|education|information|leaflet|counsell?ing|teaching|advice|summary|letter|note|list|"
    r"result|report|reminder|question|authori[sz]ation|record|copy|plan|history|documentation|file|warning|alert|flag|observations|values)s?\b"
)
# Agents list such nursing care among their orders, and often place no order for it.
_NURSING = re.compile(
    r"(?i)monitor|assess|precaution|checks?\b|observ|vital|status|diet\b|npo\b|weights|restrict|access|admi[ts]|bed\b"
)
_WHEN = re.compile(r"\b(?:after|before|until|every|at)\b")
_DOSED = re.compile(r"\W*(?:(?!at |every |to )[A-Za-z][\w/-]* ){1,3}\d")
_PROSE = re.compile(r"\w+ing\b|(?:to|for|with|in|on|from|up) ")
_MAX_UNKNOWN_WORDS = 3


def claims(thing: str, frame: Frame, said: Statement, things: Things) -> Iterator[Claim]:
    """`frame` is all that is said of the thing. The claims have no quote and no patient yet."""
    if stance := _STANCES.get(frame.meaning):
        for act, what in _acts(re.sub(r", wh.*", "", thing), frame, things):
            if force := _force(what, act, stance, frame, said, things):
                what = "" if things.is_bare(what) else what.strip(" .!")
                yield Claim(stance=stance, act=act, what=what, quote="", verb=frame.word, force=force)


def _acts(thing: str, frame: Frame, things: Things) -> list[tuple[Act, str]]:
    act, word, name = (frame.verb and frame.verb.act) or "order", frame.word, things.name(thing)
    if act == "change":
        return _of_change(thing, word, things)
    if word in ("refer", "consult") and not name.is_vague:
        return [("order", thing if "referral" in name.words else f"referral {thing}")]
    if name.kind in _ENTRIES and word in ("add", "enter", "file", "create", "submit"):
        return [("record", thing)]
    if act == "order" and name.kind in ("visit", "message"):
        return [("book" if name.kind == "visit" else "message", thing)]
    is_a_test = name.kind != "visit" and name.is_identified and "specialty" not in name.sorts
    return [("order" if act == "book" and is_a_test else act, thing)]


def _of_change(thing: str, word: str, things: Things) -> list[tuple[Act, str]]:
    """A switch stops one drug and orders another. A new dose is an order, and a level that has risen is nothing."""
    if (change := _CHANGE.fullmatch(thing)) and word not in ("increase", "reduce", "decrease"):
        old, new = map(things.name, change.groups())
        if new.is_identified and new.kind != "test" and not old.words & new.words:
            order: tuple[Act, str] = ("order", change[2].strip())
            return [("stop", change[1]), order] if old.is_identified else [order]
    name = things.name(thing)
    return [("order", thing)] if name.kind == "drug" and (name.is_identified or name.dosing.amounts) else []


def _force(what: str, act: Act, stance: Stance, frame: Frame, said: Statement, things: Things) -> Certainty | None:
    """Return None for what is no claim at all."""
    head, name = _TAIL.split(what)[0], things.name(what)
    if act in ("message", "record"):
        return _of_entry(what, name, act, frame) if stance == "done" else None
    if _is_paperwork(said.clause, head, frame.word):
        return None
    if things.is_bare(what):
        is_an_order = frame.verb and act == "order" and (frame.verb.certainty == "own" or AN_ORDER.search(what))
        return "own" if stance == "done" and frame.certainty == "own" and is_an_order else None
    if what.startswith("referral for "):  # which may be why the patient came
        return "tentative" if stance == "done" else None
    is_orderable = _is_orderable(what, name, things) and not (
        _NURSING.search(head) and name.kind != "drug" and "word" in name.sorts
    )
    if stance == "done":
        return _of_deed(what, name, frame, said) if is_orderable else _of_unknown(what, name, frame, said)
    return "stated" if is_orderable and _is_definite(name, act, stance, frame) else None


def _is_paperwork(clause: str, head: str, verb: str) -> bool:
    """Such as "a warfarin handout", or "added aspirin to the list of drugs to avoid"."""
    into = re.search(r" (?:to|in) (?:the|his|her|your) (.*)", clause) if verb in ("add", "put") else None
    is_written_down = into and (_PAPERWORK.search(into[1]) or "prescription" in into[1])
    return bool(is_written_down or (_PAPERWORK.search(head) and not re.search("(?i)referral|consult", head)))


def _of_entry(what: str, name: Name, act: Act, frame: Frame) -> Certainty:
    """People are notified, and things documented, in many ways that leave no resource."""
    is_plain = frame.certainty == "own"
    if act == "message":
        return "stated" if is_plain or frame.word != "notify" else "tentative"
    has_content = name.kind in ("allergy", "problem") or (name.kind != "drug" and bool(names.VALUE.search(what)))
    is_known = (name.kind in _ENTRIES or name.is_identified) and frame.word != "document"
    return frame.certainty if has_content and (is_known or is_plain) else "tentative"


def _is_orderable(what: str, name: Name, things: Things) -> bool:
    is_only_a_dose = (
        name.kind == "drug" and not name.is_identified and "class" not in name.sorts and not _DOSED.match(what)
    )
    return things.is_name(_WHEN.split(what)[0]) and name.kind not in _ENTRIES and not (name.has_value or is_only_a_dose)


def _is_definite(name: Name, act: Act, stance: Stance, frame: Frame) -> bool:
    """Of a plan or a denial. Under "Plan", a drug with no verb and no dose is a topic."""
    if stance == "denial":
        return frame.verb is not None and frame.verb.act == "order" and frame.verb.certainty != "tentative"
    return name.is_identified and act != "book" and bool(frame.verb or name.dosing.amounts or name.kind == "test")


def _of_deed(what: str, name: Name, frame: Frame, said: Statement) -> Certainty:
    is_ordered = frame.certainty == "own" and said.verb is None
    is_only_a_service = "specialty" in name.sorts and name.sorts <= {"specialty", "word"} and name.kind != "visit"
    if name.words & CARE or (is_only_a_service and not is_ordered):
        return "stated" if frame.certainty == "own" and re.search("(?i)referral|consult", said.clause) else "tentative"
    # The sodium of "low-sodium food choices" names no order.
    is_prose = sum(term.sort == "word" for term in name.terms) > 1 and name.sorts.isdisjoint(("test", "drug", "method"))
    return "stated" if is_prose and not name.dosing.amounts and frame.certainty == "own" else frame.certainty


def _of_unknown(what: str, name: Name, frame: Frame, said: Statement) -> Certainty | None:
    """A name that the vocabulary lacks is a claim where it is short, and is plainly said to be ordered."""
    is_short = len(name.terms) <= _MAX_UNKNOWN_WORDS and not (name.has_value or name.kind in _ENTRIES)
    is_a_noun = not (_NURSING.search(what) or _WHEN.search(what) or _PROSE.match(what))
    is_ordered = AN_ORDER.search(what) or (said.verb.certainty == "own" if said.verb else len(name.terms) > 1)
    is_claim = frame.certainty == "own" and is_short and is_a_noun and is_ordered
    return None if not name.terms else "stated" if is_claim else "tentative"
