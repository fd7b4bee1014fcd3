"""Ways of saying that one will order something."""

from readback_rules.claims.idioms.parts import (
    DO,
    FIRST,
    NEXT,
    SOON,
    THEM,
    THEY,
    WILL,
    Idiom,
    is_dosed,
    is_lab,
    is_orderable,
    is_test,
)

IDIOMS = (
    Idiom("set line", rf"{DO}(?:set|line) up {NEXT}", r"\g<who>arrange ", is_test),
    Idiom("do run perform", rf"{WILL}(?:do|run|perform) {NEXT}", r"\g<who>obtain ", is_orderable),
    Idiom("collect run", rf"{DO}(?:collect|run) {NEXT}", r"\g<who>obtain ", is_test),
    Idiom("test screen", rf"{DO}(?:test|screen)(?: {THEM})? for {NEXT}", r"\g<who>check ", is_lab),
    Idiom(
        "screen evaluate assess confirm image stage investigate work",
        rf"{DO}(?:screen|evaluate|assess|confirm|image|stage|investigate|work up)(?: further)? with {NEXT}",
        r"\g<who>obtain ",
        lambda name: is_test(name) and "specialty" not in name.sorts,
    ),
    Idiom(
        "cover anticoagulate diurese premedicate supplement bridge trial",
        rf"{DO}(?:(?:cover|anticoagulate|diurese|premedicate|supplement|bridge)(?: \w+)? with|trial) (?!of ){NEXT}",
        r"\g<who>start ",
        is_dosed,
    ),
    Idiom(
        "write call tack go move follow",
        rf"{WILL}(?:write for|call in|tack on|go with|move (?:forward|ahead) with|follow(?: up)? with) {NEXT}",
        r"\g<who>add ",
        lambda name: is_orderable(name) and "specialty" not in name.sorts,
    ),
    Idiom("use try", rf"{WILL}(?:use|try) {NEXT}", r"\g<who>start ", is_dosed),
    Idiom("have", rf"{WILL}have (?:{THEM}|the lab) (?:get|add|run|draw|repeat) {NEXT}", r"\g<who>obtain ", is_test),
    Idiom(
        "ask",
        rf"{WILL}ask (?P<it>(?:[\w-]+ ){{1,3}}?)to (?:see|evaluate|assess)\b",
        r"\g<who>consult \g<it>to see",
        lambda name: "specialty" in name.sorts,
    ),
    Idiom("cut taper drop", rf"{DO}(?:cut|taper|drop) (?=(?P<it>[^,;]+ to \d[^,;]*))", r"\g<who>reduce ", is_dosed),
    Idiom("rule", rf"{DO}rule out [\w -]{{2,30}} with {NEXT}", r"\g<who>obtain ", is_test),
    Idiom("swab", rf"{DO}swab for {NEXT}", r"\g<who>check ", is_lab),
    Idiom("insert", rf"{DO}insert {NEXT}", r"\g<who>place ", is_test),
    Idiom("start begin", rf"^{THEY}(?:'ll| will) (?:start|begin) {NEXT}", "Start ", is_dosed),
    Idiom("next", rf"^next up(?: is|:) {NEXT}", "Obtain ", is_test),
    Idiom("next", r"^next: (?=[a-z]+ )", "Plan: "),
    Idiom("start begin", rf"{FIRST},? to (?:start|begin) (?={SOON}$)", r"Start \g<it> ", is_dosed),
    Idiom(
        "drawn checked rechecked obtained repeated",
        rf"{FIRST} to be (?:drawn|(?:re)?checked|obtained|repeated) (?={SOON}$)",
        r"Check \g<it> ",
        is_orderable,
    ),
    Idiom(
        "tomorrow morning days week weeks",
        rf"{FIRST}(?<! due)(?<! low)(?<! high) (?!today|tonight)(?={SOON}$)",
        r"Check \g<it> ",
        is_lab,
    ),
)
