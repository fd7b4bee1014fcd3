"""The headers that the ledger keeps. All others are left out, since any of them may hold a credential."""

from collections.abc import Mapping

from readback_proxy.base.header_text import storable

REQUEST_HEADERS = ("content-type", "content-encoding", "if-match", "if-none-exist", "if-none-match", "prefer",
                   "accept", "traceparent", "user-agent", "x-request-id")  # fmt: skip
ANSWER_HEADERS = ("content-type", "location", "content-location", "etag", "last-modified", "date", "x-request-id")


def kept_headers(headers: Mapping[str, str], names: tuple[str, ...]) -> dict[str, str]:
    return {name: storable(value) for name in names if (value := headers.get(name)) is not None}
