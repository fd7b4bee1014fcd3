"""A request from the agent, once its body has been read."""

from dataclasses import dataclass

from aiohttp import web
from multidict import CIMultiDict

from readback_proxy.net.links import Links
from readback_rules.events import Failure


@dataclass(slots=True)
class Arrival:
    request: web.BaseRequest
    prefix: str  # Readback's own part of the path, such as `/_run/7`
    target: str
    headers: CIMultiDict[str]
    body: bytes
    refusal: Failure | None  # why the request must not be sent upstream
    links: Links
    is_signed: bool = False  # Readback signs the request instead of the agent.
    secrets: tuple[str, ...] = ()  # the tokens in that signature, which must not be recorded
