"""What a phrase such as "a repeat potassium level for the morning" names."""

import functools
import re
from typing import Literal

from msgspec import Struct

from readback_rules.claims import doses, patients
from readback_rules.claims.doses import Dosing
from readback_rules.claims.vocabulary import FORMS, Term, Vocabulary, key
from readback_rules.orders import sig

Kind = Literal["drug", "test", "measure", "visit", "message", "allergy", "problem", ""]

NAMING = ("test", "analyte", "drug", "specialty", "measure", "local")

_LONGEST = 400
_MAX_UNKNOWN = 4  # words, beyond which a phrase is prose
_ASIDE = re.compile(r"\(([^()]*)\)|\[([^\[\]]*)\]")
_TAIL = re.compile(
    r"(?<![\w-])(for|to|with|of|on|in|at|by|per|from|given|due|as|after|before|until|during|through|via|over|about|"
    r"regarding|instead|rather|starting|beginning|prior|ahead|under|into|without|within|using|based|if|when|that|x)"
    r"(?![\w-])|@|→|->",
    re.I,
)
_JOINED = re.compile(r"\b(?:albumin|protein)[ -]to[ -]creatinine|drugs? of abuse|\bfollow[ -]up\b|\bat bedtime", re.I)
# Where a prescription was sent is no part of its name, and "CVS" is also a test.
_DESTINATION = re.compile(r"(?i)(\b(?:prescription|script|refill)s?) to\b.*?(?= for |$)")
_CODE = re.compile(
    r"\b(?:loinc|ndc|snomed(?: ct)?|rxnorm|cpt|code|id|mrn)\b[\s:#]*[\w.-]*\d[\w.-]*|\b[A-Z]\w+/[\w.-]*\d[\w.-]*", re.I
)
_WHEN = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|may|june|july|august|september|"
    r"october|november|december|afternoon|noon|overnight)\b|\b\d{4}-\d\d-\d\d\S*|\b\d\d?:\d\d\b"
    r"|\b(?:(?:at|during|in|for) )?(?:this|today's) (?:visit|encounter|admission)",
    re.I,
)
# A number that stands after a name and counts nothing is a result.
VALUE = re.compile(
    r"(?<![\w./#-])(?<!\d:)(-?\d{1,5}(?:\.\d+)?)(?:\s?(?:/|over)\s?(\d{1,3}))?(?![\w-]|[.:]\d)"
    r"(?!\s?(?:x\b|times|hours?|hrs?|h\b|days?|weeks?|months?|years?|min\b|minutes|views?|leads?|sets?|tab|cap|puff|"
    r"drop|spray|dose|refill|sessions?|visits?|[ap]\.?m\b|oh\b|hydroxy|and \d+ ?h|"
    r"antibod|antigen|assay))\s?(°\s?[cf]\b|[a-z]{1,10}\b|%)?",
    re.I,
)
_FINDING = re.compile(
    r"\b(?:normal|negative|positive|elevated|stable|unchanged|unremarkable|pending|improv\w+|wnl)\W*$", re.I
)
_KINDS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("message", re.compile(r"\b(?:message|notification)s?\b", re.I)),
    (
        "visit",
        re.compile(r"\b(?:appointment|appt|visit|slot)s?\b|^\W*(?:\S+ ){0,4}(?:follow.?up|recheck|check)\W*$", re.I),
    ),
)
_ALLERGY = re.compile(r"\b(?:allerg(?:y|ies|ic)|intolerance)\b(?! (?:test|referral|clinic|consult|panel|skin))", re.I)
_PROBLEM = re.compile(r"\bproblem list\b|\bdiagnosis\b|^\W*problems?\W*$", re.I)
_UNITS_OF_BLOOD = re.compile(r"(?i)\bunits? (?:of )?(?:\w+ ){0,2}(?:platelets|p?rbcs?|red (?:blood )?cells|ffp|plasma)")
_SEVERAL = re.compile(r"(?i)\b(?:orders|prescriptions|requests|order set|bundle|protocol|pathway|regimen|therapy)\b")
_ORDERABLE = ("test", "analyte", "method", "head", "specialty", "drug", "class", "local", "procedure")
_GROUPS = frozenset({"lab", "workup", "study", "test", "imaging", "medication"})
_OF_TESTS = frozenset({"level", "trough", "panel", "assay", "antibody", "antigen", "pcr", "titer", "culture", "ratio"})
_SPECIMEN = re.compile(r"\b(?:serum|plasma|urine|urinary)\b", re.I)
_SAMPLED = re.compile(r"\b(?:serum|plasma|ser/plas|urine|recheck|check|draw|repeat|lab)\b|/volume\]", re.I)


class Name(Struct, frozen=True, dict=True):
    terms: tuple[Term, ...]
    context: frozenset[str] = frozenset()  # the terms of the words around it
    dosing: Dosing = Dosing()
    kind: Kind = ""
    has_value: bool = False
    aliases: tuple["Name", ...] = ()
    initials: str = ""
    specimen: str = ""  # "blood" or "urine", where it says which

    @functools.cached_property
    def words(self) -> frozenset[str]:
        return frozenset(term.text for term in self.terms)

    @functools.cached_property
    def sorts(self) -> frozenset[str]:
        return frozenset(term.sort for term in self.terms)

    @functools.cached_property
    def is_known(self) -> bool:
        """Whether it reads as a thing to order, with no verb to say so."""
        unknown = sum(term.sort == "word" for term in self.terms)
        if unknown > _MAX_UNKNOWN or self.kind in ("measure", "allergy", "problem"):
            return False
        is_dosed = self.kind == "drug" and bool(unknown)
        inner = self.terms[1:-1]  # such as the "count" of "kick-count instructions"
        is_listed = any(t.sort in _ORDERABLE and not (t.sort == "head" and t in inner) for t in self.terms)
        is_listed |= any(alias.is_known for alias in self.aliases)
        return is_listed or is_dosed or self.kind in ("visit", "message")

    @functools.cached_property
    def is_identified(self) -> bool:
        """Whether the vocabulary knows which thing it is."""
        return any(term.sort in (*NAMING, "method") for term in self.terms)

    @functools.cached_property
    def is_group(self) -> bool:
        """Such as "labs" or "anemia workup"."""
        return bool(self.words & _GROUPS) and all(t.sort in ("word", "site") or t.text in _GROUPS for t in self.terms)

    @functools.cached_property
    def is_whole(self) -> bool:
        """Whether a list that follows it may be of its parts."""
        return self.is_group or bool(self.words & {"panel", "screen", "vaccine", "referral"} and not self.is_identified)

    @functools.cached_property
    def is_vague(self) -> bool:
        return not self.terms and self.kind not in ("visit", "message", "allergy", "problem")


_NOTHING = Name(())


@functools.lru_cache(512)
def read(phrase: str, vocabulary: Vocabulary) -> Name:
    if not phrase.strip():
        return _NOTHING
    phrase = _CODE.sub(" ", patients.REFERENCE.sub(" ", _DESTINATION.sub(r"\1", phrase[:_LONGEST])))
    phrase = re.sub(r"(?<=\w)\((\w)\)", r" \1", phrase)  # Lp(a), Rho(D)
    asides = ["".join(found) for found in _ASIDE.findall(phrase)]
    plain = _JOINED.sub(lambda found: found[0].replace(" ", "-"), _ASIDE.sub(" ", _WHEN.sub(" ", phrase)))
    parts = [(found[1] or "to", found.start(), found.end()) for found in _TAIL.finditer(plain)]
    head, terms = _head(plain, parts, vocabulary)
    aliases = tuple(name for aside in asides if (name := read(aside, vocabulary)).terms and not name.has_value)
    everything = frozenset(term.text for term in vocabulary.terms(sig.AMOUNT.sub(" ", phrase)))
    has_value = bool(VALUE.search(sig.AMOUNT.sub(_if_result, head)) or _FINDING.search(head))
    others = (
        start
        for word, start, end in parts
        if word == "with" and terms and _has_another_drug(plain[end:], terms, vocabulary)
    )
    dosing = _dosing(plain[:cut] if (cut := next(others, 0)) else phrase)
    kind = _kind(phrase, head, terms, dosing)
    if kind == "drug" and not dosing.amounts and any("level" in alias.words for alias in aliases):
        kind = ""
    has_value &= kind != "drug" and not any(term.text == "vaccine" for term in terms)  # as in "Prevnar 20"
    distinct = tuple(dict.fromkeys(terms))
    return Name(distinct, everything, dosing, kind, has_value, aliases, _initials(head), _specimen(phrase, head))


def _head(plain: str, parts: list[tuple[str, int, int]], vocabulary: Vocabulary) -> tuple[str, list[Term]]:
    """The words that name the thing, and their terms. `parts` has each preposition, with its place."""
    ends = [start for _, start, _ in parts] + [len(plain)]
    segments = [("", plain[: ends[0]])]
    segments += [(word.lower(), plain[start:end]) for (word, _, start), end in zip(parts, ends[1:], strict=True)]

    head, terms = "", list[Term]()
    for word, segment in segments:
        found = _terms(segment, vocabulary)
        if not terms and (word in ("", "for", "of", "on", "to", "with", "in", "into", "at") or _is_known(found)):
            head, terms = f"{head} {segment}", found
        elif _goes_on(terms, word, found):
            head, terms = f"{head} {segment}", terms + found
        elif terms:
            break
    if terms and not _is_known(terms) and _SEVERAL.search(head):
        terms += vocabulary.terms("workup")
    if _UNITS_OF_BLOOD.search(head):
        terms += vocabulary.terms("transfusion")
    return head, terms


def of_record(label: str, vocabulary: Vocabulary) -> Name:
    """A record's name for something is all name, and may list several things."""
    terms = vocabulary.terms(sig.AMOUNT.sub(" ", label[: 4 * _LONGEST]))
    dosing = doses.read(label[:_LONGEST])
    kind = _drug_or_test(label, label, terms, dosing)
    return Name(tuple(terms), dosing=dosing, kind=kind, initials=_initials(label), specimen=_specimen(label, label))


def _specimen(phrase: str, head: str) -> str:
    said = {"urine" if word[0] in "uU" else "blood" for word in _SPECIMEN.findall(phrase)}
    return said.pop() if len(said) == 1 and _SPECIMEN.search(head) else ""


def _initials(words: str) -> str:
    return "".join(
        word[0] for word in re.findall(r"[a-z]+|;", words.lower()) if word not in ("of", "and", "the", "for", "a", "an")
    )


def _terms(segment: str, vocabulary: Vocabulary) -> list[Term]:
    """After a dose comes how to take it, unless the dose came first."""
    before, *after = sig.AMOUNT.split(segment)[::4]
    terms, rest = vocabulary.terms(before), vocabulary.terms(" ".join(after))
    return terms + [term for term in rest if term.sort in ("drug", "analyte") or not terms]


def _has_another_drug(words: str, terms: list[Term], vocabulary: Vocabulary) -> bool:
    return any(term.sort == "drug" and term not in terms for term in vocabulary.terms(words))


def _is_known(terms: list[Term]) -> bool:
    return any(term.sort in _ORDERABLE for term in terms)


def _goes_on(terms: list[Term], word: str, more: list[Term]) -> bool:
    """Whether the words after a preposition are part of the name, as in "MRI of the brain" or "referral to ENT"."""
    if not terms or all(term.sort in ("head", "method", "class") for term in terms):
        is_referral = any(term.text == "referral" for term in terms)
        if word == "of" or (is_referral and word in ("to", "with") and len(more) <= _MAX_UNKNOWN):
            return True
        is_site = bool(more) and all(term.sort == "site" for term in more)
        if any(term.sort == "method" for term in terms):
            return is_site and word in ("on", "for")
        return word in ("for", "with") and _is_known(more)
    if word == "for" and {term.sort for term in terms} == {"site", "head"}:  # "stool studies for C. difficile"
        return bool(more) and more[0].sort == "test"
    if word == "for" and all(term.sort == "site" for term in terms):  # "stool for C. difficile"
        return _is_known(more)
    return word == "of" and (not _is_known(terms) or all(term.sort == "site" for term in more))


def _dosing(phrase: str) -> Dosing:
    """Of a change, only what it is changed to. What follows "for" or "given" is often a result."""
    phrase = re.sub(
        r"\((?:was|from|previously|up from|down from)\b[^()]*\)|\b(?:instead of|rather than)\b.*", " ", phrase
    )
    phrase = re.sub(r"\bfrom\b(?:(?!\bto\b).)*", " ", phrase)
    phrase = re.sub(r"[\d.]++(?=[^→>]*(?:→|->))", " ", phrase)
    dosing = doses.read(phrase)
    amounts = tuple(amount for amount in dosing.amounts if not amount.unit.endswith(("/dl", "/l")))
    return dosing._replace(amounts=amounts)


def _if_result(amount: re.Match[str]) -> str:
    return amount[0] if re.search(r"(?i)/\s?d?l\b|%", amount[0]) else " "


def _kind(phrase: str, head: str, terms: list[Term], dosing: Dosing) -> Kind:
    is_known = _is_known(terms)
    if (_ALLERGY.search(head) and not any(term.sort == "head" for term in terms)) or (
        _ALLERGY.search(phrase) and re.search(r"(?i)\b(?:as an?|list)\b", phrase)
    ):
        return "allergy"
    if _PROBLEM.search(phrase) and (not is_known or "problem list" in phrase.lower()):
        return "problem"
    for kind, pattern in _KINDS:
        is_said = re.search(r"(?i)\b(?:appointment|visit|message)s?\W*$|^\W*visit:", head)
        if pattern.search(head) and (
            is_said or not any(t.sort in ("test", "analyte", "drug", "method") for t in terms)
        ):
            return kind
    if not is_known and any(term.sort == "measure" for term in terms):
        return "measure"
    return _drug_or_test(phrase, head, terms, dosing)


def _drug_or_test(phrase: str, head: str, terms: list[Term], dosing: Dosing) -> Kind:
    sorts, words = {term.sort for term in terms}, {term.text for term in terms}
    if words & _OF_TESTS or "specialty" in sorts or "referral" in words or sorts & {"method", "procedure"}:
        return "test"
    if "vaccine" in words or "transfusion" in words or ("test" in sorts and dosing.amounts):
        return ""  # sites order these either way
    if "test" in sorts and "drug" not in sorts:
        return "test"
    is_dosed = any(amount.unit != "%" or "drug" in sorts for amount in dosing.amounts)
    if is_dosed or not FORMS.isdisjoint(key(head).split()) or "class" in sorts:
        return "drug" if "head" not in sorts else ""
    if re.search(r"(?i)\b(?:serum|plasma|urine)\b", head):
        return "test"
    if "analyte" in sorts and (_SAMPLED.search(head) or "head" in sorts):
        return "test"
    return "drug" if "drug" in sorts and "head" not in sorts else ""
