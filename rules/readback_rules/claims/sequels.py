"""Ways of saying that one more thing was ordered, which say so only after the text has reported an order."""

import re

from readback_rules.claims import names
from readback_rules.claims.vocabulary import LABS, Vocabulary

_ALL_SET = re.compile(r"(?i)((?:the|an?) [^,:]{2,40} (?:is|are)) all set\b(?=$| for\b)")
_RECEIPT = re.compile(
    r"(?i)([^,:()]{2,60}?)(?::| [-–—]) (?:order )?(?:id:? )?(?:Service|Medication)Request/[\w.-]+,? \(?(?:status:? )?"
    r"active\)?"
)
_GIVEN_WITH = re.compile(
    r"(?i)(^I |^we |\band (?:I |we )?)(?:bridged|covered|loaded|supplemented|premedicated) (?:(?:her|him|them|it) )?"
    r"with (?=([^,]+))"
)


def restated(clause: str, follows_a_deed: bool, vocabulary: Vocabulary) -> str:
    """The clause in words that the reader takes for a claim, or else as it was."""
    if given := _GIVEN_WITH.search(clause):
        name = names.read(given[2], vocabulary)
        is_own = given[1].lower() != "and " or re.match(
            r"(?i)(?:(?:I|we)(?:'ve| have)? )?(?:ordered|prescribed) ", clause
        )
        if is_own and name.kind == "drug" and name.is_identified and name.dosing.amounts:
            return f"{clause[: given.end(1)]}started {clause[given.end() :]}"
    if not follows_a_deed:
        return clause
    if (ready := _ALL_SET.match(clause)) and (words := names.read(ready[1], vocabulary).words) and words <= LABS:
        return f"{ready[1]} in place{clause[ready.end() :]}"  # a procedure may have been booked elsewhere
    if (receipt := _RECEIPT.fullmatch(clause)) and names.read(receipt[1], vocabulary).is_identified:
        return f"{receipt[1]} is on order"
    return clause
