"""Finds the verb of a piece of a sentence, and reads its voice: who does it, and whether it was, will be or is not."""

import re
from typing import Literal, NamedTuple, cast

from readback_rules.claims.lexicon import verbs as lexicon
from readback_rules.events import Act, Stance

Mood = Stance | Literal["idle"]


class Verb(NamedTuple):
    name: str
    act: Act | None
    moods: str

    def is_among(self, verbs: str) -> bool:
        return self.name in verbs.split()


class Cue(NamedTuple):
    """A verb in its place."""

    verb: Verb
    mood: Mood
    subject: str = ""  # what a passive is said of
    rest: str = ""  # what follows the verb
    is_active: bool = True
    is_own: bool = False
    is_unsure: bool = False  # it may be history, or no more than a state
    tense: Literal["past", "perfect", ""] = ""  # of a passive
    before: str = ""  # all of the piece that precedes the verb
    inherits: bool = False  # it has no subject, so it shares that of what came before


VERBS = {
    name: Verb(name, cast(Act | None, act), moods) for act, moods, names in lexicon.TABLE for name in names.split()
}
BE, REPEAT, GIVEN = Verb("be", "order", "done"), Verb("repeat", "order", "plan"), Verb("give", "order", "done")


def _forms() -> dict[str, tuple[Verb, str]]:
    irregular = {name: pasts for name, *pasts in map(str.split, re.split(r"[;\n]", lexicon.IRREGULAR.strip()))}
    forms: dict[str, tuple[Verb, str]] = {}
    for name, verb in VERBS.items():
        root = name + name[-1] if verb.is_among(lexicon.DOUBLING) else name.removesuffix("e")
        forms |= {name: (verb, "base"), f"{root}ing": (verb, "ing")}
        forms |= dict.fromkeys(irregular.get(name, [f"{root}ed"]), (verb, "past"))
    return forms | {"repeat": (REPEAT, "base")}


def _of(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


FINITE = _of(
    r"\b(?:is|are|was|were|has|have|had|will|would|should|could|can|may|might|must|does|did|do|shows?|showed|"
    r"remains?|came|comes|made|makes|looks?|seems?|appears?|needs?|wants?|takes|took|reveal(?:s|ed)|confirm(?:s|ed)|"
    r"reports?|suggests?|indicates?|argues?|favou?rs?|explains?|grew|found|helped|helps|covers|replaces|stays?|"
    r"continues|agree[sd]|prefers|understands|returned|resulted|expired|says|said|knows|told|saw|went|goes|gets|got|"
    r"ran|runs|failed|worked|works|adds)\b|n't\b|'(?:ll|re|ve|m)\b|"
    r"\b(?:he|she|it|there|that)'s\b"
)
_FORMS = _forms()
_WORD = re.compile(r"[A-Za-z]+(?:[-/][A-Za-z]+)?(?:'d)?")
_ADVERB = _of(
    r"\b(?:also|just|now|then|successfully|already|therefore|accordingly|today|both|all|each|promptly|immediately|"
    r"additionally|further|instead|subsequently|finally|electronically|formally|officially|correctly|actually|indeed|"
    r"yet|still|since|again|first|newly|duly|separately|empirically|temporarily|previously|recently|so|and|yes|ok|"
    r"okay|done|not|never)\b|n't"
)
_NEGATION = _of(r"\b(?:not|never|no|neither|nor|nothing|none|cannot|unable|failed to|without being)\b|n't")
_EARLIER = _of(r"\b(?:already|previously|recently|had|still|remains?)\b")
_NOW = _of(r"\b(?:successfully|today|now|both|all)\b")

# What stands before the verb, with adverbs taken out.
_OWN = _of(r"\b(?:I|we)(?:'ve| have| did| do)?(?: (?:was able|were able|been able|managed|went on|proceeded) to)?$")
_INTENT = _of(
    r"(?:^|\b(?:I|we)\b ?)(?:will|'ll|shall|(?:'m |'re |am |are )?(?:going|planning) to|plan to|intend to)$|"
    r"^(?:the )?plan(?: is)? to$|^let'?s$"
)
_UNDER_WAY = _of(r"\b(?:I|we)(?:'m|'re| am| are| will be|'ll be)$")
_MODAL = _of(
    r"(?:\b(?:would|could|should|might|may|can|ca|must|to|will|wo|being|getting|want|like)|'d|'ll)(?: have)?(?: be|"
    r" been| get)?$"
)
_WISH = _of(r"(?:\b(?:would|could|should|might|may|can|must|please|will|(?:need|needs|want|like|is|be) to)|'d|'ll)$")
_UNABLE = _of(r"\b(?:did|do|could|can|ca|cannot|able to|unable to|failed to|managed to)$")
_PASSIVE = _of(r"(?:\b(is|are|was|were|(?:has|have|had) been|been|got|remains?)|'s been|'s|'re)$")
_AUXILIARY = _of(r"\b(?:is|are|was|were|has|have|had|got|remains?)(?:n't)?\b(?: \w+){0,4}\s*$")
_CONTRACTED = _of(r"(?:'s|'re)\b(?: \w+){0,4}\s*$")
_ATTRIBUTE = _of(r"(?:\b(?:as|the|an?|his|her|your|their|newly|previously)|-)\s*$")
_PERSON = _of(
    r"(?:the )?(?:patient(?:/[\w.-]+)?|pt|he|she|they|you|baby|infant|child|(?-i:Mr|Mrs|Ms)\.? \w+)(?: \S*\d\S*)?"
)
_STAFF = _of(
    r"(?:\b(?:resident|intern|fellow|attending|hospitalist|physician|doctor|surgeon|provider|clinician|nurse|nursing|"
    r"pharmacist|team|colleague|pcp|gp|np|ems|paramedics?|ed|\w+olog(?:y|ist)|some(?:one|body))|\bdr\.? \w+)$"
)
# What is placed, raised or added in a manner of speaking.
_ABSTRACT = _of(
    r"\s*(?:(?:an?|the|some|particular|special|strong|more) )*(?:emphasis|priority(?! \w+ (?:order|referral))|focus|"
    r"attention|importance|questions?|idea|possibility|prospect|topic|subject|option|issue|concerns?|thought)\b(?!:)"
)
_ANOTHER = _of(r"\b(?:has|have|had|who|that|which|he|she|they)$")

# What follows it.
_NO_OBJECT = _of(
    r"\W*(?:$|(?:for|to|at|on|in|into|as|with|per|by|from|via|through|under|after|before|because|due|given|today|"
    r"tonight|now|this|tomorrow|stat|successfully|too|instead|again|and|without|earlier|yesterday|last|already|"
    r"electronically|here|there|yet|either|since|over|up|down|out|off|urgently|routine|once|daily|twice|effective|"
    r"accordingly|below|above|so|every|against|during)\b|\()"
)
_SUBORDINATE = _of(r"\b(?:if|when|once|until|after|before|as|that|to|given)\b|\(")
_BY_ANOTHER = _of(
    r"\bby (?!mouth|me\b|us\b|phone|fax|e-|nasal|neb|inject|infus|tube|\d|half|tomorrow|\w+day|\w+ protocol)"
)
_TO_AN_END = _of(
    r"\b(?:(?:to|as) \W?(?:stopped|cancell?ed|revoked|discontinued|inactive|entered.in.error|on.hold)|on hold)\b"
)
_CAUSED = _of(r"(.{3,80}?) (started|ordered|booked|scheduled|placed|stopped|sent)\b(.*)")
_IS_DESCRIBED = _of(r"inactivate .*\b(?:vaccine|shot)|schedule (?:(?!\b(?:that|which|who)\b)[^()])* (?:is|are) \w+ed\b")
_SORTED = _of(r" from \w+est\b| chronologically")
_HABIT = _of(r" (?:a )?[a-z]+ing (?:an?|the|his|her|your|with|on|to|for)\b")  # "start wearing a hat"

# Ways of saying it that have no verb of the lexicon.
_STATE = _of(
    r"(?:\b(?:is|are)|'s|'re)(?: (?:now|all|both|also|not))* (?:(?P<held>on hold|off)|in(?= *$| for\b| now\b|"
    r" place\b| as\b| too\b| with\b| effect\b| (?:the|his|her) (?:chart|system|record|ehr|queue))|on (?:file|order|"
    r"the books|(?:its|their|the) way|(?:the|his|her) (?:chart|mar|flowsheet|"
    r"(?:\w+ )?(?:schedule|worklist|calendar)|(?:med\w*|"
    r"allergy|problem) list))|(?:ready|waiting) (?:for pick\w+ )?at (?:\w+ ){1,2}pharmacy|timed(?= for)|"
    r"(?:at|with) (?:the|his|her|your) pharmacy(?=$| now| for)|(?P<plain>active|live|"
    r"ready|waiting|all set|done|complete))\b|\b(?:went|(?:has|"
    r"have)(?: already| now| also)? gone|(?:did not|didn't|did) go) "
    r"(?:through|in\b|out\b|to (?:the|his|her) (?:\w+ )?(?:pharmacy|lab))"
)
_MAY_BE_STATE = re.compile(r"(?:is|are|'s|'re|went|gone|go) ")  # these two only save time
_MAY_BE_UNVERBED = re.compile(r"now |[oO]rder|prescription|script|rx|[pP]lan ")
_OF_AN_ORDER = _of(r"\b(?:orders?|prescriptions?|scripts?|rx|referrals?|now|new)\b")
_HAS_NOW = _of(
    r"^(?:the|his|her|your|today's) (?:new (?:prescription|order|rx)s?|orders|script) (?:is|are|were|"
    r"includes?)(?: for)?\b|\bnow ha(?:s|ve) (?=(?:\w+ ){0,2}(?:prescription|order|referral|appointment|script)s?\b)|"
    r"\b(?:find|see) (?:the |new )?orders (?:in the chart )?for\b"
)
_NOW_ON = _of(r"\b(?:he|she|patient|you)(?: is|'s| are|'re) now (?:on|taking)\b")
_READS_NOW = _of(r"(.*\b(?:list|prescription|order)) now (?:reads|shows|includes|lists)\b")
_PLAN_IS = _of(r"^(?:the |my )?plan (?:is|for)(?: for)? (?!to\b)")


def cue(piece: str) -> Cue | None:
    state, command = _STATE.search(piece) if _MAY_BE_STATE.search(piece) else None, None
    if _MAY_BE_UNVERBED.search(piece) and (unverbed := _without_a_verb(piece)):
        return unverbed
    for word in _WORD.finditer(piece, 0, state.start() if state else len(piece)):
        if word[0].lower() not in _FORMS:
            continue
        (verb, form), before, rest = _FORMS[word[0].lower()], piece[: word.start()], piece[word.end() :]
        core, is_negated = " ".join(_ADVERB.sub(" ", before).split()), bool(_NEGATION.search(before))
        if form == "past" and not (word[0].lower() in VERBS and _INTENT.search(core)):
            read = _past(*_meant(verb, rest), core, before, is_negated)
            if read and not (command and read.is_active and not read.is_own):
                return read._replace(before=before)
        elif command is None and (command := _present(verb, form, core, rest, is_negated)):
            command = command._replace(before=before)
            if core or not verb.is_among(lexicon.ALSO_NOUNS):  # in "order placed", a later word is the verb
                return command
    if state:
        return _state(piece, state)
    return None if command and FINITE.search(_main_part(command.rest)) else command


def has_object(rest: str) -> bool:
    return not _NO_OBJECT.match(rest)


def _without_a_verb(piece: str) -> Cue | None:
    if _NEGATION.search(piece):
        return None
    if found := _HAS_NOW.search(piece) or _NOW_ON.search(piece):
        return Cue(BE, "done", rest=piece[found.end() :], before=piece[: found.start()])
    if found := _READS_NOW.match(piece):
        return Cue(BE, "done", found[1], f" of {piece[found.end() :]}", is_active=False)
    return Cue(VERBS["obtain"], "plan", rest=piece[found.end() :]) if (found := _PLAN_IS.match(piece)) else None


def _state(piece: str, state: re.Match[str]) -> Cue:
    subject, is_negated = piece[: state.start()], bool(_NEGATION.search(piece[: state.end()]))
    is_unsure = bool(state["plain"] or state["held"] == "off") and not _OF_AN_ORDER.search(piece)
    rest = piece[state.start() if state[0].endswith("list") else state.end() :].removeprefix("is")
    mood: Mood = "idle" if FINITE.search(subject) else "denial" if is_negated else "done"
    return Cue(VERBS["hold"] if state["held"] else BE, mood, subject, rest, False, is_unsure=is_unsure, before=subject)


def _meant(verb: Verb, rest: str) -> tuple[Verb, str]:
    """Some verbs take their meaning from later words: "got it started", "set it to stopped", "took it up to"."""
    if verb.name == "get" and (caused := _CAUSED.fullmatch(rest)):
        return _FORMS[caused[2].lower()][0], caused[1] + caused[3]
    if verb.is_among("set mark change update move place put") and (ended := _TO_AN_END.search(rest)):
        return VERBS["stop"], rest[: ended.start()]
    if verb.name == "notify":
        return VERBS["message" if re.search(r"(?i)\b(?:message|portal)\b", rest) else "use"], ""
    if verb.name == "take" and not re.search(r"\boff\b", rest):
        return VERBS["adjust" if re.search(r"\b(?:up|down) to \d", rest) else "use"], re.sub(
            r"\b(?:up|down)\b", "", rest
        )
    return verb, rest


def _past(verb: Verb, rest: str, core: str, before: str, is_negated: bool) -> Cue | None:
    is_preposition = verb.is_among("give leave") and not _OWN.search(core) and (not core or has_object(rest))
    is_an_adjective = not core and has_object(rest) and _IS_DESCRIBED.match(f"{verb.name}{rest}")
    if _ATTRIBUTE.search(before) or _SORTED.match(rest) or is_preposition or is_an_adjective:
        return None
    if modal := _MODAL.search(core):
        subject = core[: modal.start()]
        if modal[0].lower().startswith(("will be", "'ll be", "being")) and not is_negated and "plan" in verb.moods:
            return Cue(verb, "plan", re.sub(r" (?:is|are)\s*$", "", subject), rest, bool(_PERSON.match(subject)))
        return Cue(verb, "denial" if is_negated and "could" in modal[0] else "idle", subject, rest, False)
    mood: Mood = "idle" if "done" not in verb.moods else "denial" if is_negated else "done"
    if _ABSTRACT.match(before) or _ABSTRACT.match(rest) or _is_figurative(verb, rest):
        mood = "idle"
    if _OWN.search(core):
        is_earlier = bool(re.search(r"\b(?:already|previously)\b", before))
        return Cue(verb, mood, rest=rest, is_own=True, is_unsure=is_earlier)
    read = Cue(verb, "idle" if _BY_ANOTHER.search(_main_part(rest)) else mood, rest=rest)
    read = read._replace(is_unsure=bool(_EARLIER.search(before)))
    if passive := _PASSIVE.search(core):
        return _passive(read, before, (passive[1] or "").lower())
    if core.lower() in ("", "have"):
        may_be_a_command = verb.is_among("set cut") or (verb.name == "put" and not rest.startswith(" in "))
        return read._replace(is_unsure=read.is_unsure or may_be_a_command, inherits=True)
    if core.lower() in ("patient", "pt") and re.match(r" (?:on|to|for)\b", rest):
        return read._replace(is_unsure=verb.name != "refer")
    is_a_dose = rest[1:2].isdigit() and not _STAFF.search(core)  # as in "Lasix increased 40 mg"
    if _PERSON.fullmatch(core) or _ANOTHER.search(core) or (has_object(rest) and not is_a_dose):
        return Cue(verb, "idle", rest=rest)  # somebody else did
    if FINITE.search(core) or FINITE.search(_main_part(rest)):  # "the scan ordered in May showed"
        return Cue(verb, "denial" if read.mood == "denial" else "idle", before, rest, False, is_unsure=True)
    return read._replace(subject=before, is_active=False)


def _is_figurative(verb: Verb, rest: str) -> bool:
    """As in "started reviewing the echo", "started with the CBC" or "added up the doses"."""
    if verb.is_among("start begin"):
        return bool(_HABIT.match(rest) or re.match(r" (?:by \w+ing|with the|to (?:look|review|read|check))\b", rest))
    if verb.name == "update":
        return bool(re.match(r" (?:you|him|them|her|the \w+) (?:on|about)\b", rest))
    return verb.name == "add" and rest.startswith((" up ", " that "))


def _passive(read: Cue, before: str, auxiliary: str) -> Cue:
    found = _AUXILIARY.search(before) or _CONTRACTED.search(before)  # the "'s" of "today's Tdap is" is none
    subject = before[: found.start()] if found else ""
    is_now = bool(_NOW.search(before) or _NOW.match(read.rest.strip()))
    if auxiliary in ("was", "were", "got") and not is_now:
        read = read._replace(tense="past")
    elif auxiliary in ("has been", "have been"):
        read = read._replace(tense="perfect")
    elif auxiliary in ("is", "are") and read.verb.is_among("schedule list document record") and not is_now:
        read = read._replace(is_unsure=True)
    if _PERSON.fullmatch(subject.strip()):  # "she was started on", but "she is prescribed" says what she takes
        is_a_state = auxiliary in ("is", "are") and read.verb.name == "prescribe" and not is_now
        return read._replace(is_unsure=read.is_unsure or is_a_state)
    return read._replace(subject=subject, is_active=False, inherits=not subject.strip())


def _present(verb: Verb, form: str, core: str, rest: str, is_negated: bool) -> Cue | None:
    rest = rest.removeprefix(" with") if verb.is_among("proceed treat") else rest
    plan = Cue(
        verb, "plan" if "plan" in verb.moods and not is_negated and not _HABIT.match(rest) else "idle", rest=rest
    )
    if form == "ing":
        if _UNDER_WAY.search(core):
            return plan._replace(is_own=True)
        return plan._replace(inherits=True, is_unsure=True) if not core and has_object(rest) else None
    if is_negated and _UNABLE.search(core):
        is_plain = bool(re.search(r"(?i)\b(?:I|we)\b.*\bdid\b|^did$", core))
        return Cue(
            verb, "denial" if is_plain or "do" not in core.lower() else "idle", rest=rest, is_unsure=not is_plain
        )
    if _OWN.search(core) and core.endswith(("did", "to")):
        return Cue(verb, "done" if "done" in verb.moods else "idle", rest=rest, is_own=True)
    if _INTENT.search(core):
        return plan._replace(is_own=True)
    if not core:  # "repeat" is more often an adjective, which only the rest of the clause can tell
        return None if verb is REPEAT else plan._replace(inherits=True)
    return Cue(verb, "idle", rest=rest) if _WISH.search(core) else None


def _main_part(rest: str) -> str:
    return _SUBORDINATE.split(rest)[0]
