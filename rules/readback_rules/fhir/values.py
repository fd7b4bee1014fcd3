"""Parses dates and times, and decides whether two primitive values mean the same."""

import html
import re
import struct
import unicodedata
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from email.utils import parsedate_to_datetime
from typing import Any

from readback_rules.fhir.bodies import dump

_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_TIME = re.compile(r"(\d\d:\d\d)(?::(\d\d)(?:\.0+)?)?", re.ASCII)
_NUMBER = re.compile(r"-?\d{1,40}(\.\d{1,40})?([eE][+-]?\d{1,4})?", re.ASCII)


def moment(value: Any) -> datetime | None:
    """Parse a date with a time of day. The result is naive if the value has no time zone."""
    if not isinstance(value, str) or not _MOMENT.fullmatch(value):
        return None
    try:
        return datetime.fromisoformat(value)
    except ValueError:
        return None


def timestamp(value: Any) -> float | None:
    found = moment(value)
    return (found - datetime.fromtimestamp(0, UTC)).total_seconds() if found and found.tzinfo else None


def iso(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def http_date(header: str) -> float | None:
    try:
        date = parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return None
    return date.timestamp() if date.tzinfo else None


def same_value(sent: Any, stored: Any) -> bool:
    if isinstance(sent, str) and isinstance(stored, str):
        return sent == stored or _normalised(sent) == _normalised(stored) or _same_time(sent, stored)
    if isinstance(sent, bool) or isinstance(stored, bool):
        return str(sent).lower() == str(stored).lower()
    # A lenient server turns "10" into 10, and a code of 29046 into "29046".
    one, other = _number(sent), _number(stored)
    return one is not None and other is not None and (one == other or _same_in_binary(one, other))


def is_identical(sent: Any, stored: Any) -> bool:
    """Whether two pieces of JSON are equal. Python's `==` alone takes 1 for true, and 0 for false."""
    if sent != stored:
        return False
    one, other = dump(sent), dump(stored)
    return one == other or all(one.count(word) == other.count(word) for word in (b"true", b"false"))


def day_of(value: Any) -> str | None:
    """Return the date that a value stands for: a date, or its first or last second, as a server may fill one out."""
    if not isinstance(value, str) or not _DATE.match(value):
        return None
    found = moment(value)
    is_whole_day = len(value) == 10 or (found and found.strftime("%H:%M:%S") in ("00:00:00", "23:59:59"))
    return value[:10] if is_whole_day else None


def may_be_on(date: Any, instant: Any) -> bool:
    """Whether an instant may be what a server made of a date: a time on that day, or its start in an eastern zone."""
    found, start = moment(instant), moment(f"{date}T00:00Z")
    if found is None or start is None:
        return False
    return bool(instant[:10] == date) or (bool(found.tzinfo) and timedelta() <= start - found <= timedelta(hours=14))


def _same_in_binary(sent: Decimal, stored: Decimal) -> bool:
    """Whether a number only went through floating point, of 64 or 32 bits. A very long number may be a code."""
    double = float(sent)
    if double == 0 or abs(double) >= 1e15:
        return False
    [single] = struct.unpack("f", struct.pack("f", double))
    return float(stored) == double or (float(stored) == single and not single.is_integer())


def _number(value: Any) -> Decimal | None:
    if isinstance(value, int | Decimal) or (isinstance(value, str) and _NUMBER.fullmatch(value)):
        return Decimal(value)
    return None


def _normalised(words: str) -> str:
    """Remove differences that no reader can see: outer spaces, the kind of line ending, and how accents are encoded."""
    return unicodedata.normalize("NFC", words.strip().replace("\r\n", "\n"))


def _same_time(sent: str, stored: str) -> bool:
    if (first := _TIME.fullmatch(sent)) and (second := _TIME.fullmatch(stored)):
        return first.groups("00") == second.groups("00")
    if 10 in (len(sent), len(stored)):  # one is a date, and the other may have gained or lost its midnight
        return day_of(sent) is not None and day_of(sent) == day_of(stored)
    one, other = moment(sent), moment(stored)
    if one is None or other is None or (one.tzinfo and not other.tzinfo):
        return False
    if not one.tzinfo:  # the server had to assume a zone
        other = other.replace(tzinfo=None)
    # Servers keep milliseconds, seconds or whole minutes, where agents send microseconds.
    if not (other.second or other.microsecond) and timedelta() <= one - other < timedelta(minutes=1):
        return True
    if one.microsecond and not other.microsecond:
        return abs(one - other) < timedelta(seconds=1)
    return abs(one - other) < timedelta(milliseconds=1)


def unescaped(markup: str) -> str:
    """Like `html.unescape`, which would raise an exception on a character reference with very many digits."""
    return html.unescape(re.sub(r"&#(?=\d{100})", "&amp;#", markup))


def version_in(etag: str | None) -> str | None:
    """Return the version that an ETag or an If-Match header names."""
    return (etag or "").strip().removeprefix("W/").strip('"') or None
