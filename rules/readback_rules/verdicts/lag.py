"""How long the server takes to show a write, and so when a missing one may be called lost.

A 424 makes the agent order again. If the first order was only slow, there are then two. So enforce mode answers 424
only where the operator has set `settle`, or enough writes have shown how long the server lags.
"""

from typing import Literal

from msgspec.structs import replace

from readback_rules.events import Lag, Profile
from readback_rules.verdicts.case import Case, Judgement

Lookup = Literal["read", "search"]  # A search index often lags where a read by id does not.

USUAL_SETTLE = 30.0
MAX_SETTLE = 120.0  # A longer settle time would delay every true page.
MIN_BOUND = 1.5
ENOUGH_WRITES = 20
REMEMBERED = 30 * 86400.0  # A long lag that has not recurred for this many seconds is forgotten.
PROMPT = 0.25  # A first read that began later than this, and found the write, says nothing about a short lag.


def lookup_of(case: Case) -> Lookup:
    return "read" if case.resource_id else "search"


def is_measurable(case: Case) -> bool:
    """Whether a write can show the server's lag. The time that a job takes is not lag."""
    return case.answer.accepted and not case.answer.is_asynchronous


def has_appeared(case: Case, judgement: Judgement) -> bool:
    """Whether a check has found the new version that a measurable write made."""
    is_new_version = judgement.verdict in ("confirmed", "altered") and case.before != judgement.stored
    return is_new_version and is_measurable(case)


def counts_as_a_sample(seconds: float, was_missed: bool, is_first_of_request: bool) -> bool:
    """Whether a write that has appeared counts towards `ENOUGH_WRITES`. A Bundle counts once: its writes lag as one."""
    return (was_missed or seconds <= PROMPT) and is_first_of_request


def after_a_write(profile: Profile, lookup: Lookup, seconds: float, counts: bool, now: float) -> Profile:
    """Return the profile after a write appeared `seconds` after its answer. `counts` adds it to the samples."""
    lag: Lag = getattr(profile, lookup)
    if now - lag.seen_at > REMEMBERED:
        lag = Lag()
    has_come_again = seconds >= lag.longest / 2 and now - lag.seen_at > 86400
    longest, writes = max(lag.longest, round(seconds, 2)), min(lag.writes + counts, ENOUGH_WRITES)
    seen_at = now if has_come_again or longest > lag.longest else lag.seen_at
    return replace(profile, **{lookup: Lag(writes, longest, seen_at)})


def after_a_false_loss(profile: Profile, lookup: Lookup, seconds: float, chosen: float | None, now: float) -> Profile:
    """Return the profile after a write that was called lost has turned up. The samples are counted afresh."""
    profile = after_a_write(profile, lookup, seconds, False, now)
    too_short = profile.too_short if chosen is None else max(chosen, profile.too_short or 0)
    read, search = replace(profile.read, writes=0), replace(profile.search, writes=0)
    return replace(profile, read=read, search=search, too_short=too_short)


def bound(profile: Profile, lookup: Lookup, chosen: float | None) -> float | None:
    """Return the seconds after which enforce mode may call a missing write lost. `chosen` is the `settle` setting."""
    if chosen is not None and (profile.too_short is None or chosen > profile.too_short):
        return chosen
    lag: Lag = getattr(profile, lookup)
    return max(2 * lag.longest, MIN_BOUND, chosen or 0) if lag.writes >= ENOUGH_WRITES else None


def may_deny(profile: Profile, lookup: Lookup, chosen: float | None, follows_a_424: bool = False) -> bool:
    """Whether enforce mode may answer 424 for a write that has not appeared."""
    if follows_a_424 and chosen is None:  # The order is missing again, so the server may lag more than it ever has.
        return False
    return bound(profile, lookup, chosen) is not None


def settle(profile: Profile, chosen: float | None) -> float:
    """Return the seconds after which a missing write pages."""
    if chosen is not None:
        return chosen
    return min(max(USUAL_SETTLE, 2 * profile.read.longest, 2 * profile.search.longest), MAX_SETTLE)


def enforced_settle(profile: Profile, lookup: Lookup, chosen: float | None, hold: float) -> float:
    """Go by the server's known lag if it fits within the hold, since the agent can then be told of a lost write."""
    usual, known = settle(profile, chosen), bound(profile, lookup, chosen)
    if known is None:
        return max(usual, USUAL_SETTLE)
    return known if known < hold else max(known, usual)
