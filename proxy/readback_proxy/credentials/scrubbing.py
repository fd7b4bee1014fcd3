"""Takes credentials out of free text: a tool's arguments and results, and what a program prints."""

import re

from readback_rules.fhir import links, urls

# Matches a field that is named like a secret (also in JSON inside a JSON string), or a token after Bearer or Basic.
_SECRET = re.compile(
    rb"(?i)((?:authorization|api[-_]?key|token|secret|password|cookie)\\*[\"']\s?:\s?\\*[\"']|"
    rb"\bbearer (?=[\w.~+/=-]{16})|\bbasic (?=[\w+/=]{16})(?=[a-z]*(?-i:[\d+/=]|[a-z][A-Z]))|"
    rb"&(?:\w{0,12}token|api[-_]?key|client_secret)=)(?:(?<=[\"'])[^\"'\\]+|[\w.~+/=%-]+)"
)


def without_credentials(text: bytes) -> bytes:
    return _SECRET.sub(rb"\1" + urls.REDACTED.encode(), links.redact(text))
