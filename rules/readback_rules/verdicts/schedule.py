"""When to look again."""

from readback_rules.fhir.values import http_date
from readback_rules.verdicts.case import Judgement

FIRST_PAUSE = 0.1
MAX_PAUSE = 8.0
GRACE = 2.0  # seconds after the settle time in which a server in trouble is tried again
MAX_RETRY_AFTER = 60.0
_TIMER_GRAIN = 0.002


def next_pause(
    judgement: Judgement, rounds: int, elapsed: float, settle: float, round_takes: float = 0
) -> float | None:
    """Seconds to wait after so many looks, `elapsed` seconds after the exchange; None if the judgement stands.

    No look begins that would, by `round_takes`, still be running at the settle time, and so delay the one that decides.
    """
    if judgement.final:
        return None
    if elapsed < settle:
        pause = min(FIRST_PAUSE * 3.0 ** min(rounds - 1, 8), MAX_PAUSE)
        return pause if elapsed + pause + round_takes < settle else settle - elapsed + _TIMER_GRAIN
    if not judgement.passing:
        return 0.0  # the look began before the settle time, and ended after it
    return GRACE / 2 if elapsed < settle + GRACE or rounds < 2 else None


def hold_after(elapsed: float, hold: float) -> float:
    """How long to hold an answer that came so long after its request. The hold must not make the caller time out."""
    return max(min(hold, 1.5 * hold - elapsed), 0)


def job_pause(polls: int, asked_for: float) -> float:
    """Seconds to wait after so many polls of a job."""
    return max(min(FIRST_PAUSE * 1.5 ** min(polls - 1, 16), MAX_PAUSE), asked_for)


def retry_after(header: str, now: float) -> float:
    """The seconds for which a server asks to be left alone."""
    seconds = float(header) if header.isascii() and header.strip().isdigit() else (http_date(header) or now) - now
    return min(max(seconds, 0.0), MAX_RETRY_AFTER)
