"""Cuts a streamed answer into its events, each of which is JSON, from bytes that may be split anywhere."""

import base64
import re
import struct
import zlib
from collections.abc import Iterator
from typing import Protocol

from readback_rules.conversation import limits
from readback_rules.conversation.messages import load
from readback_rules.conversation.server_sent_events import Splitter
from readback_rules.fhir.bodies import TooLarge, Unreadable, text

_PRELUDE = struct.Struct(">III")  # the length of the frame, that of its headers, and their checksum
_VALUE_SIZES = (0, 0, 1, 2, 4, 8, None, None, 8, 16)  # by a header's type; None where the value begins with its length
_MAX_HEADERS = 16
_OUTSIDE, _IN_STRING = re.compile(rb'[{}"]'), re.compile(rb'["\\]')


class Framing(Protocol):
    def feed(self, chunk: bytes, is_last: bool) -> Iterator[bytes]:
        """The events that this chunk completes. Raises `Unreadable` if the next one can no longer be found."""


def of(media_type: str, start: bytes) -> Framing | None:
    """None for a whole answer. Only by its first byte does a streamed array differ from one."""
    if "event-stream" in media_type:
        return ServerSent()
    if "amazon.eventstream" in media_type:
        return AmazonFrames()
    return Lines() if "ndjson" in media_type else Array() if start.lstrip()[:1] == b"[" else None


def of_unlabelled(body: bytes) -> Framing | None:
    """Lines that came as plain JSON. No single document has a line break between two objects."""
    return Lines() if b"}\n{" in body or b"}\r\n{" in body else None


class ServerSent:
    def __init__(self) -> None:
        self._splitter = Splitter()

    def feed(self, chunk: bytes, is_last: bool) -> Iterator[bytes]:
        return (event.data for event in self._splitter.feed(chunk) + (self._splitter.end() if is_last else []))


class Lines:
    def __init__(self) -> None:
        self._held = bytearray()

    def feed(self, chunk: bytes, is_last: bool) -> Iterator[bytes]:
        searched = len(self._held)
        self._held += chunk + b"\n" * is_last
        while (end := self._held.find(b"\n", searched)) >= 0:
            line, searched = bytes(self._held[:end]), 0
            del self._held[: end + 1]
            yield line


class Array:
    """The objects of a JSON array, each as soon as it ends."""

    def __init__(self) -> None:
        self._held, self._at, self._depth, self._is_in_string = bytearray(), 0, 0, False
        self._marks = 0

    def feed(self, chunk: bytes, is_last: bool) -> Iterator[bytes]:
        self._marks += sum(map(chunk.count, b'{}"\\'))
        if self._marks > limits.MAX_VALUES:
            raise TooLarge(f"has more than {limits.MAX_VALUES:,} braces and quotes")
        self._held += chunk
        while found := (_IN_STRING if self._is_in_string else _OUTSIDE).search(self._held, self._at):
            mark, self._at = found[0], found.end()
            if mark == b"\\":
                self._at += 1
            elif mark == b'"':
                self._is_in_string = not self._is_in_string
            elif mark == b"{":
                self._depth += 1
            elif self._depth:
                self._depth -= 1
                if not self._depth:
                    event = bytes(self._held[self._held.index(b"{") : self._at])
                    del self._held[: self._at]
                    self._at = 0
                    yield event
        self._at = max(self._at, len(self._held))


class AmazonFrames:
    """Amazon's binary event stream. An event is given as `{TYPE: payload}`, and a model's own chunk as it is."""

    def __init__(self) -> None:
        self._held = bytearray()

    def feed(self, chunk: bytes, is_last: bool) -> Iterator[bytes]:
        self._held += chunk
        while len(self._held) >= _PRELUDE.size:
            size, head, checksum = _PRELUDE.unpack_from(self._held)
            if zlib.crc32(self._held[:8]) != checksum or size < head + 16:
                raise Unreadable("is no event stream")
            if len(self._held) < size:
                return
            frame = bytes(self._held[:size])
            del self._held[:size]
            if zlib.crc32(frame[:-4]) != int.from_bytes(frame[-4:]):
                raise Unreadable("has a damaged event")
            try:
                kind, payload = _event_type(frame[12 : 12 + head]), frame[12 + head : -4] or b"true"
                is_chunk = kind == b"chunk"
                yield (
                    base64.b64decode(text(load(payload), "bytes") or "") if is_chunk else b'{"%b":%b}' % (kind, payload)
                )
            except (IndexError, ValueError) as error:
                raise Unreadable("has a damaged event") from error


def _event_type(headers: bytes) -> bytes:
    at = 0
    for _ in range(_MAX_HEADERS):
        if at >= len(headers):
            break
        name, at = headers[at + 1 : at + 1 + headers[at]], at + 2 + headers[at]
        if (size := _VALUE_SIZES[headers[at - 1]]) is None:
            size, at = int.from_bytes(headers[at : at + 2]), at + 2
        if name == b":event-type":
            return headers[at : at + size]
        at += size
    return b"error"  # whose frame has other headers
