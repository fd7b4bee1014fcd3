"""What a rule about rewrites is given, and what it returns."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple, Protocol

from readback_rules.changes.elements import Position
from readback_rules.events import Difference
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.references import References

# These names are stored and exported, so they hold no patient data.
RewriteKind = Literal[
    "attachment", "code", "default", "dosage_text", "draft", "drug", "number", "patient", "reference", "route",
    "schedule", "status", "structure", "time", "unit",
]  # fmt: skip


class Context(Protocol):
    """The comparison that is under way."""

    references: References
    resources: tuple[Resource, Resource]  # the innermost two that are not contained: as sent, and as stored

    def element(self, sent: Any, stored: Any, earlier: Any, at: Position) -> list[Difference]: ...

    def target(self, key: str) -> Resource | None:
        """Return a resource on the server, if it has been read. Otherwise note that a read would help."""


class Pair(NamedTuple):
    """An object as it was sent, and as it is stored."""

    sent: dict[str, Any]
    stored: dict[str, Any]
    earlier: Any  # as it was before an update or a patch, if that is known
    at: Position
    context: Context

    def differences(self, name: str, sent: Any, stored: Any) -> list[Difference]:
        """Compare two values as though they were this object's field of that name."""
        return self.context.element(sent, stored, None, self.at.field(name))


class Ruling(NamedTuple):
    """Some fields of a pair were rewritten. A field may be a path, such as `repeat.period`."""

    kind: RewriteKind
    fields: Iterable[str]
    is_settled: bool = True  # if not, their differences stay, but are not clinical
    instead: tuple[Difference, ...] = ()  # what does differ, once the rewrite is seen through


Rule = Callable[[Pair], Iterable[Ruling]]
