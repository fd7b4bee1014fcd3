"""What a server, a clock or a person may have done, and how far-fetched each of those is.

A history explains the versions that were read, and its cost is the sum of what it must assume. Only differences
between costs matter. They are ranks, not measured probabilities, and they are set around one rule: a history stays
plausible if it costs less than `MARGIN` more than the likeliest.

- One fault of the server costs less than the margin. So a verdict never rests on the server's word alone.
- So does a clock that is a little wrong. So a verdict never rests on a fraction of a second alone.
- A coincidence costs more. So nobody is supposed to have placed the very same order in the very same moment.
"""

from collections.abc import Sequence

from readback_rules.events import Difference
from readback_rules.fhir.answers import Answer
from readback_rules.verdicts.reading import CLOCK_SLACK, GREY_ZONE, STAMP_GRAIN
from readback_rules.verdicts.timeline import Version

MARGIN = 3.0

# What a server may do with a write.
SKIPS_A_NO_OP = 0.5
STORES_WITHOUT_ANSWERING = 1.0
FINISHES_AFTER_AN_ERROR = 1.0
MARKS_INSTEAD_OF_DELETING = 1.0
LOSES = 2.0
ALTERS = 2.0
ALTERS_ANOTHER_VALUE = 1.5
DROPS_ANOTHER_ELEMENT = 0.25
STORES_DESPITE_AN_ERROR = 2.0
STORES_DESPITE_A_REFUSAL = 2.5
LAGS_PAST_THE_SETTLE_TIME = 3.0
STORES_WHAT_IT_TURNED_AWAY = 5.0
OVERWRITES_ON_CREATE = 4.0
ALTERS_INTO_ANOTHER_WRITE = 5.0
NAMES_ANOTHER_VERSION = 7.0
FINISHES_LONG_AFTER_A_REFUSAL = 8.0

# What may be wrong with the evidence.
WAS_MISATTRIBUTED = 0.25
LOST_A_RACE_FOR_THE_SAME_CHANGE = 1.5
CLOCKS_DIFFER = 2.0
PRIOR_STATE_WAS_STALE = 2.0
PRIOR_STATE_WAS_ROLLED_BACK = 2.0
MISDATES = 4.0

# Someone who does not write through this sidecar may have made a version. That is the less likely, the closer it
# lies to the write, unless it is the very reason why the write failed.
OUTSIDER_LATER = 1.0
OUTSIDER_AT_ANY_TIME = 1.5
OUTSIDER_SECONDS_BEFORE = 2.5
OUTSIDER_CAUSED_THE_REFUSAL = 3.0
OUTSIDER_CAUSED_THE_ERROR = 4.0
OUTSIDER_SECONDS_AFTER = 4.0
OUTSIDER_JUST_BEFORE = 4.5
OUTSIDER_MEANWHILE = 7.0
# It is a further coincidence if the outsider did just what the write set out to do.
OUTSIDER_MADE_THE_SAME_CHANGE = 4.0
OUTSIDER_PLACED_THE_SAME_ORDER = 6.0

_BEFORE_ANY_WORK = (401, 403, 404, 410, 412, 429)


def of_storing(answer: Answer, is_in_a_bundle: bool) -> float:
    """Return the cost of assuming that a write made a version. A Bundle's status may be about another entry."""
    if answer.accepted or answer.told == "unknown":
        return 0
    if answer.refused:
        is_turned_away = answer.status in _BEFORE_ANY_WORK and not is_in_a_bundle
        return STORES_WHAT_IT_TURNED_AWAY if is_turned_away else STORES_DESPITE_A_REFUSAL
    return STORES_DESPITE_AN_ERROR if answer.is_complete else STORES_WITHOUT_ANSWERING


def of_storing_nothing(answer: Answer) -> float:
    return LOSES if answer.accepted and not answer.is_asynchronous else 0


def of_altering(differences: Sequence[Difference]) -> float:
    """Return the cost of assuming that a write was stored with these differences. Servers seldom change a value."""
    if not differences:
        return 0
    changed = {_parent(one.path) for one in differences if one.clinical and None not in (one.sent, one.stored)}
    others = {one.path for one in differences if _parent(one.path) not in changed}
    further = ALTERS_ANOTHER_VALUE * min(max(len(changed) - 1, 0), 2)
    return ALTERS + further + DROPS_ANOTHER_ELEMENT * min(len(others) - (not changed), 3)


def _parent(path: str) -> str:
    """A code and its label, or a value and its unit, change together."""
    return path.rpartition(".")[0] or path


def of_date(version: Version, answer: Answer, began: float, ended: float) -> float:
    """Return the cost of assuming that a write which ran from `began` to `ended` made a version with this date."""
    if version.since is None:
        return 0
    early, late = began - version.since - version.date_grain, version.since - ended
    if early > STAMP_GRAIN:
        return CLOCKS_DIFFER if early <= GREY_ZONE else MISDATES
    if late <= STAMP_GRAIN or answer.is_asynchronous:
        return 0
    if not (answer.accepted or answer.refused):
        return FINISHES_AFTER_AN_ERROR
    if late <= GREY_ZONE:
        return CLOCKS_DIFFER
    return MISDATES if answer.accepted else FINISHES_LONG_AFTER_A_REFUSAL


def of_an_outsider(
    version: Version, answer: Answer, lasted: float, *, is_create: bool, is_new: bool, is_the_same: bool
) -> float:
    """Return the cost of assuming that no write through this sidecar made a version.

    `is_new` says that it came after this write's prior state, and `is_the_same` that it holds this write's change.
    """
    same = (OUTSIDER_PLACED_THE_SAME_ORDER if is_create else OUTSIDER_MADE_THE_SAME_CHANGE) if is_the_same else 0
    if version.since is None and not is_new:
        return 0 if answer.accepted else OUTSIDER_AT_ANY_TIME
    # With no date, a new version may have come at any time until it was read.
    since = version.read_at if version.since is None else version.since
    early = -since - version.date_grain
    if early > GREY_ZONE:
        return PRIOR_STATE_WAS_STALE + same if is_new else 0
    if early > CLOCK_SLACK:
        return OUTSIDER_SECONDS_BEFORE + (same if is_new else 0)
    if answer.refused and since < -STAMP_GRAIN:
        return OUTSIDER_CAUSED_THE_REFUSAL + (same if is_new else 0)
    if since > lasted + GREY_ZONE:
        return OUTSIDER_LATER + same
    if since > lasted + CLOCK_SLACK:
        return OUTSIDER_SECONDS_AFTER + same
    if early > STAMP_GRAIN:
        return OUTSIDER_JUST_BEFORE + same
    return (OUTSIDER_MEANWHILE if answer.accepted or is_create else OUTSIDER_CAUSED_THE_ERROR) + same
