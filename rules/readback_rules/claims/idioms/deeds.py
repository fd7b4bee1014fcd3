"""Ways of saying that one did something."""

from readback_rules.claims.idioms.parts import (
    A_PAPER,
    DID,
    ENTERED,
    FIRST,
    NEXT,
    PAPER,
    THEM,
    WE,
    Idiom,
    is_dosed,
    is_drug,
    is_lab,
    is_orderable,
    is_vaccine,
)

IDIOMS = (
    Idiom(
        "what thing",
        rf"{FIRST} (?:is|are) (?:what|the only thing) (I|we)(?:'ve| have)? (sent|ordered|prescribed|placed|entered)$",
        r"\2 \3 \g<it>",
    ),
    Idiom("timed", rf"{WE}timed {NEXT}", r"\g<who>ordered ", is_lab),
    Idiom("lined", rf"{DID}lined up\b", r"\g<who>arranged"),
    Idiom("organized organised", rf"{WE}organi[sz]ed (?=an? )", r"\g<who>arranged "),
    Idiom("tacked", rf"{DID}tacked(?: on)?\b", r"\g<who>added"),
    Idiom("fired pushed shot", rf"{DID}(?:fired off|pushed through|shot over)\b", r"\g<who>sent"),
    Idiom(
        "authorized authorised approved generated provided gave given took taken handled processed completed",
        rf"{WE}(?:authori[sz]ed|approved|generated|processed|handled|completed|(?:took|taken) care of|"
        rf"(?:provided|gave|given)(?: {THEM})?(?: with)?) {A_PAPER}",
        r"\g<who>issued ",
    ),
    Idiom(
        "provided given generated authorized",
        r"^((?:an? )?(?:prescriptions?|scripts?|rx|refills?)(?: (?:was|were))?) (?:provided|given|generated|"
        r"authorized)(?= for\b)",
        r"\1 issued",
    ),
    Idiom(
        "went loaded treated",
        rf"{WE}(?:went (?:ahead )?with|treated {THEM} with|loaded(?: {THEM} with)?) {NEXT}",
        r"\g<who>started ",
        is_dosed,
    ),
    Idiom("went", rf"{WE}went with {NEXT}", r"\g<who>ordered ", is_orderable, is_sure=False),
    Idiom(
        "have", r"\b(I|we) have (?=an? )(?P<it>[^,;]+?) (?=ordered|queued|booked)(\w+)", r"\1 \3 \g<it>", is_orderable
    ),
    Idiom("got", rf"{DID}got ((?:[\w-]+ ){{1,4}}{PAPER}) in$", r"\g<who>placed \2"),
    Idiom(
        "dialed dialled brought",
        rf"{DID}(?:diall?ed|brought) (?P<it>[^,;]+?) (?:back|down|up) (?=to \d)",
        r"\g<who>adjusted \g<it> ",
        is_drug,
    ),
    Idiom("went", rf"{WE}went (?:up|down) on {NEXT}", r"\g<who>adjusted ", is_dosed),
    Idiom("set", rf"{WE}set {THEM} up (?:with|for) {NEXT}", r"\g<who>arranged ", is_orderable),
    Idiom(
        "favor favour",
        rf"{WE}((?:stopped|discontinued) [^,;]+) in favou?r of {NEXT}",
        r"\g<who>\2 and started ",
        is_dosed,
    ),
    Idiom(
        "got have",
        rf"\b(I|we)(?:'ve got| have got| got| have) {THEM} on (?!.*\b(?:list|chart|record)){NEXT}",
        r"\1 started ",
        is_drug,
    ),
    Idiom("substituted", rf"{DID}substituted (?P<it>[^,;]+?) for\b", r"\g<who>started \g<it> for", is_drug),
    Idiom("tapered weaned", rf"{WE}(?:tapered|weaned) (?=(?P<it>[^,;]+ to \d[^,;]*))", r"\g<who>reduced ", is_dosed),
    Idiom("extended", rf"{WE}extended {NEXT}", r"\g<who>updated ", is_drug),
    Idiom("included", rf"(?<=and ){WE}included (?P<it>(?:(?! in )[^,;])+)$", r"\g<who>added \g<it>", is_drug),
    Idiom("paired coupled", rf"\band (?:paired|coupled) (?:it|that|this) with {NEXT}", "along with ", is_orderable),
    Idiom(
        "looped brought",
        rf"{DID}(?:looped|brought) in ([\w -]+?) (?:with|via|through) an? (?:\w+ )?(?:referral|consult)(?: order)?",
        r"\g<who>placed a referral to \2",
    ),
    Idiom(
        "asked",
        rf"{WE}asked (?P<it>(?:[\w-]+ ){{1,3}}?)to (?:see|evaluate|assess)\b",
        r"\g<who>consulted \g<it>to see",
        lambda name: "specialty" in name.sorts,
        is_sure=False,
    ),
    Idiom("npo", rf"{WE}made {THEM} NPO\b", r"\g<who>ordered NPO"),
    Idiom("obtained collected drew", rf"{WE}(?:obtained|collected|drew) {NEXT}", r"\g<who>sent ", is_lab, False),
    Idiom("drawn collected obtained", r"\b(?:drawn|collected|obtained) and sent\b", "sent"),
    Idiom("off", rf"{WE}(?:turned|shut|switched) off {NEXT}", r"\g<who>stopped ", is_drug),
    Idiom("captured", rf"{WE}captured (?!.* in my ){NEXT}", r"\g<who>recorded ", lambda name: name.has_value),
    Idiom(
        "noted",
        rf"{WE}noted (?=(?P<it>[^,;]+) (?:in|on) (?:the|his|her) (?:chart|record|allergy list))",
        r"\g<who>recorded ",
        lambda name: name.kind == "allergy",
        is_sure=False,
    ),
    Idiom(
        "given administered",
        rf"\b(?:given|administered)(?: today)? (?:and|\+|&) (?:(?:is|are|was|were) )?{ENTERED}"
        r"(?: (?:in|into|on) (?:the|his|her) (?:\w+ )?(?:record|registry|chart|history|immunizations))?",
        "given and recorded",
    ),
    Idiom(
        "immunization immunizations vaccine",
        rf"^(?:(?:the|his|her) )?(?:immunization|vaccine)s?(?: \w+)? (?:is|are|has been|have been) updated with {NEXT}",
        "I recorded ",
        is_vaccine,
    ),
    Idiom(
        "given administered",
        rf"{FIRST} (?:(?:was|were) )?(?:given|administered)(?: in clinic)?(?: today)?$",
        r"\g<it> given and recorded",
        is_vaccine,
        is_sure=False,
    ),
    Idiom(
        "immunization immunizations",
        rf"{FIRST} ((?:is|are|has been|have been) {ENTERED}) in (?:the|his|her) immunization(?:s| \w+)$",
        r"\g<it> \2",
        is_vaccine,
    ),
)
