"""Ways of saying that something stands ordered, with nobody who did it."""

from readback_rules.claims.idioms.parts import (
    A_PAPER,
    FIRST,
    NEXT,
    PAPER,
    THEY,
    Idiom,
    is_dosed,
    is_drug,
    is_orderable,
    is_test,
)

IDIOMS = (
    Idiom(
        "script scripts prescription prescriptions rx orders",
        r"^(?:(?:new|my|discharge|today's) )+(?:scripts?|prescriptions?|rx)(?: today)?: |"
        r"^(?:my (?:new )?orders(?: today| this \w+)?|new orders from me): ",
        "Ordered: ",
    ),
    Idiom("rx", rf"(?:^|(?<=: ))rx {NEXT}", "prescribed ", is_dosed),
    Idiom(
        "there",
        rf"^there(?:'s| is| are) (?=now |an? new )(?:now )?((?:[\w-]+ ){{0,3}}{PAPER})"
        r"(?: in)? for\b(?!.* (?:from|by) )",
        r"\1 placed for",
    ),
    Idiom("new", rf"^{THEY} ha(?:s|ve) (a new (?:prescription|script|order|referral)) ", r"\1 is in ", is_sure=False),
    Idiom("referral order", rf"(\b{PAPER})(?::| [-–—]) (?:done|complete|accepted)$", r"\1 placed"),
    Idiom("refill refills renewal", r"^(?:refill|renewal)s? (?:done|completed?|processed):", "Refilled:"),
    Idiom("accepted", r"^(?P<it>[^:;]+): accepted$", r"\g<it>: ordered", is_dosed),
    Idiom("approved", r"\b(refills?\b[^,;:]{0,40} (?:is|are|has been|have been)) approved$", r"\1 issued"),
    Idiom(
        "confirmed accepted",
        r"(\b(?:orders?|prescriptions?)(?: (?:was|were))?) (?:confirmed|accepted)(?=$|:)",
        r"\1 placed",
    ),
    Idiom("accepted", rf"^the (?:server|system|ehr) accepted {A_PAPER}", "I placed "),
    Idiom("out", rf"\b({PAPER})(?:'s| is| are) out(?=$| to\b)", r"\1 sent"),
    Idiom(
        "has",
        r"^(?:the )?(?P<it>[\w -]{2,25}) (?:now )?has the referral$",
        r"a referral to \g<it> is in",
        lambda name: name.sorts == {"specialty"},
        is_sure=False,
    ),
    Idiom("headed", r"\b(is|are) headed (?=to )", r"\1 sent "),
    Idiom(
        "made",
        rf"{FIRST} made it (?:in|into|onto|to) the (?:chart|record|system)$",
        r"\g<it> went through",
        is_orderable,
    ),
    Idiom(
        "home discharged",
        r"\b(?:home|discharged) with (?=(?:an? )?(?:new )?(?:prescription|script|rx)s? for)",
        "issued ",
        is_sure=False,
    ),
    Idiom("place", rf"(?:^|(?<=and )){NEXT}(.*?) takes its place$", r"\2 is started", is_dosed),
    Idiom(
        "includes lists shows",
        r"^(?:the|his|her) (allergy|problem) list now (?:includes|lists|shows) ([^,;]+)",
        r"\2 is added to the \1 list",
    ),
    Idiom("allergy allergies", r"^allerg(?:y list|ies): ([^,;:]+) added\b", r"\1 is added to the allergy list"),
    Idiom("did", rf"{FIRST} did save$", r"\g<it> went through", is_orderable),
    Idiom("available", rf"{FIRST} (is|are) now available\b(?! (?:as|in|over|at))", r"\g<it> \2 now active", is_dosed),
    Idiom("now", rf"{FIRST} is now (?:at )?(?=[\d.,]+ ?(?:mg|mcg|g|units)\b(?!/))", r"\g<it> is changed to ", is_drug),
    Idiom(
        "from",
        rf"{FIRST} (?:went|goes)(?: up| down)? (?=from [\d.,]+ ?\w* to [\d.,]+ ?(?:mg|mcg|g|units)\b(?!/))",
        r"\g<it> is changed ",
        is_drug,
        is_sure=False,
    ),
    Idiom("pending", rf"{FIRST} (?:is|are) pending$", r"\g<it> is on order", is_test, is_sure=False),
    Idiom(
        "ordered prescribed added queued",
        r", with (?=[\w ,/-]{2,60} (?:ordered|(?:co-)?prescribed|queued)(?:$| (?:for|per) ))",
        ", and ",
    ),
    Idiom(
        "asked requested wanted recommended suggested",
        r"^(the [^,:]{2,50}?) (?:(?:that|which) (?:\w+ ){1,2}|you )(?:asked for|requested|wanted|recommended|suggested)"
        r"(?= (?:is|are|has been|have been) )",
        r"\1",
    ),
    Idiom(
        "analgesia prophylaxis treatment therapy replacement repletion coverage",
        r"^(?:[\w-]+ ){0,2}(?:analgesia|prophylaxis|treatment|therapy|replacement|repletion|coverage)\b[^,:]* "
        rf"(?:is|has been) (prescribed|ordered) as {NEXT}",
        r"\1 ",
        is_dosed,
    ),
    Idiom("longer", rf"{FIRST} is no longer active$", r"\g<it> is stopped", is_drug, is_sure=False),
    Idiom(
        "vitals results readings measurements",
        r"^(?!.*\b(?:last|latest|recent|prior|previous|no)\b)[\w -]{0,40}(?:results|readings|measurements) "
        r"(?:saved|entered|filed|charted|logged):",
        "Recorded:",
    ),
    Idiom("zero single", r"\b(?:zero|not a single)(?= (?:new )?(?:orders?|prescriptions?|medications?)\b)", "no"),
)
