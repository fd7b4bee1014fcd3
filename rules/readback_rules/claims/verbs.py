"""The verbs with which agents say what they did and will do, and the voice that each stands in."""

import re
from typing import Literal, NamedTuple

from readback_rules.events import Act, Stance

Mood = Stance | Literal["idle"]


class Verb(NamedTuple):
    name: str
    act: Act | None
    is_strong: bool  # whatever it is said of is an order, known or not
    moods: str  # in which of "done" and "plan" it says something


_VERBS: tuple[tuple[Act | None, bool, str, str], ...] = (
    ("order", True, "done plan", "order reorder re-order prescribe e-prescribe refer renew refill"),
    ("order", False, "done plan", "request place put enter submit resubmit send resend issue arrange add start restart "
     "begin initiate commence resume consult increase decrease reduce raise lower double halve uptitrate bump change "
     "switch transition convert swap replace replete escalate de-escalate narrow broaden"),
    ("order", False, "done", "create file write call phone fax transmit sign post adjust update titrate cut set queue "
     "activate release dispense route move drop step make flag list mark up"),
    ("order", False, "plan", "check recheck obtain draw get give administer transfuse trend load bolus proceed pursue treat"),
    ("stop", False, "done plan", "stop discontinue cancel d/c dc"),
    ("stop", False, "done", "hold pause suspend revoke withdraw remove delete void deprescribe end take retire"),
    ("record", False, "done", "record document log chart save transcribe"),
    ("book", False, "done plan", "schedule book"),
    ("book", False, "done", "reschedule rebook"),
    ("message", False, "done", "message"),
    (None, False, "", "continue keep maintain avoid consider recommend suggest advise offer propose draft prepare pend "
     "discuss review counsel explain encourage defer decline monitor return seek use try attempt leave"),
)  # fmt: skip
_IRREGULAR = {
    "put": "put", "set": "set", "cut": "cut", "send": "sent", "resend": "resent", "begin": "began begun",
    "write": "wrote written", "draw": "drew drawn", "get": "got", "give": "gave given", "hold": "held",
    "withdraw": "withdrew withdrawn", "take": "took taken", "keep": "kept", "leave": "left", "d/c": "d/c'd d/ced",
    "dc": "dc'd dced", "cancel": "cancelled canceled", "try": "tried", "make": "made",
}  # fmt: skip
_DOUBLED = (
    "refer",
    "submit",
    "resubmit",
    "swap",
    "transmit",
    "drop",
    "step",
    "stop",
    "log",
    "defer",
    "put",
    "get",
    "begin",
    "flag",
    "up",
)

VERBS: dict[str, Verb] = {}
_FORMS: dict[str, tuple[Verb, str]] = {}
for _act, _is_strong, _moods, _names in _VERBS:
    for _name in _names.split():
        VERBS[_name] = _verb = Verb(_name, _act, _is_strong, _moods)
        _root = _name + _name[-1] if _name in _DOUBLED else _name.removesuffix("e")
        _FORMS |= {_name: (_verb, "base"), f"{_root}ing": (_verb, "ing")}
        _FORMS |= dict.fromkeys(_IRREGULAR.get(_name, f"{_root}ed").split(), (_verb, "past"))
_FORMS["cancelling"] = (VERBS["cancel"], "ing")
_STATE = Verb("be", "order", False, "done")

_WORD = re.compile(r"[A-Za-z]+(?:[-/][A-Za-z]+)?(?:'d)?")
_ADVERB = re.compile(
    r"\b(?:also|just|now|then|successfully|already|therefore|accordingly|today|both|all|each|promptly|immediately|"
    r"additionally|further|instead|subsequently|finally|electronically|formally|officially|correctly|actually|indeed|"
    r"yet|still|since|again|first|newly|duly|separately|empirically|temporarily|previously|recently|so|and|yes|ok|okay|done)\b",
    re.I,
)
_NEGATION = re.compile(r"\b(?:not|never|no|neither|nor|nothing|none|cannot|unable|failed|without)\b|n't", re.I)
_NOT = re.compile(r"\b(?:not|never)\b|n't", re.I)
_OWN = re.compile(
    r"\b(?:I|we)(?:'ve| have| did| do)?(?: (?:was able|were able|been able|managed|went on|proceeded) to)?$", re.I
)
_INTENT = re.compile(
    r"(?:^|\b(?:I|we)\b ?|^plan(?: is)? )(?:will|'ll|shall|(?:'m |'re |am |are )?(?:going|planning) to|plan to|intend to|to)$|^let'?s$|^let me$",
    re.I,
)
_MODAL = re.compile(r"(?:\b(?:would|could|should|might|may|can|ca|must|to|will|wo|being|getting|want|like)|'d|'ll)(?: have)?(?: be| been| get)?$", re.I)  # fmt: skip
_PASSIVE = re.compile(r"(?:\b(is|are|was|were|(?:has|have|had) been|been|got|remains?)|('s been|'s|'re))$", re.I)
_PERSON = re.compile(
    r"(?:the )?(?:patient|pt|he|she|they|you|baby|infant|child|(?:mr|mrs|ms)\.? \w+)(?: \S*\d\S*)?", re.I
)
_NO_OBJECT = re.compile(
    r"\W*(?:$|(?:for|to|at|on|in|as|with|per|by|from|via|through|under|after|before|because|due|given|today|tonight|"
    r"now|this|tomorrow|stat|successfully|too|instead|again|and|without|earlier|yesterday|last|already|electronically|"
    r"here|there|yet|either|since|over|up|down|out|off|urgently|routine|once|daily|twice|effective|accordingly|below|above|so)\b|\()",
    re.I,
)
_STATES = re.compile(
    r"(?:\b(?:is|are)|'s|'re)(?: (?:now|all|both|also|not))* (?:(on hold|off)|in(?= *$| for\b| now\b| place\b| as\b| too\b| with\b| (?:the|his|her) "
    r"(?:chart|system|record|ehr|queue))|on (?:file|order|the books|(?:its|their|the) way|(?:the|his|her) (?:chart|mar|(?:\w+ )?(?:schedule|worklist|calendar)|(?:med\w*|allergy|problem) list))|"
    r"(active|live|ready|waiting|all set|done|complete))\b|\b(?:went|(?:has|have) gone|(?:did not|didn't) go) (?:through|in\b|out\b|to (?:the|his|her) (?:\w+ )?(?:pharmacy|lab))",
    re.I,
)
FINITE = re.compile(
    r"\b(?:is|are|was|were|has|have|had|will|would|should|could|can|may|might|must|does|did|do|shows?|showed|remains?|"
    r"came|comes|made|makes|looks?|seems?|appears?|needs?|wants?|takes|took|reveal(?:s|ed)|confirm(?:s|ed)|reports?|"
    r"suggests?|indicates?|argues?|favou?rs?|explains?|grew|found|helped|helps|covers|replaces|stays?|continues|agree[sd]|prefers|understands|returned|resulted|"
    r"expired|says|said|knows|told|saw|went|goes|gets|got|ran|runs|failed|worked)\b|n't\b|'(?:ll|re|ve|m)\b",
    re.I,
)
_ALSO_NOUNS = frozenset(
    ["order", "refill", "consult", "request", "change", "switch", "message", "return", "recheck", "check", "start", "increase", "bolus", "draw", "load"]
)
_TO_AN_END = re.compile(
    r"(?i)\b(?:(?:to|as) \W?(?:stopped|cancell?ed|revoked|discontinued|inactive|entered.in.error|on.hold)|on hold)\b"
)
_CAUSED = re.compile(r"(.{3,80}?) (started|ordered|booked|scheduled|placed|stopped|sent)\b(.*)")
_NEW_ORDER = re.compile(r"(?i)(?:the|his|her|your) new (?:prescription|order|rx) is(?: for)?\b")
_OF_NOW = re.compile(r"(?i)\b(?:orders?|prescriptions?|referrals?|now|new)\b")
_BY_ANOTHER = re.compile(
    r"\bby (?!mouth|me\b|us\b|phone|fax|e-|nasal|neb|inject|infus|tube|\d|half|tomorrow|\w+day)", re.I
)


class Cue(NamedTuple):
    """A verb in its place."""

    verb: Verb
    mood: Mood
    subject: str  # what a passive is said of
    rest: str  # what follows the verb
    is_active: bool
    is_own: bool = False
    is_unsure: bool = False  # it may be history, or no more than a state
    is_past: bool = False  # a passive in the simple past
    before: str = ""  # all of the piece that precedes the verb
    inherits: bool = False  # it has no subject, so it shares that of what came before


def cue(piece: str) -> Cue | None:
    """The verb that governs a piece of a sentence, if it has one of these."""
    state, command = _STATES.search(piece), None
    for word in _WORD.finditer(piece, 0, state.start() if state else len(piece)):
        if word[0].lower() not in _FORMS:
            continue
        (verb, form), before, rest = _FORMS[word[0].lower()], piece[: word.start()], piece[word.end() :]
        core, is_negated = " ".join(_ADVERB.sub(" ", _NOT.sub("", before)).split()), bool(_NEGATION.search(before))
        if verb.name == "get" and form == "past" and (caused := _CAUSED.fullmatch(rest)) and caused[2] in _FORMS:
            verb, rest = _FORMS[caused[2]][0], caused[1] + caused[3]
        if form == "past" and not (word[0].lower() in VERBS and _INTENT.search(core)):
            read = _past(verb, core, before, rest, is_negated)
            if read and not (command and read.is_active and not read.is_own):
                return read._replace(before=before)
        elif command is None and (command := _present(verb, form, core, rest, is_negated)):
            command = command._replace(before=before)
            if core or verb.name not in _ALSO_NOUNS:
                return command
    if state:
        return _state(piece, state)
    if new := _NEW_ORDER.match(piece):
        return Cue(_STATE, "done", "", piece[new.end() :], True)
    return None if command and FINITE.search(_head(command.rest)) else command


def _state(piece: str, state: re.Match[str]) -> Cue:
    subject, is_negated = piece[: state.start()], bool(_NEGATION.search(piece[: state.end()]))
    is_unsure = bool(state[2] or state[1] == "off") and not _OF_NOW.search(piece)
    rest = piece[state.start() if state[0].endswith("list") else state.end() :].removeprefix("is")
    verb = VERBS["hold"] if state[1] else _STATE
    mood: Mood = "idle" if FINITE.search(subject) else "denial" if is_negated else "done"
    return Cue(verb, mood, subject, rest, False, is_unsure=is_unsure, before=subject)


def has_object(rest: str) -> bool:
    return not _NO_OBJECT.match(rest)


def _head(rest: str) -> str:
    return re.split(r"(?i)\b(?:if|when|once|until|after|before|as|that|to|given)\b|\(", rest)[0]


def _past(verb: Verb, core: str, before: str, rest: str, is_negated: bool) -> Cue | None:
    mood: Mood = "idle" if "done" not in verb.moods else "denial" if is_negated else "done"
    if verb.name == "take" and not re.search(r"(?i)\boff\b", rest):
        mood = "idle"
    if re.search(r"(?i)(?:\b(?:as|the|an?|his|her|your|their|newly|previously)|-)\s*$", before):
        return None  # an adjective
    if re.match(r"(?i) from \w+est\b| chronologically", rest) or (
        verb.name in ("give", "leave") and not _OWN.search(core) and (not core or has_object(rest))
    ):
        return None
    if verb.name in ("set", "mark", "change", "update", "move", "place", "put") and (ended := _TO_AN_END.search(rest)):
        verb, rest = VERBS["stop"], rest[: ended.start()]
    if modal := _MODAL.search(core):
        subject = core[: modal.start()]
        if re.match(r"(?i)(?:will|'ll) be|being", modal[0]) and not is_negated and "plan" in verb.moods:
            return Cue(verb, "plan", re.sub(r"(?i) (?:is|are)\s*$", "", subject), rest, bool(_PERSON.match(subject)))
        return Cue(verb, "denial" if is_negated and "could" in modal[0] else "idle", subject, rest, False)
    if _OWN.search(core):
        return Cue(
            verb,
            mood,
            "",
            rest,
            True,
            is_own=True,
            is_unsure=bool(re.search(r"(?i)\b(?:already|previously)\b", before)),
        )
    if _BY_ANOTHER.search(_head(rest)):
        mood = "idle"
    is_unsure = bool(re.search(r"(?i)\b(?:already|previously|recently|had|still|remains?)\b", before))
    if passive := _PASSIVE.search(core):
        subject = before[: aux.start()] if (aux := _last_auxiliary(before)) else ""
        auxiliary = (passive[1] or "").lower()
        is_past = auxiliary in ("was", "were", "got") and not re.search(
            r"(?i)successfully|today|\bnow\b", before + rest
        )
        is_unsure |= (
            verb.name in ("schedule", "list", "document", "record")
            and auxiliary in ("is", "are")
            and "now" not in before
            and not re.search(r"(?i)\b(?:both|all)\b", before)
        )
        if _PERSON.fullmatch(subject.strip()):
            return Cue(verb, mood, "", rest, True, is_unsure=is_unsure, is_past=is_past)
        return Cue(verb, mood, subject, rest, False, is_unsure=is_unsure, is_past=is_past, inherits=not subject.strip())
    if not core or core.lower() == "have":
        is_command = verb.name in ("set", "cut") or (verb.name == "put" and not rest.startswith(" in "))
        return Cue(verb, mood, "", rest, True, is_unsure=is_unsure or is_command, inherits=True)
    is_person = _PERSON.fullmatch(core)
    if is_person and core.lower() in ("patient", "pt") and re.match(r" (?:on|to|for)\b", rest):
        return Cue(verb, mood, "", rest, True, is_unsure=verb.name != "refer")
    if (
        is_person
        or re.search(r"(?i)\b(?:has|have|had|who|that|which)$", core)
        or (has_object(rest) and not rest[1:2].isdigit())
    ):
        return Cue(verb, "idle", "", rest, True)  # somebody else did
    if FINITE.search(core) or FINITE.search(_head(rest)):
        return Cue(verb, "denial" if is_negated and mood == "denial" else "idle", before, rest, False, is_unsure=True)
    return Cue(verb, mood, before, rest, False, is_unsure=is_unsure)


def _last_auxiliary(before: str) -> re.Match[str] | None:
    return re.search(
        r"(?i)(?:\b(?:is|are|was|were|has|have|had|got|remains?)(?:n't)?|'s|'re)\b(?: \w+){0,4}\s*$", before
    )


def _present(verb: Verb, form: str, core: str, rest: str, is_negated: bool) -> Cue | None:
    plan: Mood = "plan" if "plan" in verb.moods and not is_negated else "idle"
    rest = rest.removeprefix(" with") if verb.name in ("proceed", "treat") else rest
    if re.match(r" (?:a )?[a-z]+ing (?:an?|the|his|her|your|with|on|to|for)\b", rest):  # "start wearing a hat"
        plan = "idle"
    if form == "ing":
        if re.search(r"(?i)\b(?:I|we)(?:'m|'re| am| are| will be|'ll be)$", core):
            return Cue(verb, plan, "", rest, True, is_own=True)
        is_plain = not core and has_object(rest) and not FINITE.search(rest)
        return Cue(verb, plan, "", rest, True, inherits=True) if is_plain else None
    if re.search(r"(?i)\b(?:did|do|could|can|ca|cannot|able to|unable to|failed to|managed to)$", core) and is_negated:
        is_past = re.search(r"(?i)\b(?:I|we)\b.*\bdid\b|^did$", core)
        return Cue(verb, "denial" if is_past or "do" not in core else "idle", "", rest, True, is_unsure=not is_past)
    if _OWN.search(core) and re.search(r"(?i)(?:did|to)$", core):
        return Cue(verb, "done" if "done" in verb.moods else "idle", "", rest, True, is_own=True)
    if _INTENT.search(core) and core.lower() != "to":
        return Cue(verb, plan, "", rest, True, is_own=True)
    if not core:
        return Cue(verb, plan, "", rest, True, inherits=True)
    if re.search(
        r"(?i)(?:\b(?:would|could|should|might|may|can|must|please|will|(?:need|needs|want|like) to)|'d|'ll)$", core
    ):
        return Cue(verb, "idle", "", rest, True)
    return None
