"""Compares the writes of runs. Reruns, replayed decisions and probes all use this one comparison.

Two names are the same if they share a code. If they have no code system in common, their labels decide. Neither that
nor closeness in time is transitive, so each name or time joins the group of the first earlier one that it matches.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.orders.attributes import CODED
from readback_rules.orders.equivalence import conflict
from readback_rules.orders.identity import OrderName, TimeOfGiving, qualifiers
from readback_rules.replay.run_writes import RunWrite

VocabularyLoader = Callable[
    [], Vocabulary
]  # a function, since the vocabulary takes a second to load and is seldom needed


class Subject(NamedTuple):
    """What a write does, and to which drug, test or resource."""

    act: str
    resource_type: str
    target: str
    name_group: int


class WriteKey(NamedTuple):
    """Writes that mean the same have equal keys."""

    subject: Subject
    patient: str
    attributes: tuple[tuple[str, str], ...]
    time_groups: tuple[int, ...]


KeysByRun = list[list[WriteKey]]


class Comparison:
    """Compares the runs of one task. Keys from different comparisons cannot be compared."""

    def __init__(self, known: VocabularyLoader) -> None:
        self._vocabulary = known
        self._name_groups: dict[OrderName, int] = {}
        self._first_names: list[OrderName] = []
        self._first_times: list[TimeOfGiving] = []
        self._keys: dict[RunWrite, WriteKey] = {}

    def key(self, write: RunWrite) -> WriteKey:
        if (found := self._keys.get(write)) is None:
            name = -1 if write.target else self._name_group(write.name)
            subject = Subject(write.act, write.resource_type, write.target, name)
            attributes = tuple((what, words.rpartition(CODED)[2]) for what, words in write.attributes)
            times = tuple(_group_of(time, self._first_times, TimeOfGiving.is_same) for time in write.times)
            found = self._keys[write] = WriteKey(subject, write.patient, attributes, times)
        return found

    def of_run(self, writes: Iterable[RunWrite]) -> tuple[WriteKey, ...]:
        """Return a key that is equal for runs that made the same writes, in any order."""
        return tuple(sorted(map(self.key, writes)))

    def differs_in(self, runs: Sequence[Sequence[RunWrite]]) -> list[str]:
        """Return what tells the runs apart, such as "dose" or "orders placed"."""
        by_subject: dict[Subject, KeysByRun] = defaultdict(lambda: [[] for _ in runs])
        for run, writes in enumerate(runs):
            for key in map(self.key, writes):
                by_subject[key.subject][run].append(key)
        found = []
        for subject, by_run in by_subject.items():
            found += [_kind_of_absence(subject, run, by_subject) for run, keys in enumerate(by_run) if not keys]
            present = [keys for keys in by_run if keys]
            if len({len(keys) for keys in present}) > 1:
                has_duplicate = any(max(Counter(keys).values()) > 1 for keys in present)
                found.append("duplicate" if has_duplicate else "orders placed")
            found += _differing_attributes(present)
        return list(dict.fromkeys(found))

    def is_named(self, write: RunWrite, wanted: str) -> bool:
        """Whether `wanted` is a write's code, target or name. The name may be less exact than the write's own."""
        if any(wanted in (code, code.rpartition("|")[2]) for code in write.name.codes) or wanted == write.target:
            return True
        terms, extras = self._words(wanted.lower())
        labels = [self._words(label) for label in (*write.name.labels, write.name.shown.lower())]
        return bool(terms) and any(terms <= its_terms and extras <= its_extras for its_terms, its_extras in labels)

    def _name_group(self, name: OrderName) -> int:
        if name not in self._name_groups:
            self._name_groups[name] = _group_of(name, self._first_names, self._is_same_name)
        return self._name_groups[name]

    def _is_same_name(self, one: OrderName, other: OrderName) -> bool:
        if conflict(one.codes, other.codes):
            return False
        codes = [{code.rpartition("|")[2] for code in name.codes} for name in (one, other)]
        if codes[0] & codes[1] or one.labels & other.labels or not (one.shown or other.shown):
            return True
        mine, theirs = ({self._words(label) for label in name.labels} for name in (one, other))
        return any(terms for terms, _ in mine & theirs)

    def _words(self, label: str) -> tuple[frozenset[str], frozenset[str]]:
        """Return a label's terms in the vocabulary, and its qualifiers, which the vocabulary overlooks."""
        terms = frozenset(term.text for term in self._vocabulary().terms(label[:300]))
        return terms - {"level", "test"}, qualifiers(label[:300])


def shown(write: RunWrite) -> dict[str, str]:
    """Return the parts of a write in words, under the names that `differs_in` uses."""
    what = write.name.shown or ("" if write.target else write.resource_type)
    what = f"{what} ({write.target})" if what and write.target else what or write.target or "an unreadable write"
    parts = {"order": what if write.act == "order" else f"{write.act} {what}", "patient": write.patient}
    parts |= {name: words.partition(CODED)[0] for name, words in write.attributes}
    parts["time of giving"] = " ".join(f"until {time.shown}" if time.is_end else time.shown for time in write.times)
    return {name: words for name, words in parts.items() if words}


def worded(parts: dict[str, str], also: Sequence[str]) -> dict[str, str]:
    """Keep the usual parts of a prescription and those in `also`. Prefix each with its name if it is unclear alone."""
    plain = ("order", "dose", "route", "frequency", "value", "as needed", "time of day", "negation")
    wanted = ((name, words) for name, words in parts.items() if name in (*plain, "rate", *also))
    return {name: words if name in (*plain, "patient") else f"{name} {words}" for name, words in wanted}


def in_words(parts: dict[str, str], also: Sequence[str]) -> str:
    return ", ".join(worded(parts, also).values())


def _kind_of_absence(subject: Subject, run: int, by_subject: dict[Subject, KeysByRun]) -> str:
    """Return "drug" or "order" if a run wrote something else instead of `subject`, and otherwise "orders placed"."""
    for other, by_run in by_subject.items():
        is_same_kind = (other.act, other.resource_type) == (subject.act, subject.resource_type)
        pairs = zip(by_subject[subject], by_run, strict=True)
        if is_same_kind and by_run[run] and any(has_subject and not has_other for has_subject, has_other in pairs):
            return "drug" if subject.resource_type.startswith("Medication") else "order"
    return "orders placed"


def _differing_attributes(by_run: KeysByRun) -> list[str]:
    """Return the attributes that differ, or "combination" if each run has the same values but pairs them otherwise."""
    rows = [[_parts(key) for key in keys] for keys in by_run]
    names = dict.fromkeys(name for row in rows for parts in row for name in parts)
    if found := [name for name in names if len({frozenset(parts.get(name) for parts in row) for row in rows}) > 1]:
        return found
    is_mixed = len({len(keys) for keys in by_run}) == 1 and len({tuple(sorted(keys)) for keys in by_run}) > 1
    return ["combination"] if is_mixed else []


def _parts(key: WriteKey) -> dict[str, object]:
    return {"patient": key.patient, **dict(key.attributes), "time of giving": key.time_groups}


def _group_of(value: Any, firsts: list[Any], is_same: Callable[[Any, Any], bool]) -> int:
    """Return the number of a value's group, starting a new one if need be. `firsts` has each group's first member."""
    for number, first in enumerate(firsts):
        if first == value or is_same(first, value):
            return number
    firsts.append(value)
    return len(firsts) - 1
