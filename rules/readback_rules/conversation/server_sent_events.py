"""Server-sent events, from bytes that may be cut anywhere (WHATWG HTML, 9.2.6)."""

import re
from typing import NamedTuple

_END = re.compile(rb"(?:\r\n|\r(?!\n)|\n){2}")
_PLAIN_END = re.compile(rb"\n\n")  # the usual one, which is far quicker to find
_ONE_LINE = re.compile(rb"(?:event:[\w. ]*\n)?data: (.*)\n\n")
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
        end = _END if self.held.find(b"\r", searched) >= 0 else _PLAIN_END
        while found := end.search(self.held, max(start, searched)):
            events.append(_event(bytes(self.held[start : found.end()])))
            start = found.end()
        del self.held[:start]
        return events

    def end(self) -> list[Event]:
        """Some servers leave out the last blank line."""
        rest, self.held = bytes(self.held), bytearray()
        return [_event(rest)] if rest else []


def _event(raw: bytes) -> Event:
    if b"\r" not in raw and (usual := _ONE_LINE.fullmatch(raw)):
        return Event(raw, usual[1])
    fields = (line.partition(b":") for line in _LINE.split(raw.removeprefix(b"\xef\xbb\xbf")))
    return Event(raw, b"\n".join(value.removeprefix(b" ") for name, _, value in fields if name == b"data"))
