"""Each parser that the project wrote, with what must hold of it for any bytes. See docs/measurements/endurance.md."""

from fuzz import of_conversations, of_fhir, of_files, of_the_relay, of_traces  # noqa: F401
from fuzz.targets import TARGETS

__all__ = ["TARGETS"]
