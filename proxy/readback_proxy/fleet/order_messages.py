"""What a hub and its sidecars say to each other about orders, as the bodies of their questions and replies.

A resource stays plain JSON in them, and is never base64, so that an erasure finds each patient whom it names.
"""

from collections.abc import Collection, Iterable, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from readback_rules import events
from readback_rules.events import Event
from readback_rules.fhir import bodies
from readback_rules.following.observing import AgentWrite
from readback_rules.following.order import FollowedOrder


class LookWanted(Struct):
    """The hub asks a sidecar to look at one patient's orders of a type."""

    orders: list[FollowedOrder]
    asked: list[str]  # those to look at even if their time has not come


class FleetAnswer(Struct, kw_only=True):
    """The hub's answer to a `Consulted`."""

    writes: list[AgentWrite] = []
    taken: list[str] = []
    reordered: list[str] = []
    is_busy: bool = False  # a tool's stop or change by another API is under way
    is_whole: bool = True  # False if a sidecar's writes may be missing


def look_wanted(orders: Sequence[FollowedOrder], asked: Collection[str]) -> bytes:
    bare = [replace(one, first=replace(one.first, body=None), latest=replace(one.latest, body=None)) for one in orders]
    return bodies.dump(LookWanted(bare, [one.id for one in orders if one.id in asked]))


def pack_events(some: Iterable[Event]) -> bytes:
    return bodies.dump([(one.TYPE, replace(one, body=None), msgspec.Raw(one.body or b"null")) for one in some])


def unpack_events(body: bytes) -> list[Event]:
    found = []
    for kind, fields, content in msgspec.json.decode(body, type=list[tuple[str, msgspec.Raw, msgspec.Raw]]):
        found.append(event := msgspec.json.decode(fields, type=events.TYPES[kind]))
        event.body = None if bytes(content) == b"null" else bytes(content)
    return found
