"""Puts the entries of a Bundle's response in the order of the request.

FHIR requires that order, but some servers answer in the order in which they did the work. The server's order stands
unless it is contradicted. Then each write takes the entry that names its resource, or else one that names its type.
Which of several new resources of one type is whose takes their content to decide: see `verdicts/recognising.py`.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import product

from readback_rules.fhir.addresses import Address, parse_address
from readback_rules.fhir.bodies import text
from readback_rules.fhir.nesting import Entry, is_error, status_of
from readback_rules.fhir.writes import Intent, Write


def in_request_order(intent: Intent, entries: Sequence[Entry]) -> list[Entry | None]:
    """Return each request entry's own response entry, or None where it may be a success or a failure."""
    writes = {write.entry or 0: write for write in intent.writes if write.entry not in intent.withheld}
    sent = [number for number in range(len(entries)) if number not in intent.withheld]
    named = {place: address for place in sent if (address := address_in(entries[place]))}
    created = {place for place in sent if status_of(entries[place]) == 201}
    wanted = {number: intent.recognised.get(number) or _wanted_by(write) for number, write in writes.items()}

    def fits(number: int, place: int) -> bool:
        write, address = writes[number], named[place]
        if write.action == "create" and not write.condition and wanted[number] != address.key:
            # An entry that only reads can return a resource of the same type.
            return wanted[number] == address.resource_type and (place in created or not created)
        return wanted[number] in (address.key, address.resource_type)

    is_contradicted = any(not fits(place, place) if place in writes else place in created for place in named)
    places = _places(wanted, named, fits) if is_contradicted or intent.recognised else {}
    if all(number == place for number, place in places.items()):
        return list(entries)

    taken = set(places.values())
    left = [entries[place] for place in sent if place not in taken]
    waiting = [number for number in sent if number not in places]
    found = {number: entries[place] for number, place in places.items()} | _by_elimination(waiting, left, writes)
    return [entry if number in intent.withheld else found.get(number) for number, entry in enumerate(entries)]


def address_in(entry: Entry) -> Address | None:
    """Return the resource that a successful response entry names."""
    if is_error(entry):
        return None
    if address := parse_address(text(entry, "response", "location") or ""):
        return address
    resource_type, resource_id = text(entry, "resource", "resourceType"), text(entry, "resource", "id")
    if resource_type and resource_id and resource_type != "OperationOutcome":
        return Address("", resource_type, resource_id, None)
    return parse_address(text(entry, "fullUrl") or "")


def _wanted_by(write: Write) -> str:
    """Return the key that a write's answer should name, or its type if the server chooses the resource."""
    if write.resource_id and write.action != "create":
        return f"{write.resource_type}/{write.resource_id}"
    return "" if write.action in ("delete", "operation") else write.resource_type


def _places(
    wanted: Mapping[int, str], named: Mapping[int, Address], fits: Callable[[int, int], bool]
) -> dict[int, int]:
    """Give writes the places of their entries. A key goes before a type, and a write's own place before another."""
    free = defaultdict[str, dict[int, None]](dict)  # the places that name each key and each type, in their order
    for place, address in named.items():
        free[address.key][place] = free[address.resource_type][place] = None
    places = dict[int, int]()
    for by_key, in_place in product((True, False), repeat=2):
        for number, name in wanted.items():
            if number not in places and ("/" in name) == by_key:
                choices = free[name].keys() & {number} if in_place else free[name]
                if (chosen := next((place for place in choices if fits(number, place)), None)) is not None:
                    places[number] = chosen
                    del free[named[chosen].key][chosen], free[named[chosen].resource_type][chosen]
    return places


def _by_elimination(waiting: list[int], left: list[Entry], writes: Mapping[int, Write]) -> dict[int, Entry]:
    """Share out the entries that no write could claim, if they agree about success. Of several, only that counts."""
    if len(left) == 1:
        return {waiting[0]: left[0]}
    if len({(status_of(entry) or 200) // 100 for entry in left}) > 1:
        return {}
    reads_first = sorted(waiting, key=lambda number: number in writes)
    results_first = sorted(left, key=lambda entry: "resource" not in entry)
    return {
        number: {"response": {"status": str(status_of(entry) or 200)}} if number in writes else entry
        for number, entry in zip(reads_first, results_first, strict=True)
    }
