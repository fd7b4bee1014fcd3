"""Flattens transactions and batches that are nested in each other.

All other code sees one flat list of entries, numbered in the order in which they are written. A `BundleTree` remembers
which entries belong together, so that the response can be flattened in the same way, and nested again.
"""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any

from msgspec import Struct

from readback_rules.fhir import references
from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import Resource, as_list, dicts, dig, text

Entry = dict[str, Any]

_STATUS = re.compile(r"\s*(?:HTTP/\S+ )?([1-5][0-9][0-9])\b")
_NOT_SENT = {"response": {"status": "424 Failed Dependency"}}


class BundleTree(Struct):
    kind: str  # "transaction" or "batch"
    parts: list["int | BundleTree"]  # an entry's number, or a Bundle
    numbers: range  # of all the entries within


def kind_of(content: Any) -> str | None:
    kind = text(content, "type") if isinstance(content, dict) and content.get("resourceType") == "Bundle" else None
    return kind if kind in ("transaction", "batch") else None


def flatten(bundle: Resource) -> tuple[list[Any], BundleTree]:
    """Return a Bundle's entries, with each nested transaction or batch replaced by its own entries."""
    entries: list[Any] = []

    def take(bundle: Resource) -> BundleTree:
        parts: list[int | BundleTree] = []
        first = len(entries)
        for entry in _request_entries(bundle):
            if _is_nested_bundle(entry):
                parts.append(take(entry["resource"]))
            else:
                parts.append(len(entries))
                entries.append(entry)
        return BundleTree(bundle["type"], parts, range(first, len(entries)))

    return entries, take(bundle)


def within(nest: BundleTree) -> Iterator[BundleTree]:
    """Yield this Bundle, and then every Bundle nested in it."""
    yield nest
    for part in nest.parts:
        if isinstance(part, BundleTree):
            yield from within(part)


def transactions(nest: BundleTree) -> Iterator[range]:
    """Yield each range of entries that succeed or fail together."""
    if nest.kind == "transaction":
        yield nest.numbers
    else:
        yield from (numbers for part in nest.parts if isinstance(part, BundleTree) for numbers in transactions(part))


def with_their_transactions(nest: BundleTree, entries: Set[int]) -> Set[int]:
    """Return these entries, and all that share a transaction with one of them."""
    touched = (numbers for numbers in transactions(nest) if entries and not entries.isdisjoint(numbers))
    return entries | {number for numbers in touched for number in numbers}


def without(bundle: Resource, nest: BundleTree, left_out: Mapping[int, str | None]) -> Resource:
    """Return the Bundle without some entries. `left_out` maps each to the stored `Type/id` to refer to instead."""
    pairs = list(zip(_request_entries(bundle), nest.parts, strict=True))
    stored = ((text(entry, "fullUrl"), left_out.get(part)) for entry, part in pairs if isinstance(part, int))
    replacements = {placeholder: key for placeholder, key in stored if placeholder and key}
    entries = []
    for entry, part in pairs:
        if not _is_left_out(part, left_out.keys()):
            kept = entry if isinstance(part, int) else entry | {"resource": without(entry["resource"], part, left_out)}
            entries.append(references.replaced(kept, replacements) if replacements and isinstance(part, int) else kept)
    return bundle | {"entry": entries}


def flat_answer(nest: BundleTree, content: Any, left_out: Set[int] = frozenset()) -> list[Entry] | None:
    """Return one response entry for each request entry, or None if their numbers differ.

    A nested request gets its own answer, wherever the server put it. Other entries keep the server's order.
    """
    listed, found = entries_in(content), []
    sent = [part for part in nest.parts if not _is_left_out(part, left_out)]
    if len(listed) != len(sent):
        return None
    places = _places_of_nested(listed, {place for place, part in enumerate(sent) if isinstance(part, BundleTree)})
    answers = (entry for place, entry in enumerate(listed) if place not in places)
    nested_answers = (listed[place] for place in sorted(places))
    for part in nest.parts:
        if _is_left_out(part, left_out):
            found += [_NOT_SENT] * (1 if isinstance(part, int) else len(part.numbers))
        elif isinstance(part, int):
            found.append(next(answers))
        elif (inner := _flat_inner_answer(part, next(nested_answers), left_out)) is None:
            return None
        else:
            found += inner
    return found


def nested_answer(nest: BundleTree, entries: Sequence[Entry]) -> list[Entry]:
    """Nest a flat list of response entries as the request was nested. This reverses `flat_answer`."""
    return [entries[part] if isinstance(part, int) else _nested_inner_answer(part, entries) for part in nest.parts]


def entries_in(content: Any) -> list[Entry]:
    return dicts(dig(content, "entry")) if dig(content, "resourceType") == "Bundle" else []


def all_entries_in(content: Any) -> Iterator[Entry]:
    for entry in entries_in(content):
        yield entry
        if is_answer(entry.get("resource")):
            yield from all_entries_in(entry["resource"])


def is_answer(content: Any) -> bool:
    return text(content, "type") in ("transaction-response", "batch-response")


def status_of(entry: Any) -> int | None:
    found = _STATUS.match(str(dig(entry, "response", "status")))
    return int(found[1]) if found else None


def is_error(entry: Entry) -> bool:
    return (status_of(entry) or 200) >= 300


def _places_of_nested(listed: Sequence[Entry], usual: set[int]) -> set[int]:
    """Return where the answers to nested requests stand. Each is a response or an error, and names no resource."""
    responses = {place for place, entry in enumerate(listed) if is_answer(entry.get("resource"))}
    locations = (parse_address(text(listed[place], "response", "location") or "") for place in usual - responses)
    if responses <= usual and all(not named or named.resource_type == "Bundle" for named in locations):
        return usual
    likeliest = sorted(range(len(listed)), key=lambda place: (place not in responses, not is_error(listed[place])))
    return set(likeliest[: len(usual)])


def _flat_inner_answer(nest: BundleTree, answer: Entry, left_out: Set[int]) -> list[Entry] | None:
    if not is_error(answer) and (inner := flat_answer(nest, answer.get("resource"), left_out)) is not None:
        return inner
    if not is_error(answer) and any(map(is_error, all_entries_in(answer.get("resource")))):
        return None
    # One status covers all the entries. A 201 here refers to the Bundle, not to a conditional create inside it.
    shared = answer if is_error(answer) else {"response": {"status": "200 OK"}}
    return [_NOT_SENT if number in left_out else shared for number in nest.numbers]


def _nested_inner_answer(nest: BundleTree, entries: Sequence[Entry]) -> Entry:
    own = [entries[number] for number in nest.numbers]
    failed = next(filter(is_error, own), None)
    if failed and all(entry is failed for entry in own):
        return failed
    inner = {"resourceType": "Bundle", "type": f"{nest.kind}-response", "entry": nested_answer(nest, entries)}
    # Clients assume that all of a successful transaction succeeded, so one failed entry must fail it.
    response = failed["response"] if failed and nest.kind == "transaction" else {"status": "200 OK"}
    return {"resource": inner, "response": response}


def _is_nested_bundle(entry: Any) -> bool:
    if not isinstance(entry, dict) or not kind_of(entry.get("resource")):
        return False
    url = (text(entry, "request", "url") or "").partition("?")[0].strip("/.")
    is_base = not url or ("://" in url and not url.endswith("/Bundle") and "$" not in url)
    return is_base and (text(entry, "request", "method") or "POST").upper() == "POST"


def _is_left_out(part: int | BundleTree, left_out: Set[int]) -> bool:
    if isinstance(part, int):
        return part in left_out
    return bool(part.numbers) and all(number in left_out for number in part.numbers)


def _request_entries(bundle: Resource) -> list[Any]:
    return as_list(bundle.get("entry") or [])
