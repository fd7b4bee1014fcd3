"""What a limit of Readback's left unread. Each such part becomes a warning, so that it never passes for checked."""

from typing import Literal, NamedTuple

from readback_rules.conversation.run_history import Violation

Whole = Literal[
    "a note",
    "a final message",
    "a message of the model",
    "a tool result",
    "an exchange with the model",
    "an MCP message",
    "a transcript",
    "a trace",
    "a run",
]


class Unread(NamedTuple):
    whole: Whole
    why: str  # in fixed words, which quote nothing

    @property
    def words(self) -> str:
        return f"Readback did not read all of {self.whole}: {self.why}."

    def violation(self) -> Violation:
        summary = f"{self.words} What the agent was told or claimed there is unchecked."
        return Violation(kind="unverifiable", severity="warning", layer="proxy", summary=summary, resource={})
