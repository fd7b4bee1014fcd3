"""Reads dates as users write them, and refuses one that could mean two different days."""

import re
from datetime import UTC, date, datetime, timedelta

from readback_proxy.base.errors import Problem

_ISO_WEEK = re.compile(r"^\d{4}-?W\d\d(-?\d)?")
_AS_SPACE = re.compile(r"_|(UTC|GMT)(?=[+-])")  # dateutil would read UTC+2 as two hours behind UTC


def read_date(where: str, written: str, to_end_of_day: bool = False) -> datetime:
    """Parse a date or time, in UTC if it has no zone. A date alone means its first second, or its last."""
    from dateutil.parser import parse

    def problem(cause: str) -> Problem:
        return Problem(f"{where}: {written[:40]!r} {cause}; write year-month-day, as in 2027-03-31")

    def offset(zone: str | None, seconds: int | None) -> int:
        if zone and seconds is None:
            raise problem("names a time zone without its offset")
        return seconds or 0

    # dateutil silently guesses the order of day and month, and fills in missing parts. So parse twice, with different
    # guesses: if the results differ, the text was ambiguous or incomplete.
    try:
        text = _ISO_WEEK.sub(lambda week: str(date.fromisoformat(week[0])), _AS_SPACE.sub(" ", written))
        moment = parse(text, default=datetime(2000, 1, 1, tzinfo=UTC), tzinfos=offset)
        day_first = not re.match(r"\D*\d{4}", text)
        other = parse(text, default=datetime(2004, 3, 20, 1, tzinfo=UTC), tzinfos=offset, dayfirst=day_first)
        end = timedelta(seconds=86399 if to_end_of_day and moment.hour != other.hour else 0)
        found: datetime = (moment + end).astimezone(UTC)
    except (ValueError, ArithmeticError) as error:
        raise problem("is no date") from error
    if moment.year != other.year or f"{moment.year:04}" not in text:
        raise problem("has no year of four digits")
    if moment.date() != other.date():
        is_swapped = (moment.month, moment.day) == (other.day, other.month)
        raise problem("is ambiguous, since the day or the month may be first" if is_swapped else "names no single day")
    return found
