"""What one of the doctor's checks found."""

from typing import Literal

from msgspec import Struct


class Result(Struct):
    name: str
    state: Literal["ok", "warning", "failed", "skipped"]
    found: str
    fix: str = ""
