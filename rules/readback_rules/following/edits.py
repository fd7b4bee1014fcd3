"""How an order's meaning differs from what the agent meant.

Signing fills in a prescriber, dates, a product's code and what to dispense. None of that is an edit, so orders are
compared by their attributes, and not element by element.
"""

import re

from readback_rules.claims import chart
from readback_rules.claims.likeness import Likeness, likeness
from readback_rules.claims.vocabulary import Term, Vocabulary
from readback_rules.events import Difference, Milestone
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import patient_of
from readback_rules.orders import attributes, describing, identity, model, sig
from readback_rules.orders.attributes import CODED
from readback_rules.orders.equivalence import conflict
from readback_rules.orders.identity import OrderName

_MILESTONES: dict[str, Milestone] = {
    "drug": "edited_drug",
    "dose": "edited_dose",
    "rate": "edited_dose",
    "route": "edited_route",
    **dict.fromkeys(("frequency", "duration", "time of day", "as needed", "given over"), "edited_schedule"),
}
_MAX_LABEL = 400
_OF_SIGNING = ("status", "intent")
_ABSENCE_MEANS_SOMETHING = {"as needed": "scheduled", "negation": "to be done", "priority": "routine"}
_WORD = re.compile(r"[^\W\d_]{2,}|\d+[^\W\d_]\w*|[^\W\d_]\d\w*")
_JOINER = re.compile(r"[^\W\d]\s?[/+&]\s?[^\W\d]|[^\W\d]-[^\W\d]|\b(?:and|with)\b")


def between(
    meant: Resource, held: Resource, is_a_version: bool, vocabulary: Vocabulary | None = None
) -> list[Difference]:
    """Return the attributes that differ. Each path is an attribute's name, and each value is in words.

    If `held` is a later version of `meant`, then what it lacks was taken out. Otherwise the EHR has built it from a
    suggestion or a call, in its own words, and what it lacks may only be missing from the FHIR view.
    """
    names = identity.name(meant), identity.name(held)
    found = []
    if is_same_thing(*names, vocabulary) is False:
        what = "drug" if meant.get("resourceType") == "MedicationRequest" else "item"
        found.append(Difference(what, names[0].shown, names[1].shown, True))
    if (patients := (patient_of(meant), patient_of(held)))[0] != patients[1] and all(patients):
        found.append(Difference("patient", *patients, True))
    orders = model.parse(meant), model.parse(held)
    before, after = (_attributes(order, name.shown) for order, name in zip(orders, names, strict=True))
    for name in dict.fromkeys((*before, *after)):
        usual = _ABSENCE_MEANS_SOMETHING.get(name)
        was, now = before.get(name, usual), after.get(name, usual or ("nothing" if is_a_version else None))
        is_reworded = name == "instructions" and not is_a_version
        if was and now and name not in _OF_SIGNING and not is_reworded and not _is_same_value(name, was, now):
            found.append(Difference(name, was.partition(CODED)[0], now.partition(CODED)[0], True))
    return found + (_moved(*orders) if is_a_version else [])


def is_same_thing(one: OrderName, other: OrderName, vocabulary: Vocabulary | None = None) -> bool | None:
    """Whether two names are of one drug or test, or None if they give nothing to compare.

    A pharmacy's product has another code than its ingredient, and a longer name. `vocabulary` knows the brands.
    """
    if one.codes & other.codes and not conflict(one.codes, other.codes):
        return True
    if one.labels and other.labels:
        return any(_is_same_label(left, right, vocabulary) for left in one.labels for right in other.labels)
    return False if conflict(one.codes, other.codes) else None


def is_akin(one: OrderName, other: OrderName, vocabulary: Vocabulary | None) -> bool | None:
    """Whether two drugs share an ingredient, or one test covers the other. None if the vocabulary cannot tell."""
    terms = ([term for label in name.labels for term in _terms(label, vocabulary)] for name in (one, other))
    drugs = [{term for term in its_terms if term.sort == "drug"} for its_terms in terms]
    if any(drugs) or vocabulary is None:
        return bool(drugs[0] & drugs[1]) if all(drugs) else None
    found = (_likenesses(left, right, vocabulary) for left in one.labels for right in other.labels)
    return {Likeness.SAME: True, Likeness.OTHER: False}.get(max(map(max, found), default=Likeness.UNLIKE))


def milestones(differences: list[Difference]) -> list[Milestone]:
    named = (_MILESTONES[one.path] for one in differences if one.path in _MILESTONES)
    return ["edited", *named] if differences else []


def changes_the_prescription(differences: list[Difference]) -> bool:
    """Whether the drug or test, the dose, the route or the schedule differs."""
    return any(one.path in (*_MILESTONES, "item") for one in differences)


def in_words(differences: list[Difference], names: tuple[str, str]) -> str:
    return "; ".join(f"{one.path}: {names[0]} {one.sent}, {names[1]} {one.stored}" for one in differences)


def _attributes(order: model.Order, label: str) -> attributes.Attributes:
    """A ward may turn "twice a day" into its own two times."""
    found = attributes.of_order(order, label)
    repeat = order.dosages[0].repeat if len(order.dosages) == 1 else {}
    if "frequency" not in found and "dayOfWeek" not in repeat and (times := model.listed(repeat.get("timeOfDay"))):
        found["frequency"] = f"{describing.times_in_words(str(len(times)))} a day"
    return found


def _is_same_value(name: str, was: str, now: str) -> bool:
    if name == "dose":  # A product's strength may stand beside the dose, as in "5 ml of 2 mg/ml".
        return was == now or was == now.partition(" of ")[0]
    return any(was.split(CODED)[end].casefold() == now.split(CODED)[end].casefold() for end in (0, -1))


def _is_same_label(one: str, other: str, vocabulary: Vocabulary | None) -> bool:
    bare = [sig.AMOUNT.sub(" ", label) for label in (one, other)]
    shorter, longer = sorted((set(_WORD.findall(label)) for label in bare), key=len)
    is_another_mixture = shorter != longer and len({len(_JOINER.findall(label)) for label in bare}) > 1
    qualifiers = identity.qualifiers(one), identity.qualifiers(other)
    if shorter and shorter <= longer:
        return not is_another_mixture and qualifiers[0] == qualifiers[1]
    terms = _terms(one, vocabulary), _terms(other, vocabulary)
    if vocabulary and not any(term.sort == "drug" for term in terms[0] | terms[1]):
        return min(_likenesses(one, other, vocabulary)) is Likeness.SAME
    # A brand stands for its salt or release form without saying so.
    return frozenset() != terms[0] == terms[1] and (qualifiers[0] == qualifiers[1] or not all(qualifiers))


def _likenesses(one: str, other: str, vocabulary: Vocabulary) -> list[Likeness]:
    """Hold each test's name to the other, as a claim is held to the record. A panel covers its parts only one way."""
    tests = ({"resourceType": "ServiceRequest", "code": {"text": label[:_MAX_LABEL]}} for label in (one, other))
    items = list(filter(None, (chart.item(test, "chart", vocabulary) for test in tests)))
    return [likeness(left.name, right) for left, right in (items, items[::-1])]


def _terms(label: str, vocabulary: Vocabulary | None) -> frozenset[Term]:
    return frozenset(vocabulary.terms(sig.AMOUNT.sub(" ", label[:_MAX_LABEL])) if vocabulary else ())


def _moved(meant: model.Order, held: model.Order) -> list[Difference]:
    """Return a time of giving that the agent chose, and that is gone. Signing may move a start that was "now"."""
    before, after = (identity.times_of_giving(order.written, order.times) for order in (meant, held))
    gone = [one for one in before if not (one.is_now or any(map(one.is_same, after)))]
    now = ", ".join(one.shown for one in after) or "nothing"
    return [Difference("time", ", ".join(one.shown for one in gone), now, True)] if gone else []
