"""A model's answer, from its bytes as they come."""

from collections.abc import Iterable

from readback_rules.conversation import limits, textual
from readback_rules.conversation.messages import Answer, load
from readback_rules.conversation.providers import framing, registry
from readback_rules.conversation.providers.dialect import Dialect
from readback_rules.fhir import bodies


class Listener:
    """Is fed an answer's bytes, and gives the answer once, as soon as it is complete."""

    def __init__(self, dialect: Dialect, media_type: str, content_encoding: str = "") -> None:
        self._dialect, self._media_type, self._encoding = dialect, media_type, content_encoding
        self._stream = dialect.stream()
        self._framing: framing.Framing | None = None
        self._kept: list[bytes] = []
        self._size = self._events = 0
        self._has_begun = False
        self._has_events = self._is_garbled = False
        self.is_done = False
        self.has_failed = False  # the provider sent an error, although its status was 200

    def so_far(self) -> Answer:
        return self._stream.so_far()

    @property
    def is_lost(self) -> bool:
        """For when no answer was given: whether that is since its form is unknown, and not since it broke off."""
        if self.has_failed or not self._has_events or self.is_done:
            return self.is_done and not self.has_failed
        part = self.so_far()
        return not (part.id or _holds_something(part))

    def feed(self, chunk: bytes) -> Answer | None:
        """Raises `Unreadable`, and then reads no more."""
        if self.is_done:
            return None
        self._size += len(chunk)
        try:
            limits.check_size(self._size)
            if not (self._has_begun or self._encoding):
                self._framing = framing.of(self._media_type, chunk)
                self._has_begun = bool(self._framing or chunk.strip())
            if self._framing:
                return self._take(self._framing.feed(chunk, is_last=False))
        except bodies.Unreadable:
            self.is_done, self._kept, self._framing = True, [], None
            raise
        self._kept.append(chunk)
        return None

    def end(self) -> Answer | None:
        """Raises `Unreadable` if no answer was given, and none can be."""
        if self.is_done:
            return None
        self.is_done = True
        body = b"" if self._framing else bodies.decompress(b"".join(self._kept), self._encoding, limits.LARGEST)
        if frames := self._framing or framing.of(self._media_type, body) or framing.of_unlabelled(body):
            found = self._take(frames.feed(body, is_last=True))
            part = found or self.so_far()
            is_owed = part.is_pending and part.id and not self.has_failed
            if not found and (part.is_whole or _holds_something(part) or is_owed):
                found = self._done(part)
        else:
            content = load(limits.checked(body))
            self.has_failed = _is_error(content)
            found = self._done(self._dialect.answer(content) if isinstance(content, dict) else None)
        if found is None:
            raise bodies.Unreadable("is no answer of a model")
        return found

    def break_off(self) -> Answer | None:
        """For when no more bytes will come. Gives the answer if all of it has."""
        return self._done(part) if self._has_events and not self.is_done and (part := self.so_far()).is_whole else None

    def _take(self, events: Iterable[bytes]) -> Answer | None:
        for event in events:
            self._events += 1
            if self._events > limits.MAX_EVENTS:
                raise bodies.TooLarge(f"has more than {limits.MAX_EVENTS:,} events")
            if event.strip() == b"[DONE]" and self._dialect is registry.CHAT:  # from a server that gives no reason
                if _holds_something(found := self.so_far()):
                    return self._done(Answer(found.message, found.id, found.model))
                self.is_done = True
                raise bodies.Unreadable("is no answer of a model")
            try:
                content = event and load(limits.checked(event))
            except bodies.TooLarge:
                raise
            except bodies.Unreadable:
                self._is_garbled |= event.lstrip().startswith(b"{")  # and no gateway's word to keep it alive
                continue
            self._has_events |= bool(content)
            self.has_failed |= _is_error(content)
            if isinstance(content, dict) and (whole := self._stream.take(content)):
                return self._done(whole)
        return None

    def _done(self, answer: Answer | None) -> Answer | None:
        self.is_done = True
        if answer:
            if self._is_garbled:
                answer.message.unread = "a part of its stream could not be parsed"
            textual.find_calls([answer.message])
            limits.check_calls([answer.message])
        return answer


def _holds_something(answer: Answer) -> bool:
    return bool(answer.message.calls or answer.message.text)


def _is_error(content: object) -> bool:
    if not isinstance(content, dict):
        return False
    is_amazons = len(content) == 1 and next(iter(content)).lower().endswith("exception")
    return is_amazons or bool(content.get("error")) or content.get("type") == "error"
