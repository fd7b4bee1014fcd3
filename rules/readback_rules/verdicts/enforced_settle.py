"""How long a write may take to appear in the record, in enforce mode."""

from readback_rules.events import Profile
from readback_rules.verdicts import lag


def enforced_settle(profile: Profile, lookup: lag.Lookup, chosen: float | None, hold: float) -> float:
    """Go by the server's known lag if it fits within the hold, since the agent can then be told of a lost write."""
    usual, bound = lag.settle(profile, chosen), lag.bound(profile, lookup, chosen)
    if bound is None:
        return max(usual, lag.USUAL_SETTLE)
    return bound if bound < hold else max(bound, usual)
