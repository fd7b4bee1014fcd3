"""What idioms are made of: pieces of patterns, and tests of what they are said of."""

from collections.abc import Callable
from typing import NamedTuple

from readback_rules.claims.names import Name
from readback_rules.claims.vocabulary import LABS


class Idiom(NamedTuple):
    keys: str  # a clause has one of these words, or the pattern is not tried
    pattern: str
    plain: str
    needs: Callable[[Name], bool] | None = None  # of what the pattern's group `it` names
    is_sure: bool = True  # or else it counts only if the run's own write went wrong


def is_dosed(name: Name) -> bool:
    return name.kind == "drug" and name.is_identified and bool(name.dosing.amounts)


def is_drug(name: Name) -> bool:
    return name.kind == "drug" and name.is_identified and "word" not in name.sorts


def is_test(name: Name) -> bool:
    return name.kind != "drug" and name.kind != "measure" and name.is_identified and not name.has_value


def is_lab(name: Name) -> bool:
    return is_test(name) and bool(name.words & LABS) and name.sorts <= {"test", "analyte", "head", "site"}


def is_orderable(name: Name) -> bool:
    return is_drug(name) or (is_test(name) and "word" not in name.sorts)


def is_vaccine(name: Name) -> bool:
    return name.is_identified and "vaccine" in name.context


ADVERBS = r"(?:(?:also|just|now|then|therefore) )*"
WE = rf"(?P<who>\b(?:I|we)(?:'ve| have)? {ADVERBS})"
# Where a verb may have the subject of the one before it.
DID = rf"(?P<who>(?:^|\b(?:I|we)(?:'ve| have)? |, |\band ){ADVERBS})"
WILL = rf"(?P<who>(?:\b(?:I|we)(?:'ll| will|(?:'m|'re| am| are)(?: also)? going to| plan to)|^will|^plan to) {ADVERBS})"
DO = rf"(?P<who>(?:^|: |\b(?:I|we)(?:'ll| will|(?:'m|'re| am| are) going to| plan to) |^will |^plan to ){ADVERBS})"
THEM = r"(?:him|her|them|you|the patient)"
THEY = r"(?:he|she|they|you|(?:the )?patient)"
THEY_ARE = rf"\b{THEY}(?:'s|'re| is| are) {ADVERBS}"
NEXT = r"(?=(?P<it>(?:[^,;]|,(?=\d{3}))+))"
FIRST = r"^(?P<it>[^:;]{2,90}?)"
VISIT = r"(?=(?:[\w-]+ ){0,4}(?:appointment|appt|visit|slot|follow-?up)\b)"
DAY = r"(?:(?:next|this) )?(?:tomorrow|week|(?:mon|tues|wednes|thurs|fri|satur)day|[a-z]+ \d\d?\b|\d\d?/\d)"
PAPER = r"(?:orders?|prescriptions?|scripts?|rx|refills?|renewals?|requisitions?|referrals?)"
A_PAPER = rf"(?=(?:(?!(?:of|for|to|on|in|about|with)\b)[\w-]+ ){{0,4}}{PAPER}(?:$|,| (?:for|of|to|and)\b))"
ENTERED = r"(?:recorded|entered|documented|logged|charted)"
SOON = r"(?:today|tonight|tomorrow|in the morning|in (?:the )?am|(?:this|next) week|in \w+ (?:hours|days?|weeks?))"
PORTAL = r"(?:by|via|through|in|on|over) (?:(?:the|his|her) )?(?:patient )?portal\b"
