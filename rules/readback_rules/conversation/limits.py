"""How much of a conversation is read. It is read on the event loop, so these bound how long others wait."""

from collections.abc import Sized

from readback_rules.conversation.messages import Message
from readback_rules.fhir.bodies import TooLarge

LARGEST = 32 * 2**20
MAX_VALUES = 500_000
MAX_MESSAGES = 10_000
MAX_CALLS = 2000
MAX_EVENTS = 200_000  # of a stream


def check_size(size: int) -> None:
    if size > LARGEST:
        raise TooLarge(f"is larger than {LARGEST >> 20} MiB")


def checked(body: bytes) -> bytes:
    """Values are counted inside strings too, since a call's arguments and its result are parsed in turn."""
    check_size(len(body))
    if len(body) > MAX_VALUES and sum(map(body.count, b",[{")) > MAX_VALUES:
        raise TooLarge(f"has more than {MAX_VALUES:,} commas and opening brackets")
    return body


def check_messages(messages: Sized) -> None:
    if len(messages) > MAX_MESSAGES:
        raise TooLarge(f"has more than {MAX_MESSAGES:,} messages")


def check_calls(messages: list[Message]) -> None:
    for part in ("calls", "results"):
        if sum(len(getattr(message, part)) for message in messages) > MAX_CALLS:
            raise TooLarge(f"has more than {MAX_CALLS:,} tool {part}")
