"""The one comparison of orders. Reruns, replayed decisions and probes all use it.

Two names are the same if they share a code. Where they have no code system in common, their labels decide. That is not
transitive, and nor is closeness in time, so each name and time goes by the first that it is the same as.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.orders.equivalence import conflict
from readback_rules.orders.sig import AMOUNT
from readback_rules.replay.order_attributes import CODED
from readback_rules.replay.orders import CLOSE, Name, Order, Time

Key = tuple[Any, ...]  # equal for orders that mean the same; its first four parts say what is ordered
Known = Callable[[], Vocabulary]  # which takes a second to load, and is seldom needed

# The claim reader overlooks these words, but they make another product or test.
_QUALIFIERS = re.compile(
    r"\b(?:(er|xl|xr|sr|cr|la|extended|sustained)|succinate|tartrate|without|w/o|non.?contrast|contrast|diff|"
    r"differential|urine|csf|free|ionized|fasting|cream|ointment|patch|ophthalmic|ig[agme]|(?<![-/'.])[b-wyz](?![-/.]))\b|"
    r"#\d|\b\d\d/\d\d\b"
)


class Comparison:
    """Of the runs of one task."""

    def __init__(self, known: Known) -> None:
        self._known = known
        self._names: dict[Name, int] = {}
        self._first_names: list[Name] = []
        self._first_times: list[Time] = []
        self._keys: dict[Order, Key] = {}

    def key(self, order: Order) -> Key:
        if (found := self._keys.get(order)) is None:
            name = -1 if order.target else self._name(order.name)
            attributes = tuple((what, words.rpartition(CODED)[2]) for what, words in order.attributes)
            times = tuple(map(self._time, order.times))
            found = self._keys[order] = (
                order.act,
                order.resource_type,
                order.target,
                name,
                order.patient,
                attributes,
                times,
            )
        return found

    def of_run(self, orders: Iterable[Order]) -> Key:
        """Equal for runs with the same multiset of orders."""
        return tuple(sorted(map(self.key, orders)))

    def differs_in(self, runs: Sequence[Sequence[Order]]) -> list[str]:
        """What tells some runs apart, such as "dose" or "orders placed"."""
        by_what: dict[Key, list[list[Key]]] = defaultdict(lambda: [[] for _ in runs])
        for place, run in enumerate(runs):
            for key in map(self.key, run):
                by_what[key[:4]][place].append(key)
        found: dict[str, None] = {}
        for what, lists in by_what.items():
            for place in (place for place, keys in enumerate(lists) if not keys):
                is_replaced = any(
                    other[:2] == what[:2]
                    and its[place]
                    and any(mine and not theirs for mine, theirs in zip(lists, its, strict=True))
                    for other, its in by_what.items()
                )
                found[("drug" if what[1].startswith("Medication") else "order") if is_replaced else "orders placed"] = (
                    None
                )
            present = list(filter(None, lists))
            if len({len(keys) for keys in present}) > 1:
                found["duplicate" if any(max(Counter(keys).values()) > 1 for keys in present) else "orders placed"] = (
                    None
                )
            found |= dict.fromkeys(_differing(present))
        return list(found)

    def is_named(self, order: Order, wanted: str) -> bool:
        """By a code, or by a name, which may be less exact than the order's."""
        if any(wanted in (code, code.rpartition("|")[2]) for code in order.name.codes) or wanted == order.target:
            return True
        terms, qualifiers = self._words(wanted.lower())
        held = [self._words(label) for label in (*order.name.labels, order.name.shown.lower())]
        return bool(terms) and any(terms <= its_terms and qualifiers <= its for its_terms, its in held)

    def _name(self, name: Name) -> int:
        if name not in self._names:
            self._names[name] = _place(self._first_names, name, self._is_same_name)
        return self._names[name]

    def _time(self, time: Time) -> int:
        return _place(self._first_times, time, _is_same_time)

    def _is_same_name(self, one: Name, other: Name) -> bool:
        if conflict(one.codes, other.codes):
            return False
        codes = [{code.rpartition("|")[2] for code in name.codes} for name in (one, other)]
        if codes[0] & codes[1] or one.labels & other.labels or not (one.shown or other.shown):
            return True
        mine, theirs = ({self._words(label) for label in name.labels} for name in (one, other))
        return any(terms for terms, _ in mine & theirs)

    def _words(self, label: str) -> tuple[frozenset[str], frozenset[str]]:
        terms = frozenset(term.text for term in self._known().terms(label[:300]) if term.text not in ("level", "test"))
        return terms, frozenset(
            "er" if found[1] else found[0][:4] for found in _QUALIFIERS.finditer(AMOUNT.sub("", label[:300]))
        )


def shown(order: Order) -> dict[str, str]:
    """Its parts in words, under the names that `differs_in` gives."""
    what = order.name.shown or ("" if order.target else order.resource_type)
    what = f"{what} ({order.target})" if what and order.target else what or order.target or "an unreadable write"
    parts = {"order": what if order.act == "order" else f"{order.act} {what}", "patient": order.patient}
    parts |= {name: words.partition(CODED)[0] for name, words in order.attributes}
    parts["time of giving"] = " ".join("until " * time.is_end + time.shown for time in order.times)
    return {name: words for name, words in parts.items() if words}


def worded(parts: dict[str, str], also: Sequence[str]) -> dict[str, str]:
    """The parts that a prescription has, and those in `also`, as they read in a sentence."""
    plain = ("order", "dose", "route", "frequency", "value", "as needed", "time of day", "negation")
    wanted = ((name, words) for name, words in parts.items() if name in (*plain, "rate", *also))
    return {name: words if name in (*plain, "patient") else f"{name} {words}" for name, words in wanted}


def in_words(parts: dict[str, str], also: Sequence[str]) -> str:
    return ", ".join(worded(parts, also).values())


def _differing(lists: list[list[Key]]) -> list[str]:
    rows = [[{"patient": key[4], **dict(key[5]), "time of giving": key[6]} for key in keys] for keys in lists]
    names = dict.fromkeys(name for row in rows for parts in row for name in parts)
    found = [name for name in names if len({frozenset(parts.get(name) for parts in row) for row in rows}) > 1]
    is_mixed = (
        not found and len({len(keys) for keys in lists}) == 1 and len({tuple(sorted(keys)) for keys in lists}) > 1
    )
    return ["combination"] if is_mixed else found


def _place(firsts: list[Any], value: Any, is_same: Callable[[Any, Any], bool]) -> int:
    for place, first in enumerate(firsts):
        if first == value or is_same(first, value):
            return place
    firsts.append(value)
    return len(firsts) - 1


def _is_same_time(one: Time, other: Time) -> bool:
    if one.is_end != other.is_end:
        return False
    if one.instant is None or other.instant is None:
        return one.shown == other.shown
    return (one.is_now and other.is_now) or abs(one.instant - other.instant) < CLOSE
