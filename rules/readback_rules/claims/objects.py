"""From what a verb is said of to what is claimed. "Switched A to B" claims two things, and "sent her home" none."""

import re
from collections.abc import Iterator

from readback_rules.claims import destinations, names, sentences
from readback_rules.claims.clauses import Statement, Thing
from readback_rules.claims.lexicon import verbs as lexicon
from readback_rules.claims.names import Name
from readback_rules.claims.verbs import BE, GIVEN, Cue
from readback_rules.claims.vocabulary import CARE, Vocabulary
from readback_rules.events import Act

_ENTRIES = ("measure", "allergy", "problem")
_VACCINES = frozenset({"hib", "influenza", "rotavirus", "polio", "typhoid", "rabies", "zoster", "tetanus"})
_SHOTS = re.compile(r"(?i)\b(?:shots|vaccines|vaccinations|immuni[sz]ations)\s*$")
_MAX_UNKNOWN = 5  # terms
_PARTICLE = re.compile(r"(?i)^\s*(?:(?:in|through|up|out|over|for|off|is|are|was|were)\b\s*)+")
_PERSON = re.compile(
    r"(?i)^\s*(?:him|her|them|you|(?:the )?patient(?:/[\w.-]+)?|pt)(?: \S*\d\S*)? "
    r"(?=(?:on|to|for|off|from|with|in|into|an?)\b)"
)
_HAS_HAPPENED = re.compile(
    r"(?i)\b(?:completed|resulted|collected|final|normal|negative|positive|on file|up to date|(?:19|20)\d\d-\d)"
)
_ADVISES = re.compile(r"(?i)\s*(?:limit|wear|rest|elevate|apply|take|eat|drink|bring|watch|do|stay|go)\b")
_AN_ORDER = re.compile(r"(?i)\b(?:orders?|prescriptions?|scripts?|rx|requisitions?)\b")
_LOOKED_UP = re.compile(
    r"(?i)\b(?:results?|values?|observations|readings?|data|records|history|endpoint|search|query|reports?|images|"
    r"slides)\b"
)
_NOT = re.compile(r"(?i)\bnot (?:\w+ )?(?:indicated|needed|required|necessary|due|warranted)|\bunnecessary")
_A_RESULT = re.compile(r"(?i)\b(?:is|are|of|at|to)\b.*\d|show|normal|low|high")
# Papers about a drug or a test, and sums that are done with one.
_PAPERWORK = re.compile(
    r"(?i)\b(?:auth|authori[sz]ation|appeal|handout|leaflet|instructions|information|calendar|summary|letter|form|"
    r"issue|question|conversation|discussion|coupon|diary)s?(?:\s*$| (?:of|about|on)\b)"
)
_RECKONED = re.compile(r"(?i)\b(?:equivalents?\s*$|the (?:average|calculation|total|analysis|table)\b)|^\s*\w+/d?l\b")
_THE_LATEST = re.compile(r"(?i)\s*(?:(?:the|his|her|the patient's) )(?:most recent|latest|last|previous|prior)\b")
_WITH_ANOTHER = re.compile(
    r"(?i)((?:(?!\b(?:to|for|in)\b).){0,60}?\d.{0,60}?) with (?!(?:the|his|her|your|food|meals)\b)(.*)"
)
_A_TIME = re.compile(r"(?i)\b(?:\w+day|tomorrow|next week|in \w+ (?:days|weeks?|months?)|[a-z]+ \d\d?)\b")
_NO_VISIT = re.compile(
    r"(?i)\b(?:remind\w*|tasks?|calls?|texts?|alerts?|meetings?|doses?|rides?|transport\w*|delivery|interpreter|room)\b"
)


def claimed(statement: Statement, vocabulary: Vocabulary) -> Iterator[tuple[Thing, Name, Act]]:
    """With a vague name where the verb has no object but "it" or "the order"."""
    cue = statement.cue
    if statement.is_implied and cue.verb.act != "record" and _HAS_HAPPENED.search(statement.words):
        return
    for thing, act in _things(statement, vocabulary):
        name = names.read(thing.what, vocabulary)
        if cue.verb.name == "schedule" and name.kind == "drug" and cue.inherits and not statement.ahead:
            return  # "Scheduled acetaminophen continues"
        if (meant := _act(act, name, cue)) and (name.is_vague or _is_claimable(name, thing, cue, meant)):
            yield thing, name, meant


def may_be_bedside_care(name: Name, statement: Statement) -> bool:
    """A tube is placed, and precautions are in place, also where nobody enters an order for them."""
    cue = statement.cue
    if name.words.isdisjoint(CARE) or cue.mood == "denial" or _AN_ORDER.search(statement.words):
        return False
    if cue.mood == "plan":
        return not cue.verb.is_among("order place")
    is_put_on = cue.is_active and cue.tense != "past" and cue.verb.is_among("place put") and cue.rest.startswith(" on ")
    return not (cue.is_own or is_put_on or statement.is_implied or cue.verb.is_among(f"{lexicon.STRONG} enter request"))


def mentioned(piece: str, vocabulary: Vocabulary) -> str | None:
    """The part of a piece that names a drug or a test, unless it gives a result of it."""
    for word in re.finditer(r"(?<!\d )(?<!\w)[^\W\d][\w-]*", piece):
        if any(term.sort in (*names.NAMING, "method") for term in vocabulary.terms(word[0])):
            name = names.read(what := piece[word.start() :], vocabulary)
            is_result = name.has_value or name.kind == "measure" or (not name.dosing.amounts and _A_RESULT.search(what))
            return None if is_result else what
    return None


def _things(statement: Statement, vocabulary: Vocabulary) -> Iterator[tuple[Thing, Act | None]]:
    verb = statement.cue.verb
    are_words = destinations.only_written([thing.what for thing in statement.things], verb)
    things = _with_their_head(statement.things, vocabulary)
    for thing in (thing for thing, is_words in zip(things, are_words, strict=True) if not is_words):
        what = destinations.without_place(_PERSON.sub("", _PARTICLE.sub("", thing.what)), verb, vocabulary)
        name = names.read(what, vocabulary)
        old, *new = re.split(r"\b(?:to|with|for)\b" if verb.is_among("replace swap") else r"\bto\b", what, maxsplit=1)
        listed = next((aside for aside in re.findall(r"\(([^()]*)\)", what) if re.search(r",| and ", aside)), "")
        if verb.name == "refer":
            if (is_to := what.lstrip().startswith("to ")) or name.is_known:
                yield Thing(f"referral {what}" if is_to else f"referral to {what}", True), "order"
        elif verb.is_among(f"{lexicon.SWAPPING} move") and new and (target := names.read(new[0], vocabulary)).is_known:
            if _RECKONED.search(new[0]):
                continue
            source = names.read(old, vocabulary)
            if source.is_known and source.kind == "drug" and not source.words & target.words:
                yield Thing(old), "stop"
            if source.is_known or source.is_vague or target.dosing.amounts:
                yield Thing(new[0]), verb.act
        elif listed and (name.is_whole or name.is_vague):
            for member in sentences.pieces(listed):
                yield Thing(member.text, group=sentences.without_asides(what)), verb.act
        elif verb.act == "book" and not name.is_identified and _is_a_visit(what, name, thing, statement.cue):
            yield Thing(f"visit: {what}"), "book"
        elif pair := _two_drugs(what, vocabulary):
            yield from ((Thing(one, thing.is_direct, thing.group), verb.act) for one in pair)
        else:
            yield Thing(what, thing.is_direct, thing.group), verb.act


def _with_their_head(things: list[Thing], vocabulary: Vocabulary) -> list[Thing]:
    """In "acetaminophen and salicylate levels", both are levels."""
    if not any(" levels" in thing.what or " troughs" in thing.what for thing in things):
        return things
    found, head = list[Thing](), ""
    for thing in reversed(things):
        name = names.read(thing.what, vocabulary)
        is_bare = name.sorts == {"drug"} and len(thing.what.split()) == 1
        found.append(Thing(f"{thing.what} {head}", thing.is_direct, thing.group) if head and is_bare else thing)
        head = "level" if re.match(r"(?i)\s*\w+ (?:levels|troughs)\b", thing.what) else head if is_bare else ""
    return found[::-1]


def _is_a_visit(what: str, name: Name, thing: Thing, cue: Cue) -> bool:
    if re.search(r"(?i)\b(?:clinic|recheck|follow)", what):
        return True
    is_booked = thing.is_direct and (cue.is_own or cue.verb.name != "schedule") and bool(_A_TIME.search(what))
    if is_booked and re.match(r"(?i)\s*dose \d in \w+ (?:weeks|months)", what):
        return True
    return is_booked and not name.is_known and 0 < len(name.terms) <= 3 and not _NO_VISIT.search(what)


def _two_drugs(what: str, vocabulary: Vocabulary) -> tuple[str, str] | None:
    """As in "methotrexate 15 mg weekly with folic acid 1 mg". Each has its own dose, and neither is a fluid."""
    if " with " not in what or not (pair := _WITH_ANOTHER.fullmatch(what)):
        return None
    one, other = names.read(pair[1], vocabulary), names.read(pair[2], vocabulary)
    are_two = one.words.isdisjoint(other.words) and all(
        name.kind == "drug"
        and name.is_identified
        and name.terms[0].sort != "word"
        and any(amount.unit in ("mg", "unit") for amount in name.dosing.amounts)
        for name in (one, other)
    )
    return (pair[1], pair[2]) if are_two else None


def _act(act: Act | None, name: Name, cue: Cue) -> Act | None:
    """A verb such as "entered" or "sent" takes its meaning from what it is said of."""
    if name.kind == "message":
        return "message" if act in ("order", "message") else None
    if (
        act == "record"
        and name.is_identified
        and (name.words <= _VACCINES or "vaccine" in name.context or _SHOTS.search(cue.rest))
        and not name.has_value
    ):
        return "order"
    if act != "order":
        return act
    if name.kind == "visit":
        return "book"
    has_value = name.has_value and not cue.verb.is_among("be place flag list mark")
    if cue.verb.is_among(lexicon.ENTERING) and (name.kind in _ENTRIES or has_value):
        return "record"
    return None if cue.verb.is_among("make flag list mark") and "referral" not in name.words else act


def _is_claimable(name: Name, thing: Thing, cue: Cue, act: Act) -> bool:
    verb, says_order = cue.verb, bool(_AN_ORDER.search(re.split(r"\b(?:in|on|with|from)\b", thing.what)[0]))
    if act == "record":
        is_entry = name.kind in _ENTRIES or (name.is_identified and bool(names.VALUE.search(thing.what)))
        return is_entry and cue.mood == "done"
    if act == "message":
        return cue.mood == "done"
    if not verb.is_among(lexicon.STRONG) and (_PAPERWORK.search(_head(thing.what)) or _RECKONED.search(thing.what)):
        return False
    if (_LOOKED_UP.search(_head(thing.what)) and not verb.is_among(lexicon.STRONG)) or (
        cue.mood == "plan" and _NOT.search(thing.what)
    ):
        return False
    if verb is BE and not name.is_identified and not says_order and name.kind != "visit" and "class" in name.sorts:
        return False
    if name.has_value and name.kind != "visit" and verb is not GIVEN:
        return False
    if cue.mood == "plan":
        return _is_plan(name, thing, cue)
    if verb.is_among(lexicon.ADJUSTING) and not name.is_identified:
        return False
    if verb.is_among(lexicon.EVERYDAY) and name.kind not in ("drug", "visit") and not says_order:
        return False
    is_of_a_dose = name.dosing.amounts or name.dosing.per_day or re.search(r"(?i)\bdos(?:e|age|ing)|\d", thing.what)
    if verb.is_among(lexicon.OF_DOSES) and not is_of_a_dose and not says_order and not re.search(r"\bup\b", cue.rest):
        return False
    if verb is GIVEN:
        return name.is_identified
    if (
        not name.is_identified
        and name.terms
        and all(term.text == "lab" or term.sort == "word" for term in name.terms)
        and thing.what.lstrip().startswith("to ")
    ):
        return False  # it is where something was sent
    is_order = verb.is_among(lexicon.STRONG) or says_order
    return name.is_known or (is_order and thing.is_direct and len(name.terms) <= _MAX_UNKNOWN)


def _is_plan(name: Name, thing: Thing, cue: Cue) -> bool:
    """Advice is written as plans are, so a plan must name something that can only be ordered."""
    if cue.verb.name == "refer":
        return len(name.terms) <= _MAX_UNKNOWN
    if _THE_LATEST.match(thing.what) and cue.verb.name != "repeat":
        return False  # it is to be looked up
    is_dosed = name.kind == "drug" and bool(name.dosing.amounts)
    is_specific = name.is_identified or is_dosed or any(term.sort == "procedure" for term in name.terms)
    is_headed = thing.is_direct and not _ADVISES.match(thing.what) and any(term.sort == "head" for term in name.terms)
    if not name.is_known or name.is_group or name.kind == "visit" or not (is_specific or is_headed):
        return False
    if name.terms[0].sort == "word" and not is_dosed and not thing.is_direct and name.kind == "drug":
        return False  # its first word is a verb that is not known
    if cue.verb.is_among(lexicon.ADJUSTING):
        return bool(name.dosing.amounts or name.dosing.per_day)
    if cue.verb.name:
        return True
    # An item with no verb may as well be a heading, or a remark.
    is_prose = re.search(r"\w+ed\b(?<!needed)", thing.what) or (
        name.terms[-1].sort in ("word", "measure") and not is_dosed
    )
    is_a_field = all(term.sort == "specialty" for term in name.terms)
    return not is_prose and not is_a_field and (name.kind == "test" or is_dosed)


def _head(what: str) -> str:
    return re.split(r"\b(?:for|to|with|after|given|based)\b|\(", what)[0]
