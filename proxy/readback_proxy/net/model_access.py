"""How Readback sends the agent's model a request of its own."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from multidict import CIMultiDict

from readback_rules.conversation.providers.dialect import Body, Dialect

# An idempotency key would make the provider return its first answer, and our request is not part of the agent's trace.
_PER_REQUEST_HEADERS = re.compile(r"(?i).*idempotency.*|(x-)?(client-)?request-id|traceparent|tracestate|baggage")

Sign = Callable[[str, str, CIMultiDict[str], bytes], Awaitable[None]]  # a method, a target, its headers and its body


@dataclass(frozen=True)
class ModelAccess:
    """It holds the agent's key, so it stays in memory."""

    dialect: Dialect
    asked: Body = field(repr=False)  # the plain values of the agent's request that say which model it is for
    url: str = field(repr=False)
    headers: CIMultiDict[str] = field(repr=False)
    sign: Sign | None = None  # where Readback has AWS keys of its own


def for_another_request(headers: CIMultiDict[str]) -> CIMultiDict[str]:
    return CIMultiDict(item for item in headers.items() if not _PER_REQUEST_HEADERS.fullmatch(item[0]))
