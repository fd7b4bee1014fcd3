"""What users have said of their tools."""

import re
from collections.abc import Container, Mapping

from msgspec import Struct


class WriteTool(Struct, frozen=True):
    resource_type: str = ""
    renames: Mapping[str, str] = {}  # the usual name, such as `dose`, of each argument that has another
    success: tuple[str, ...] = ()  # a result that has one of these reports success
    failure: tuple[str, ...] = ()
    is_by_api: bool = False  # it writes by another API than FHIR, so only the chart shows what it did


class Tools(Struct, frozen=True):
    writing: Mapping[str, WriteTool] = {}
    noting: frozenset[str] = frozenset()
    ignored: frozenset[str] = frozenset()

    def described(self, tool: str) -> WriteTool | None:
        return self.writing.get(tool) or self.writing.get(bare_name(tool))


def bare_name(tool: str) -> str:
    """Harnesses put the server's name before an MCP tool's."""
    return re.split(r"__|[./:]", tool)[-1]


def is_among(tool: str, names: Container[str]) -> bool:
    return tool in names or bare_name(tool) in names
