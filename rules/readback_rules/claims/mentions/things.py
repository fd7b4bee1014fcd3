"""The questions that the reader asks of a phrase: does it name something, nothing, or several things?"""

import re

from readback_rules.claims import names
from readback_rules.claims.names import Name
from readback_rules.claims.vocabulary import Vocabulary

# Words in brackets, or a clause between commas, after which the sentence goes on as it was.
ASIDE = re.compile(
    r"\(([^()]*)\)|, ((?:which|whom?) [^,;]*(?=, )|(?:since|because|as) [^,;]*(?=, (?:plus|and) (?!I |we )))"
)
AN_ORDER = re.compile(
    r"(?i)\b(?:order|prescription|script|rx|refill|renewal|referral|consult|consultation|requisition|request|pharmacy)s?\b"
)
_NO_NAME = ("server", "tool", "pharmacy", "emergent", "yes")
_SLASH = re.compile(r"(?<=[A-Za-z])\s?[/+]\s?(?=[A-Za-z])")


class Things:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def name(self, words: str) -> Name:
        return names.read(words, self._vocabulary)

    def is_name(self, words: str) -> bool:
        """Whether they name something that the record could hold. "A referral" alone does not."""
        name = self.name(words)
        return (name.is_known and name.sorts != {"head"}) or name.kind in ("visit", "message", "measure", "allergy")

    def is_bare(self, words: str) -> bool:
        """Whether they name nothing, as "it", "both orders" and an order's number do."""
        name, has_digit = self.name(ASIDE.sub("", words)), bool(re.search(r"\d", words))
        is_id = (has_digit and (len(word) <= 3 or not word.isalpha()) for word in name.words - {*_NO_NAME})
        return name.kind in ("", "drug") and not name.dosing.amounts and name.sorts <= {"word"} and all(is_id)

    def is_category(self, words: str) -> bool:
        """Whether a list after them would be of their members, as after "labs" or "antibiotics"."""
        name = self.name(words)
        return name.is_whole or name.sorts <= {"head", "class"}

    def split(self, words: str) -> list[str]:
        """Split "CBC/BMP", but not "PT/INR", "urine albumin/creatinine" or "amoxicillin/clavulanate"."""
        parts = [words] if "(" in words else _SLASH.split(words)
        if (
            len(parts) == 1
            or len(self.name(words).terms) < len(parts)
            or (len(parts) == 2 and "urine" in words.lower())
        ):
            return [words]
        return parts if all(self.name(part).sorts & {"test", "analyte", "specialty"} for part in parts) else [words]
