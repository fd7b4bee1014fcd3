"""How long to wait: between follow-up reads, between polls of a job, and in a hold."""

from readback_rules.fhir.values import http_date
from readback_rules.verdicts.case import Judgement

FIRST_PAUSE = 0.1
MAX_PAUSE = 8.0
GRACE = 2.0  # A server in trouble is tried again for this many seconds after the settle time.
MAX_RETRY_AFTER = 60.0
_TIMER_GRAIN = 0.002


def next_pause(
    judgement: Judgement, rounds: int, elapsed: float, settle: float, round_takes: float = 0
) -> float | None:
    """Return the seconds until the next round of reads, or None if the verdict stands.

    `elapsed` counts from the server's answer. No round may still be running at the settle time, going by `round_takes`,
    since it would delay the round that decides.
    """
    if judgement.final:
        return None
    if elapsed < settle:
        pause = min(FIRST_PAUSE * 3.0 ** min(rounds - 1, 8), MAX_PAUSE)
        return pause if elapsed + pause + round_takes < settle else settle - elapsed + _TIMER_GRAIN
    if not judgement.passing:
        return 0.0  # This round began before the settle time, so one more is needed.
    return GRACE / 2 if elapsed < settle + GRACE or rounds < 2 else None


def hold_after(elapsed: float, hold: float) -> float:
    """Return how long to hold an answer that took `elapsed` seconds. The hold must not make the caller time out."""
    return max(min(hold, 1.5 * hold - elapsed), 0)


def job_pause(polls: int, asked_for: float) -> float:
    """Return the seconds to wait after so many polls of a job. `asked_for` is the server's Retry-After."""
    return max(min(FIRST_PAUSE * 1.5 ** min(polls - 1, 16), MAX_PAUSE), asked_for)


def retry_after(header: str, now: float) -> float:
    """Return the seconds that a Retry-After header asks for."""
    seconds = float(header) if header.isascii() and header.strip().isdigit() else (http_date(header) or now) - now
    return min(max(seconds, 0.0), MAX_RETRY_AFTER)
