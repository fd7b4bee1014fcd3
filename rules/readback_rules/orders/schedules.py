"""The table of schedules that have a name, and how often a schedule gives a dose."""

from decimal import Decimal
from typing import NamedTuple

from readback_rules.orders import units

DAY = 86400  # seconds

# Each row has FHIR's timing code, its (frequency, period, unit of time), and other spellings used on wards.
_TABLE = (
    ("QD", (1, 1, "d"), "qday"),
    ("BID", (2, 1, "d"), "bd"),
    ("TID", (3, 1, "d"), "tds"),
    ("QID", (4, 1, "d"), "qds"),
    ("QOD", (1, 2, "d"), ""),
    *((f"Q{hours}H", (1, hours, "h"), "") for hours in (1, 2, 3, 4, 6, 8, 12)),
)
# These name a schedule only as the code of a Timing. In a text they would be misread. The numbers are SNOMED CT's.
_CODES = {
    "wk": (1, 7),
    "mo": (1, 30),
    "229797004": (1, 1),
    "229799001": (2, 1),
    "229798009": (3, 1),
    "307439001": (4, 1),
}
# Each row has FHIR's code for a time of day, its description, and a pattern that finds it in a text.
TIMES_OF_DAY = (
    ("HS", "at bedtime", r"bedtime|\bq?hs\b|night"),
    ("MORN", "in the morning", r"morning|\bqam\b"),
    ("EVE", "in the evening", r"evening|\bqpm\b"),
    ("C", "with food", "with (?:food|meal)"),
)
WITH_EACH_MEAL = ("C", "AC", "PC")


class Schedule(NamedTuple):
    """A number of doses in each period. q24h equals daily, but BID is not q12h, which fixes the hours between doses."""

    frequency: Decimal
    period: Decimal  # in seconds
    max_frequency: Decimal | None = None
    max_period: Decimal | None = None

    @property
    def per_day(self) -> float:
        """The average number of doses a day. By this measure BID and q12h are the same."""
        return float(self.frequency * DAY / self.period)


NAMED = {
    spelling: Schedule(Decimal(frequency), Decimal(period * (units.seconds_in(unit) or 0)))
    for code, (frequency, period, unit), others in _TABLE
    for spelling in (code.lower(), *others.split())
}
CODED = NAMED | {code: Schedule(Decimal(frequency), Decimal(days * DAY)) for code, (frequency, days) in _CODES.items()}
