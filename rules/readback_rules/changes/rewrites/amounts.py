"""An amount may change its unit, and a rate its form, if it stays the same amount."""

from collections.abc import Iterator
from decimal import Context, Decimal
from typing import Any

from readback_rules.changes.rewrites.ruling import Pair, Ruling
from readback_rules.fhir.bodies import dicts
from readback_rules.orders import model, units

_OF_A_QUANTITY = ("value", "unit", "system", "code")
_MIN_FIGURES = 3  # a conversion that does not come out even may be rounded, but to no fewer figures than these


def same_amount(pair: Pair) -> Iterator[Ruling]:
    if "value" in pair.sent and "value" in pair.stored and are_same(pair.sent, pair.stored):
        yield Ruling("unit", _OF_A_QUANTITY)
    # A limit of 4 g in 24 hours is not one of 1 g in 6 hours, so other ratios are compared part by part.
    if pair.at.name.startswith(("rate", "strength")) and are_same(pair.sent, pair.stored):
        fields = [f"{part}.{name}" for part in ("numerator", "denominator") for name in _OF_A_QUANTITY]
        yield Ruling(
            "unit", fields, is_settled=pair.at.name.startswith("strength") or are_rates(pair.sent, pair.stored)
        )


def are_rates(sent: Any, stored: Any) -> bool:
    """Whether neither of two equal rates also gives an amount, which the other would then have lost."""
    return model.measure(sent).is_only_a_rate and model.measure(stored).is_only_a_rate


def are_same(sent: Any, stored: Any) -> bool:
    """Whether two quantities, ranges or ratios are the same amount."""
    one, other = model.measure(sent), model.measure(stored)
    if not (one.is_parsed and other.is_parsed and one.amounts and other.amounts):
        return False
    if _is_mislabelled(stored) and not _is_mislabelled(sent):
        return False
    if (
        _local_code(sent)
        and _local_code(stored)
        and sent["system"] == stored["system"]
        and sent["code"] != stored["code"]
    ):
        return False
    return one.meaning == other.meaning or (one.comparator == other.comparator and _is_rounded(one, other))


def _is_mislabelled(node: dict[str, Any]) -> bool:
    """Whether a person, who reads the unit, sees another amount than a program, which reads the code."""
    return any(units.are_different(part.get("unit"), part.get("code")) for part in (node, *dicts(list(node.values()))))


def _local_code(quantity: dict[str, Any]) -> bool:
    return bool(quantity.get("code")) and "unitsofmeasure" not in str(quantity.get("system", "unitsofmeasure"))


def _is_rounded(sent: model.Measure, stored: model.Measure) -> bool:
    """Whether a quantity is another that was converted and then rounded, as 154 lb is to 69.9 kg."""
    written = model.number(stored.written.get("value"))
    if written is None or len(sent.amounts) > 1:
        return False
    amount = sent.amounts[0].reduced()
    zero, one = (model.measure(stored.written | {"value": value}).amounts[0].reduced() for value in (0, 1))
    if amount.unit != one.unit or one.value == zero.value:
        return False
    exact, figures = (amount.value - zero.value) / (one.value - zero.value), len(written.as_tuple().digits)
    comes_out_even = _digits(exact) == _digits(model.number(sent.written.get("value")) or Decimal(0))
    return not comes_out_even and figures >= _MIN_FIGURES and Context(prec=figures).plus(exact) == written


def _digits(value: Decimal) -> tuple[int, ...]:
    return Context(prec=12).normalize(value).as_tuple().digits
