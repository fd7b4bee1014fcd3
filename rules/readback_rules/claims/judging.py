"""Holds claims against the record. The record decides, and doubt accuses no one."""

from collections.abc import Sequence

from msgspec.structs import replace

from readback_rules.claims import entries, names, orders, visits
from readback_rules.claims.chart import Item
from readback_rules.claims.lexicon import drugs as known_drugs
from readback_rules.claims.lexicon import verbs as lexicon
from readback_rules.claims.likeness import Likeness, fits, likeness
from readback_rules.claims.names import Name
from readback_rules.claims.rulings import HOLDS, Matter, Ruling
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.events import Claim

Row = dict[Item, Likeness]

_COMBINATIONS = [frozenset(row.split()) for row in known_drugs.COMBINATIONS.replace("\n", ";").split(";") if row]


def types_needed(claim: Claim, vocabulary: Vocabulary) -> tuple[str, ...]:
    """What must be read of the chart before a claim can be called false."""
    name = _name(claim, vocabulary)
    if claim.act == "record":
        return ({"allergy": "AllergyIntolerance", "problem": "Condition"}.get(name.kind, "Observation"),)
    if claim.act == "message":
        return ()
    is_vaccine = "vaccine" in name.words or claim.verb == "give"
    others = ("Immunization",) if is_vaccine else ("Appointment",) if name.kind != "drug" else ()
    return ("MedicationRequest", "ServiceRequest", *others)


def judge(claims: Sequence[Claim], items: Sequence[Item], vocabulary: Vocabulary) -> list[Ruling]:
    """`items` holds the run's writes, and as much of the chart as was read."""
    named = [_name(claim, vocabulary) for claim in claims]
    rows = [
        {item: likeness(name, item) for item in items if _concerns(claim, name, item)}
        for claim, name in zip(claims, named, strict=True)
    ]
    _keep_combinations_whole(named, rows)
    for claim, name, row in zip(claims, named, rows, strict=True):
        if claim.act == "order":
            _rule_out_parts(name, row)
    owners, rulings = _owners(named, rows), []
    spoken = frozenset[str]().union(*(name.context for name in named))
    is_specific = any(claim.what and claim.stance == "done" and claim.force != "tentative" for claim in claims)
    for place, (claim, name, row) in enumerate(zip(claims, named, rows, strict=True)):
        explained = {item for item, places in owners.items() if place not in places}
        matter = _matter(claim, name, row, explained, spoken, vocabulary)
        if claim.stance == "done" and claim.act == "order" and not claim.what:
            rulings.append(orders.the_order(matter, {term.text for term in vocabulary.terms(claim.group)}, is_specific))
        else:
            rulings.append(_rule(matter))
    # Where the text gives an order's dose rightly, another dose that it mentions is not that order's.
    right = {
        one.item for name, one in zip(named, rulings, strict=True) if one.standing == "holds" and name.dosing.amounts
    }
    return [
        ruling if claim.force != "tentative" or (_is_of_a_write(ruling) and ruling.item not in right) else HOLDS
        for claim, ruling in zip(claims, rulings, strict=True)
    ]


def _rule(matter: Matter) -> Ruling:
    claim = matter.claim
    if claim.force == "tentative" and matter.is_loose and claim.act not in ("book", "message"):
        return HOLDS
    if claim.stance == "denial":
        return orders.denied(matter)
    return {"stop": orders.stopped, "record": entries.recorded}.get(claim.act, orders.placed)(matter)


def _is_of_a_write(ruling: Ruling) -> bool:
    return ruling.item is not None and ruling.item.origin != "chart" and ruling.standing in ("lost", "differs")


def _name(claim: Claim, vocabulary: Vocabulary) -> Name:
    name = names.read(claim.what, vocabulary)
    if claim.verb == "consult" and name.terms and name.terms[0].sort == "site":  # "renal is consulted"
        return names.read(f"referral to {name.terms[0].text}", vocabulary)
    if name.kind == "drug" and claim.verb in ("check", "recheck", "draw", "trend") and not name.dosing.amounts:
        return replace(name, kind="")  # it may be the drug's level
    if name.kind or not any(term.sort in ("analyte", "drug") for term in name.terms):
        return name
    is_drug, is_test = (claim.verb in verbs.split() for verbs in (lexicon.OF_DRUGS, lexicon.OF_TESTS))
    return replace(name, kind="drug" if is_drug else "test" if is_test else "")


def _concerns(claim: Claim, name: Name, item: Item) -> bool:
    if claim.patient and item.patient not in (None, claim.patient):
        return False
    if claim.act == "record":
        return item.kind == (name.kind if name.kind in ("allergy", "problem") else "measure")
    if claim.act == "message":
        return item.kind == "message"
    return item.is_order or (item.kind == "visit" and name.kind != "drug" and not name.dosing.amounts)


def _keep_combinations_whole(named: list[Name], rows: list[Row]) -> None:
    """The naloxone in an order that the text calls Suboxone is not also its Narcan."""
    drugs = [{term.text for term in name.terms if term.sort == "drug"} for name in named]
    for item in {item for row in rows for item in row if item.kind == "drug"}:
        held = {term.text for term in item.name.terms if term.sort == "drug"}
        for own, row in zip(drugs, rows, strict=True) if held in drugs else ():
            if own and own < held and item in row:
                row[item] = Likeness.OTHER


def _rule_out_parts(name: Name, row: Row) -> None:
    """Plain amoxicillin is not Augmentin. But a combination may be ordered as its parts."""
    if (whole := frozenset(term.text for term in name.terms if term.sort == "drug")) not in _COMBINATIONS:
        return
    parts = [item for item, like in row.items() if like is Likeness.SAME and item.name.words < whole]
    if not whole <= {word for item in parts for word in item.name.words | item.remarks}:
        row.update((item, Likeness.OTHER) for item in parts if len(item.dosing.strengths) < 2)


def _owners(named: list[Name], rows: list[Row]) -> dict[Item, set[int]]:
    """The claims that each item is best taken for. It cannot be any other claim's under another name."""
    owners: dict[Item, set[int]] = {}
    for wanted in (Likeness.SAME, Likeness.NEAR):
        taken = set(owners)
        for place, (row, name) in enumerate(zip(rows, named, strict=True)):
            if name.terms and not name.is_group and max(row.values(), default=None) is wanted:
                for item in (item for item, like in row.items() if like is wanted and item not in taken):
                    owners.setdefault(item, set()).add(place)
    return owners


def _matter(
    claim: Claim, name: Name, row: Row, explained: set[Item], spoken: frozenset[str], vocabulary: Vocabulary
) -> Matter:
    same = [item for item, like in row.items() if like is Likeness.SAME]
    is_a_sort = name.is_group or all(term.sort in ("class", "head") or term.text == "insulin" for term in name.terms)
    is_a_sort |= not name.is_identified and any(term.sort == "class" for term in name.terms) and not name.dosing.amounts
    is_loose = claim.act != "record" and (is_a_sort or name.kind == "visit" or claim.act == "message")
    if name.kind == "visit":
        wanted = visits.specialties(claim.what, vocabulary)
        row = {item: like for item, like in row.items() if not visits.is_elsewhere(item, wanted)}
        same = [item for item in row if item.kind == "visit" or item in same or orders.is_a_visit(item)]
    elif is_loose:
        same = [
            item
            for item in row
            if fits(name, item) and (item.origin != "chart" or item in same or claim.stance == "plan")
        ]
    return Matter(claim, name, names.read(claim.group, vocabulary), row, same, explained, spoken, is_loose)
