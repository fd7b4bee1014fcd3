"""Limits the agent names that appear in metrics, logs, alerts and the permanent fields of events.

Erasing a patient's data cannot reach those places, so they must never hold any.

A caller can send any text as its name, and no pattern tells `ward-assistant` from a patient called `mara-quill`. So a
name is used only if the operator listed it. A version is used if it is listed, or is too small to be a record number or
a year. Anything else becomes `other`.
"""

import re
from typing import NamedTuple

OTHER = "other"

Who = tuple[str, str]  # an agent's name and version

_NUMBER = "(?:0|[1-9][0-9]?)"
_PLAIN_VERSION = re.compile(rf"v?{_NUMBER}(?:\.{_NUMBER}){{0,2}}")


class Agents(NamedTuple):
    """The agent names and versions that the settings list."""

    default: Who = ("", "")  # used for a request that names no agent
    names: tuple[str, ...] = ()
    versions: tuple[str, ...] = ()

    def name_label(self, name: str) -> str:
        return name if name in ("", self.default[0]) or name in self.names else OTHER

    def version_label(self, version: str) -> str:
        is_listed = version in ("", self.default[1]) or version in self.versions
        return version if is_listed or _PLAIN_VERSION.fullmatch(version) else OTHER
