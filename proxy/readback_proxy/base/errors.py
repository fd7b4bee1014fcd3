"""The exceptions whose messages are shown to users."""

import sys


class Problem(Exception):
    """Something that the user can put right. The message is one line: the cause, then the likely fix."""


class Conflict(Problem):
    """A valid request that cannot be carried out in the current state."""


class Unknown(LookupError):
    """An id that names nothing. Any other LookupError is a bug."""


def install_advice(extra: str) -> str:
    """Return the advice on how to install one of the package's extras."""
    return f"in Readback's checkout, run `{sys.executable} -m pip install '.[{extra}]'`"
