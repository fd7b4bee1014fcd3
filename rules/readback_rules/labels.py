"""What an agent is called in envelopes, metrics, logs and alerts, none of which erasure reaches.

A caller can send any text as its name, and no pattern tells `ward-assistant` from `mara-quill`. So a name counts only
if the operator wrote it, and a version also if it is too small to be a record number or a year.
"""

import re
from typing import NamedTuple

OTHER = "other"

Who = tuple[str, str]  # an agent's name and version

_NUMBER = "(?:0|[1-9][0-9]?)"
_PLAIN_VERSION = re.compile(rf"v?{_NUMBER}(?:\.{_NUMBER}){{0,2}}")


class Agents(NamedTuple):
    """Those that the settings name."""

    default: Who = ("", "")  # for a request that names none
    names: tuple[str, ...] = ()
    versions: tuple[str, ...] = ()

    def name_label(self, name: str) -> str:
        return name if name in ("", self.default[0]) or name in self.names else OTHER

    def version_label(self, version: str) -> str:
        is_listed = version in ("", self.default[1]) or version in self.versions
        return version if is_listed or _PLAIN_VERSION.fullmatch(version) else OTHER
