"""What the leader records of sidecars that are gone: the checks that they left open, and the events that never came."""

import time

from readback_proxy.fleet.membership import Membership
from readback_proxy.ledger.hub import sidecars
from readback_proxy.ledger.storage.reader import Reader
from readback_rules import events
from readback_rules.events import Event
from readback_rules.findings import building
from readback_rules.findings.building import Policy

REASON = "its sidecar fell silent before the check ended"
_MAX_AT_ONCE = 500


def loose_ends(reader: Reader, membership: Membership, policy: Policy) -> list[Event]:
    """It blocks."""
    return [*_skipped(reader, membership), *_presumed(reader, policy), *_retracted(reader)]


def _skipped(reader: Reader, membership: Membership) -> list[Event]:
    """A gap is given up only if its sidecar says that it no longer has the events, or a person that it is gone."""
    found: list[Event] = []
    for origin, sidecar in sidecars.named(reader, membership.gaps).items():
        head, cut = membership.gaps[origin].head, sidecar.heartbeat.cut
        is_lost = sidecar.state == "retired" or (cut is not None and cut.sequence >= head.sequence)
        if is_lost and head.sequence > sidecar.sequence:
            found.append(events.Skipped(subject=origin, after=sidecar.sequence, head=head))
    return found


def _presumed(reader: Reader, policy: Policy) -> list[Event]:
    entries, found = reader.about(sidecars.left_open(reader, "writes", _MAX_AT_ONCE)), list[Event]()
    judged = {entry.event.subject for entry in entries if isinstance(entry.event, events.Judged)}
    found += [events.WatchEnded(subject=write, reads=0) for write in judged]  # whose twins the leader looks at
    for entry in entries:
        if isinstance(sent := entry.event, events.Intended) and sent.subject not in judged:
            what = sent.detail or events.WriteDetail(resource_type="", description="")
            verdict = events.Judged(
                subject=sent.subject,
                verdict="unverifiable",
                told="unknown",
                action=sent.action,
                resource_type=sent.resource_type,
                seconds=round(max(time.time() - entry.time, 0), 4),
                reads=0,
                presumed=True,
                agent=sent.agent,
                agent_version=sent.agent_version,
                detail=events.VerdictDetail(
                    patients=what.patients, reason=REASON, description=what.description, run=what.run
                ),
            )
            found += [verdict, building.for_presumed(verdict, policy)]
    return found


def _retracted(reader: Reader) -> list[Event]:
    why = events.ReasonDetail(reason="its sidecar came back, and has checked it")
    return [
        events.Cleared(subject=building.presumed_id(write), write=write, state="retracted", detail=why)
        for write in sidecars.presumed_in_vain(reader)
    ]
