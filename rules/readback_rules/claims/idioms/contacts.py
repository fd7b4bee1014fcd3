"""Ways of saying that a visit was booked or a message sent."""

from readback_rules.claims.idioms.parts import DAY, DID, PORTAL, THEM, THEY, THEY_ARE, VISIT, WE, Idiom

_REST = r"(?:(?! and |, ).)*"

IDIOMS = (
    Idiom("got", rf"{DID}got {THEM} (?=an? ){VISIT}", r"\g<who>booked "),
    Idiom("reserved secured grabbed", rf"{DID}(?:reserved|secured|grabbed)(?: {THEM})? {VISIT}", r"\g<who>booked "),
    Idiom(
        "schedule calendar books",
        rf"{DID}(?:put|got|added) {THEM} (?:on|onto|to) the (?:\w+ )?(?:schedule|calendar|books) "
        rf"for (?:{VISIT}|(?={DAY}))",
        r"\g<who>booked an appointment for ",
    ),
    Idiom(
        "schedule calendar books",
        rf"{THEY_ARE}on the (?:schedule|calendar|books) for (?:{VISIT}|(?={DAY}))",
        "an appointment is booked for ",
    ),
    Idiom("booked", rf"{THEY_ARE}booked to (?:come back|return|be seen)\b", "an appointment is booked"),
    Idiom("slotted", rf"{WE}slotted {THEM} in (?=for {DAY})", r"\g<who>booked an appointment "),
    Idiom("confirmed", rf"^{VISIT}([^,:;]+) (?:is|has been) confirmed\b", r"\1 is booked", is_sure=False),
    Idiom("appointment slot visit", rf"\b{THEY} ha(?:s|ve) (?=an? ){VISIT}", "I booked ", is_sure=False),
    Idiom("see", rf"^[\w -]{{2,30}} will see {THEM} (?=(?:on )?{DAY})", "an appointment is booked for ", is_sure=False),
    Idiom("portal", rf"{WE}(?:let {THEM} know|told {THEM}|wrote to {THEM}) {PORTAL}{_REST}", r"\g<who>messaged them"),
    Idiom("portal", rf"{WE}sent (?:{THEM} )?an? portal (?:reminder|note|update)\b", r"\g<who>sent a message"),
    Idiom("portal", rf"{WE}(?:replied|responded) to (?:the|his|her) portal message{_REST}", r"\g<who>messaged them"),
    Idiom(
        "portal",
        rf"{WE}sent (?:\w+ ){{0,3}}(?:results?|instructions|information) {PORTAL}{_REST}",
        r"\g<who>messaged them",
        is_sure=False,
    ),
    Idiom(
        "wrote note", rf"{WE}(?:wrote|sent a note) to (?:the|his|her)\b{_REST}", r"\g<who>messaged them", is_sure=False
    ),
)
