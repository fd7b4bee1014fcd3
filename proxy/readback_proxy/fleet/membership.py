"""Which sidecars there are, and up to what time the events of each are stored.

A conclusion that a write is missing must wait until every sidecar has been heard from since. All times here are
milliseconds by Redis's clock, so no two machines' clocks are compared. Hubs read that clock by adding a mark to the
stream, and a sidecar counts as silent only for the time in which its heartbeats could have been read.
"""

import asyncio
import time
from typing import NamedTuple

from readback_proxy.fleet import protocol
from readback_proxy.fleet.protocol import GROUP, TIMEOUT, Channel
from readback_proxy.fleet.redis_errors import REDIS_ERRORS
from readback_proxy.ledger.hub.sidecars import MissingEvents, SidecarRecord

GRACE = 3000  # after an outage, for sidecars that no hub knows yet to reconnect
MAY_STILL_SERVE = 3_600_000  # for this long, a silent sidecar is assumed to be cut off, and not dead
SILENT_COUNTED_FOR = 86_400_000  # for this long, a silent sidecar counts in the metrics
_MAX_LAPSE = 3000  # a longer time between two polls means that the hub stalled or the clock stepped
_LONG_PARKED = 30.0  # seconds for which parcels may wait behind a gap before it is reported


class StreamState:
    """The Redis stream's state when it was last polled."""

    def __init__(self, channel: Channel) -> None:
        self._channel, self._failures = channel, 0
        self.has_failed = False
        self.now = self.read_to = 0
        self.since: int | None = None  # when the current period without a failure began
        self.backlog, self.lag = 0, 0.0

    async def mark(self) -> int:
        """Add a mark to the stream, and return Redis's time."""
        async with asyncio.timeout(TIMEOUT):
            return protocol.time_of(await self._channel.redis.xadd(self._channel.stream, {"mark": ""}))

    async def poll(self, failures: int) -> None:
        """Poll the stream. `failures` is this hub's count of them, and any new one restarts `since`."""
        redis, stream = self._channel.redis, self._channel.stream
        try:
            async with asyncio.timeout(TIMEOUT):
                groups, pending = await redis.xinfo_groups(stream), await redis.xpending(stream, GROUP)
                self.backlog = await redis.xlen(stream)
                now = await self.mark()
        except REDIS_ERRORS:
            self.has_failed, self.since = True, None
            return
        if self.since is None or failures != self._failures or not 0 <= now - self.now < _MAX_LAPSE:
            self.since = now
        self.has_failed, self.now, self._failures = False, now, failures
        delivered = [one["last-delivered-id"] for one in groups if one["name"] == GROUP.encode()]
        self.read_to = protocol.time_of(delivered[0]) if delivered else 0
        oldest = protocol.time_of(pending["min"]) if pending["pending"] else self.read_to
        self.lag = max(now - oldest, 0) / 1000 if self.backlog and oldest else 0


class Membership(NamedTuple):
    sidecars: dict[str, SidecarRecord]  # those that are live or silent
    gaps: dict[str, MissingEvents]
    end: int  # the ledger's last position, read after the sidecars
    heard: int  # no event up to `end` arrived after this time
    read_to: int = 0  # the hubs have read the stream up to this time
    since: int | None = None  # this hub has had no failure since this time

    @property
    def live(self) -> list[SidecarRecord]:
        return [one for one in self.sidecars.values() if one.state == "live"]

    @property
    def servers(self) -> list[str]:
        """The names of the fleet's FHIR upstreams."""
        return sorted({name for one in self.sidecars.values() for name in one.heartbeat.servers}) or [""]

    @property
    def has_servers_of_one_name(self) -> bool:
        known = {pair for one in self.live for pair in one.heartbeat.servers.items()}
        return any(one.heartbeat.differs(*pair) for one in self.live for pair in known)

    def silent(self, within: int) -> list[SidecarRecord]:
        return [one for one in self.sidecars.values() if one.state == "silent" and self.read_to - one.heard < within]

    def with_gaps(self) -> set[str]:
        parked = {origin for origin, gap in self.gaps.items() if gap.since < time.time() - _LONG_PARKED}
        forked = {one.origin for one in self.live if one.heartbeat.is_forked}
        return (
            parked
            | forked
            | {one.origin for one in self.silent(SILENT_COUNTED_FOR) if one.sequence < one.heartbeat.committed}
        )

    def silent_before(self, silence: float) -> int | None:
        """Return the time since which a sidecar must have been heard, or None if the hub was out too recently."""
        before = self.read_to - int(silence * 1000)
        return before if self.since is not None and self.since < before else None

    def has_passed(self, moment: int) -> bool:
        """Whether every live sidecar's events up to this time are stored."""
        is_read = self.since is not None and self.read_to > max(self.since + GRACE, moment)
        return is_read and all(one.passed > moment for one in self.live)

    def is_due(self, moment: int, silence: float) -> bool:
        """Like `has_passed`, but also true after `silence`, so that one slow sidecar cannot hold up all findings."""
        return self.has_passed(moment) or (self.silent_before(silence) or 0) > moment

    def missing(self, moment: int) -> frozenset[str]:
        """Return the sidecars that may have writes from before this time which the hub has not stored."""
        behind = (one for one in self.live if one.passed <= moment)
        return frozenset(one.origin for one in (*behind, *self.silent(MAY_STILL_SERVE)))
