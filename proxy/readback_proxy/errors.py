"""The one exception that is meant for a user's eyes."""


class Problem(Exception):
    """Something that the user can put right. The message is one line: the cause, then the likely fix."""
