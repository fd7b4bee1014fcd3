"""The exceptions that are meant for a user's eyes."""

import sys


class Problem(Exception):
    """Something that the user can put right. The message is one line: the cause, then the likely fix."""


class Conflict(Problem):
    """What was asked is in order, and cannot be done as things stand."""


class Unknown(LookupError):
    """An id that names nothing. Any other LookupError is a fault of the code."""


def installing(extra: str) -> str:
    return f"in Readback's checkout, run `{sys.executable} -m pip install '.[{extra}]'`"
