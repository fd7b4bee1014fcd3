"""What was beyond a limit, or in an unknown form. Each such part becomes a warning, so it never passes for checked.

Whatever reads a conversation reports such a part to `Intake.report_unread`.
"""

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

UNKNOWN_FORM = "it is in a form that Readback does not know"
FAILED = "Readback failed on it, and its log has the cause"


class Unread(NamedTuple):
    whole: Whole
    why: str  # in fixed words, which quote nothing

    @property
    def words(self) -> str:
        return f"Readback did not read all of {self.whole}: {self.why}."

    def violation(self) -> Violation:
        summary = f"{self.words} What the agent was told or claimed there is unchecked."
        return Violation(kind="unverifiable", severity="warning", layer="proxy", summary=summary, resource={})
