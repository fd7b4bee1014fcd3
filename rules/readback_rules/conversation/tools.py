"""What users have said of their tools."""

import re
from collections.abc import Mapping

from msgspec import Struct


class Tools(Struct, frozen=True):
    writing: Mapping[str, str] = {}  # the type, or nothing
    noting: frozenset[str] = frozenset()
    ignored: frozenset[str] = frozenset()

    def knows(self, tool: str, among: Mapping[str, str] | frozenset[str]) -> str | None:
        """Harnesses put the server's name before an MCP tool's."""
        return next((name for name in (tool, re.split(r"__|[./:]", tool)[-1]) if name in among), None)
