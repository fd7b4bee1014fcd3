"""A request from the agent, once its body has been read."""

from dataclasses import dataclass

from aiohttp import web
from multidict import CIMultiDict

from readback_proxy.net.links import Links
from readback_rules.events import Failure


@dataclass(slots=True)
class Arrival:
    request: web.BaseRequest
    prefix: str  # Readback's own, such as `/_run/7`
    target: str
    headers: CIMultiDict[str]
    body: bytes
    refusal: Failure | None  # why it must not be sent
    links: Links
    is_signed: bool = False  # Readback signs it, in the agent's stead
    secrets: tuple[str, ...] = ()  # of that signature
