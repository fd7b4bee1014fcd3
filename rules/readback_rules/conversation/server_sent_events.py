"""Server-sent events, from bytes that may be cut anywhere (WHATWG HTML, 9.2.6)."""

import re
from typing import NamedTuple

_END = re.compile(rb"(?:\r\n|\r(?!\n)|\n){2}")
_LINE = re.compile(rb"\r\n|\r|\n")


class Event(NamedTuple):
    raw: bytes  # all the bytes since the event before
    data: bytes

    def with_data(self, data: bytes) -> bytes:
        others = [line for line in _LINE.split(self.raw) if line and line.partition(b":")[0] != b"data"]
        return b"\n".join([*others, b"data: " + data, b"", b""])


class Splitter:
    def __init__(self) -> None:
        self.held = bytearray()

    def feed(self, chunk: bytes) -> list[Event]:
        searched, start, events = max(len(self.held) - 3, 0), 0, []
        self.held += chunk
        while found := _END.search(self.held, max(start, searched)):
            events.append(_event(bytes(self.held[start : found.end()])))
            start = found.end()
        del self.held[:start]
        return events

    def end(self) -> list[Event]:
        """Some servers leave out the last blank line."""
        rest, self.held = bytes(self.held), bytearray()
        return [_event(rest)] if rest else []


def _event(raw: bytes) -> Event:
    fields = (line.partition(b":") for line in _LINE.split(raw.removeprefix(b"\xef\xbb\xbf")))
    return Event(raw, b"\n".join(value.removeprefix(b" ") for name, _, value in fields if name == b"data"))
