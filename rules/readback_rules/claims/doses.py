"""Whether the dose that a claim or a tool call gives is one by which an order might fairly be called."""

import math
import re
from decimal import Decimal
from typing import NamedTuple

from readback_rules.orders import describing, routes, sig, units
from readback_rules.orders.model import Dosage, Measure
from readback_rules.orders.units import Amount

_ANY = re.compile(
    r"(?i)\d|ly\b|day|week|month|hour|\b(?:q|[bt]i?d|po\b|oral|by m|i[vm]|intra|s[cqu]|tab|cap|pill|pen|vial|str|pack)"
)
_FORM = re.compile(r"\b(?:tab|cap|pill|pen\b|vial|strength|pack)", re.I)
_MAX_TEXT, _MAX_MEASURES = 2000, 60
_MAX_PIECES = 12  # in one dose; more are what is dispensed
_A_COUNT = re.compile(r"(?i)\b(?:half|two|three|four|five|six|[2-6](?! ?(?:day|week|month|refill)))\b|½")
_IN_ALL = re.compile(r"(?i)\b(?:divided|total)\b")
# The words for these routes often mean something else, as in "PR interval".
_ONLY_WITH_A_DOSE = ("sublingual", "rectal", "topical", "inhaled")
_NUMERAL = re.compile(r"(?i)\b(?:stage|class|grade|type|nyha|ckd|gold|asa|factor|nerve)\W{1,2}iv\b")
_FURTHER_CLAUSE = re.compile(
    r"(?i)\b(?:for|to|from|until|unless|if|when|while|once (?:she|he|they|able|tolerat\w+)|after|before|prior|with|"
    r"without|because|since|due|given|as|instead|rather|not|no|in|at|on|replacing|pending|was|previously)\b"
)
_THROUGH_THE_MOUTH = frozenset({"sublingual", "inhaled"})  # which a writer may fairly call "by mouth"


class Dosing(NamedTuple):
    """What a text, or an order, says of how a drug is given."""

    amounts: tuple[Amount, ...] = ()
    per_day: float | None = None  # None unless there is one plain schedule
    routes: frozenset[str] = frozenset()  # their names
    strengths: tuple[Amount, ...] = ()  # of a tablet, where the dose is another
    names_a_form: bool = False  # so its amount may be a strength


def read(text: str) -> Dosing:
    if not _ANY.search(text):
        return Dosing()
    found, per_day = sig.amounts(text), sig.per_day(text)
    found += [amount.times(count) for amount in found[:1] for count in _counts(sig.pieces(text))]
    return Dosing(
        tuple(found),
        per_day,
        _routes_stated(text, has_a_dose=bool(found)),
        names_a_form=_names_a_product(text, per_day),
    )


def of_order(name: str, instructions: str, dosages: list[Dosage]) -> Dosing:
    """Every amount by which an order might fairly be called. `instructions` is all of `dosages` in words."""
    strengths, given = list(dict.fromkeys(sig.amounts(name))), read(instructions)  # a name is often there twice
    if is_combination := len(strengths) > 1 and len({strength.unit for strength in strengths}) == 1:
        strengths.append(Amount(sum((strength.value for strength in strengths), Decimal(0)), strengths[0].unit))
    doses = [dose for dosage in dosages for dose in _of_dosage(dosage, strengths)]
    # An inhaler and a combination go by their strength, however many puffs or tablets make a dose.
    is_counted = is_combination or bool(re.search(r"(?i)puff|spray|inhal", instructions))
    is_its_name = is_counted and any(_is_made_of(dose, strength) for dose in doses for strength in strengths)
    stated = set() if is_its_name else {dose.unit for dose in doses}
    doses += [strength for strength in strengths if strength.unit not in stated]
    per_day = given.per_day if instructions else sig.per_day(name)
    coded = frozenset(dosage.route.name for dosage in dosages if dosage.route)
    is_all_coded = bool(dosages) and all(dosage.route for dosage in dosages)  # Then the text cannot overrule them.
    return Dosing(tuple(doses), per_day, coded if is_all_coded else coded | _routes_in(instructions), tuple(strengths))


def differ(said: Dosing, held: Dosing) -> str | None:
    """Which of dose, route and schedule certainly differs."""
    held = held._replace(amounts=held.amounts + held.strengths) if said.names_a_form else held
    shared = {amount.unit for amount in said.amounts} & {amount.unit for amount in held.amounts}
    if shared and not any(one.is_close(other) for one in said.amounts for other in held.amounts):
        is_total = said.per_day in (None, 1) and held.per_day and held.per_day > 1
        totals = [dose.times(Decimal(held.per_day or 0)) for dose in held.amounts if is_total]
        if not any(one.is_close(other) for one in said.amounts for other in totals):
            return "dose"
        said = said._replace(per_day=None)
    meant = said.routes | (_THROUGH_THE_MOUTH if "by mouth" in said.routes else frozenset())
    if meant and held.routes and meant.isdisjoint(held.routes):
        return "route"
    is_other_schedule = said.per_day and held.per_day and not math.isclose(said.per_day, held.per_day, rel_tol=0.1)
    return "schedule" if is_other_schedule else None


def _routes_in(text: str) -> frozenset[str]:
    return frozenset(route.name for route in routes.in_text(_NUMERAL.sub(" ", text)))


def _routes_stated(text: str, has_a_dose: bool) -> frozenset[str]:
    """A route that is named only in a reason or a condition, as in "for oral thrush", is not the drug's."""
    own = _routes_in(_FURTHER_CLAUSE.split(text, maxsplit=1)[0])
    return _routes_in(text) if own and (has_a_dose or own.difference(_ONLY_WITH_A_DOSE)) else frozenset()


def _of_dosage(dosage: Dosage, strengths: list[Amount]) -> list[Amount]:
    """The text adds to the structured dose, as a taper's does. Where it says another, the structured one holds."""
    text, measures = dosage.text[:_MAX_TEXT], [*dosage.doses, *dosage.rates][:_MAX_MEASURES]
    stated = [amount for measure in measures for amount in _stated(measure)]
    liquids = [amount for amount in sig.amounts(text) if amount.unit.endswith("/ml")]
    measured = [amount for amount in stated if amount.unit not in units.PIECES]
    structured = _doses(measured, _counts(stated), strengths + liquids)
    written = _doses(list(read(text).amounts), _counts(sig.pieces(text)), strengths)
    if not structured:  # but it may count the tablets whose strength the text gives
        return written + [one.times(count) for one in written[:1] for count in _counts(stated)]
    agrees = any(one.is_close(other) for one in written for other in structured)
    if _IN_ALL.search(text) or (agrees and sig.IRREGULAR.search(text)):
        return structured + written
    taken = {dose.unit for dose in structured}
    return structured + [dose for dose in written if dose.unit not in taken or (agrees and dose not in strengths)]


def _stated(measure: Measure) -> list[Amount]:
    """A label such as "tablet(s)" or "mg by mouth" is no unit of the table, so it is read as text."""
    found = measure.amounts
    if found and all(amount.unit.partition("/")[0] in (*units.MEASURES, *units.PIECES) for amount in found):
        is_for_a_day = measure.per == units.ONE_DAY  # which a text gives as a plain dose
        return [*map(sig.as_dose, found), *([measure.high] if measure.high and is_for_a_day else [])]
    words = (describing.quantity(measure.written) or "")[:_MAX_TEXT]
    return sig.amounts(words) + sig.pieces(words)


def _doses(given: list[Amount], counts: list[Decimal], strengths: list[Amount]) -> list[Amount]:
    doses = [*given, *(one.times(count) for one in strengths for count in counts if count <= _MAX_PIECES)]
    for volume in (dose.value for dose in given if dose.unit == "ml"):
        liquids = (amount for amount in (*strengths, *given) if amount.unit.endswith("/ml"))
        doses += [Amount(liquid.value * volume, liquid.unit.removesuffix("/ml")) for liquid in liquids]
    return doses


def _is_made_of(dose: Amount, strength: Amount) -> bool:
    halves = round(2 * dose.value / strength.value) if strength.value else 0
    return dose.is_close(Amount(strength.value * halves / 2, strength.unit))


def _names_a_product(text: str, per_day: float | None) -> bool:
    """As "5 mg tablets" does. But "a 5 mg tablet daily" and "5 mg, 1 tablet" say how much is taken."""
    if not _FORM.search(text) or any(count <= _MAX_PIECES for count in _counts(sig.pieces(text))):
        return False
    rest = sig.EVERY.sub(" ", sig.TIMES.sub(" ", sig.AMOUNT.sub(" ", text)))
    return not per_day or bool(_A_COUNT.search(rest))


def _counts(stated: list[Amount]) -> list[Decimal]:
    """How many tablets or puffs. Drops are left out, since two drops of a 1% solution are not 2%."""
    return [amount.value for amount in stated if amount.unit in units.PIECES and amount.unit != "drop"]
