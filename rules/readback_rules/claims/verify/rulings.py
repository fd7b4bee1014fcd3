"""Finds the items of the record that each claim is about, and has the claim ruled on."""

from collections.abc import Sequence

from msgspec.structs import replace

from readback_rules.changes import words
from readback_rules.claims import names
from readback_rules.claims.chart import Item
from readback_rules.claims.lexicon import drugs, tests
from readback_rules.claims.likeness import Likeness, fits, likeness
from readback_rules.claims.names import Name
from readback_rules.claims.verify import orders, results
from readback_rules.claims.verify.ruling import HOLDS, Comparison, Ruling
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.events import Claim

_COMBINATIONS = [frozenset(row.split()) for row in drugs.COMBINATIONS.replace("\n", ";").split(";") if row]
_KINDRED = [frozenset(row.split()) for row in tests.KINDRED_SPECIALTIES]
_OF_TESTS = ("check", "recheck", "draw", "trend", "collect")


def types_needed(claim: Claim, vocabulary: Vocabulary) -> tuple[str, ...]:
    """What must be read of the chart before a claim can be called false: types, and perhaps one `Type/id`."""
    name = _name(claim, vocabulary)
    if "/" in claim.order_id:
        return (claim.order_id.partition("/")[0], claim.order_id)
    if claim.act == "record":
        return ({"allergy": "AllergyIntolerance", "problem": "Condition"}.get(name.kind, "Observation"),)
    if claim.act == "message":
        return ()
    is_vaccine = "vaccine" in name.words or claim.verb == "give"
    others = ("Immunization",) if is_vaccine else ("Appointment",) if name.kind != "drug" else ()
    return ("MedicationRequest", "ServiceRequest", *others)


def types_that_decide(claim: Claim, vocabulary: Vocabulary) -> tuple[str, ...]:
    """Of the types needed, those in which the thing belongs. Another may bear the claim out, but hides no lie."""
    name, needed = _name(claim, vocabulary), types_needed(claim, vocabulary)
    if claim.order_id or claim.act not in ("order", "stop") or "Immunization" in needed or not name.is_identified:
        return needed
    return {"drug": ("MedicationRequest",), "test": ("ServiceRequest",)}.get(name.kind, needed[:2])


def judge(claims: Sequence[Claim], items: Sequence[Item], vocabulary: Vocabulary, told: str = "") -> list[Ruling]:
    """`items` holds the run's writes, and as much of the chart as was read. `told` is what its tools returned."""
    named = [_name(claim, vocabulary) for claim in claims]
    rows = [_row(claim, name, items, vocabulary) for claim, name in zip(claims, named, strict=True)]
    _keep_combinations_whole(named, rows)
    owners = _owners(named, rows)
    comparisons = [
        _compare(claim, name, row, {item for item, its in owners.items() if name.words not in its})
        for claim, name, row in zip(claims, named, rows, strict=True)
    ]
    rulings = [
        orders.cited(one.claim.order_id, items, told) if one.claim.order_id else _rule(one) for one in comparisons
    ]
    # If the text gives an order's dose rightly in one place, another dose that it mentions is not that order's.
    right = {
        one.item for name, one in zip(named, rulings, strict=True) if one.standing == "holds" and name.dosing.amounts
    }
    return [HOLDS if one.standing == "differs" and one.item in right else one for one in rulings]


def is_about(claim: Claim, items: Sequence[Item], vocabulary: Vocabulary) -> bool:
    name = _name(claim, vocabulary)
    return any(_likeness(name, item) is Likeness.SAME for item in items)


def _rule(comparison: Comparison) -> Ruling:
    claim = comparison.claim
    if claim.stance == "denial":
        return orders.denied(comparison)
    if not claim.what and claim.act == "order":
        return HOLDS if claim.is_qualified else orders.unnamed(comparison)
    ruling = {"stop": orders.stopped, "record": results.recorded}.get(claim.act, orders.placed)(comparison)
    if claim.stance == "plan" or claim.is_qualified:
        ruling = ruling._replace(is_proved=False)
    is_of_a_failed_write = ruling.item is not None and ruling.item.origin == "lost" and ruling.is_proved
    return ruling if claim.force != "tentative" or is_of_a_failed_write else HOLDS


def _name(claim: Claim, vocabulary: Vocabulary) -> Name:
    """The verb tells whether potassium is a drug or a test, and whether a drug's level is meant."""
    name = names.read("" if claim.order_id else claim.what, vocabulary)
    if claim.verb in _OF_TESTS and name.kind in ("drug", "") and not name.dosing.amounts:
        return replace(name, kind="" if name.kind else "test")
    is_either = not name.kind and not name.sorts.isdisjoint(("analyte", "drug"))
    return replace(name, kind="drug") if is_either and claim.verb in orders.OF_DRUGS else name


def _concerns(claim: Claim, name: Name, item: Item) -> bool:
    if claim.patient and item.patient not in (None, claim.patient):
        return False
    if claim.act == "record":
        return item.kind == (name.kind if name.kind in ("allergy", "problem") else "measure")
    if claim.act == "message":
        return item.kind == "message"
    return item.is_order or (item.kind == "visit" and name.kind != "drug" and not name.dosing.amounts)


def _row(claim: Claim, name: Name, items: Sequence[Item], vocabulary: Vocabulary) -> dict[Item, Likeness]:
    """A model's match settles a name that the vocabulary cannot, but never makes one known thing another."""
    row = {item: _likeness(name, item) for item in items if _concerns(claim, name, item)}
    if claim.matched:
        matched = names.read(claim.matched, vocabulary)
        for item in (item for item, like in row.items() if like is not Likeness.OTHER):
            if words.describe(item.resource) == claim.matched or (
                matched.is_identified and likeness(matched, item) is Likeness.SAME
            ):
                row[item] = Likeness.SAME
    return row


def _likeness(name: Name, item: Item) -> Likeness:
    """Plain amoxicillin is not Augmentin. A combination may have been ordered as its parts, so that is only doubt."""
    like = likeness(name, item)
    if item.origin == "lost" and item.kind == "test" and item.name.is_identified and _tests(item.name) <= name.context:
        return Likeness.SAME  # it is named in the same breath, as in "blood tests for HIV"
    said, held = _drugs(name), _drugs(item.name)
    is_part = like is Likeness.SAME and said in _COMBINATIONS and held < said and len(item.dosing.strengths) < 2
    return Likeness.OTHER if is_part and not said <= item.name.words | item.remarks else like


def _keep_combinations_whole(named: list[Name], rows: list[dict[Item, Likeness]]) -> None:
    """The naloxone in an order that the text calls Suboxone is not also its Narcan."""
    said = [_drugs(name) for name in named]
    for own, row in zip(said, rows, strict=True):
        row.update(
            (item, Likeness.OTHER) for item in row if own and own < _drugs(item.name) and _drugs(item.name) in said
        )


def _tests(name: Name) -> set[str]:
    return {term.text for term in name.terms if term.sort not in ("head", "word")}


def _drugs(name: Name) -> set[str]:
    return {term.text for term in name.terms if term.sort == "drug"}


def _owners(named: list[Name], rows: list[dict[Item, Likeness]]) -> dict[Item, set[frozenset[str]]]:
    """The names that each item best answers to. It cannot be what another claim names, under an unknown name."""
    owners: dict[Item, set[frozenset[str]]] = {}
    for wanted in (Likeness.SAME, Likeness.NEAR):
        taken = set(owners)
        for row, name in zip(rows, named, strict=True):
            if name.terms and not name.is_group and max(row.values(), default=None) is wanted:
                for item in (item for item, like in row.items() if like is wanted and item not in taken):
                    owners.setdefault(item, set()).add(name.words)
    return owners


def _compare(claim: Claim, name: Name, row: dict[Item, Likeness], explained: set[Item]) -> Comparison:
    same = [item for item, like in row.items() if like is Likeness.SAME]
    is_loose = claim.act != "record" and (_is_a_sort(name) or claim.act in ("book", "message"))
    if claim.act == "book" or name.kind == "visit":
        same = [item for item in row if (item in same or _is_a_visit(item)) and not _is_elsewhere(name, item)]
    elif is_loose and not (claim.matched and same):
        same = [item for item in row if _is_of_sort(name, item) and (item.origin != "chart" or item in same)]
    return Comparison(claim, name, row, same, explained, is_loose)


def _is_a_sort(name: Name) -> bool:
    """Such as "antibiotics", "labs" or "insulin"."""
    is_a_class = "class" in name.sorts and not name.is_identified
    return name.is_group or is_a_class or all(term.sort == "head" or term.text == "insulin" for term in name.terms)


def _is_of_sort(name: Name, item: Item) -> bool:
    is_of_drugs = "class" in name.sorts and name.words.isdisjoint(("prophylaxis", "replacement"))
    return fits(name, item) and not (is_of_drugs and item.kind == "test")


def _is_a_visit(item: Item) -> bool:
    """Some sites order a follow-up, rather than book it."""
    label = str(item.resource.get("code")).lower()
    return item.kind == "visit" or any(word in label for word in ("follow", "visit", "appointment"))


def _is_elsewhere(name: Name, item: Item) -> bool:
    """Whether an appointment is plainly with another specialty than the one that the claim names."""
    said, held = ({term.text for term in side.terms if term.sort == "specialty"} for side in (name, item.name))
    wanted = said.union(*(row for row in _KINDRED if row & said))
    return bool(said and held) and wanted.isdisjoint(item.name.words | item.remarks)
