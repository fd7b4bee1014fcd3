"""Closes what lost sidecars have left open: unfinished checks, and gaps for events that will never arrive."""

import time

from readback_proxy.fleet.membership import Membership
from readback_proxy.ledger.hub import sidecars
from readback_proxy.ledger.storage.reader import Reader
from readback_rules import events
from readback_rules.events import Event
from readback_rules.findings import of_writes
from readback_rules.findings.finding import Policy
from readback_rules.verdicts.lost_sidecars import is_gap_lost, presumed_verdict

_MAX_AT_ONCE = 500


def loose_ends(reader: Reader, membership: Membership, policy: Policy) -> list[Event]:
    """Return the events for the leader to append. This blocks, so call it in a thread."""
    return [*_skipped(reader, membership), *_presumed(reader, policy), *_retracted(reader)]


def _skipped(reader: Reader, membership: Membership) -> list[Event]:
    found: list[Event] = []
    for origin, sidecar in sidecars.named(reader, membership.gaps).items():
        head = membership.gaps[origin].head
        if is_gap_lost(head, sidecar.sequence, sidecar.heartbeat.cut, sidecar.state == "retired"):
            found.append(events.Skipped(subject=origin, after=sidecar.sequence, head=head))
    return found


def _presumed(reader: Reader, policy: Policy) -> list[Event]:
    entries = reader.about(sidecars.left_open(reader, "writes", _MAX_AT_ONCE))
    judged = {entry.event.subject for entry in entries if isinstance(entry.event, events.Judged)}
    # A write with a verdict was open only to watch for duplicates, which the leader does too.
    found: list[Event] = [events.WatchEnded(subject=write, reads=0) for write in judged]
    for entry in entries:
        if isinstance(entry.event, events.Intended) and entry.event.subject not in judged:
            verdict = presumed_verdict(entry.event, time.time() - entry.time)
            found += [verdict, of_writes.for_presumed(verdict, policy)]
    return found


def _retracted(reader: Reader) -> list[Event]:
    why = events.ReasonDetail(reason="its sidecar came back, and has checked it")
    return [
        events.Cleared(subject=of_writes.presumed_id(write), write=write, state="retracted", detail=why)
        for write in sidecars.superseded_presumptions(reader)
    ]
