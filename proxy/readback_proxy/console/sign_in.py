"""Who is at the console, and whether a form came from it.

A session holds only its token's digest, so it ends when that token is taken away. Sessions are in memory.
"""

import hmac
import secrets
import time
from collections import OrderedDict
from typing import NamedTuple
from urllib.parse import urlsplit

from aiohttp import web

from readback_proxy.admin import access
from readback_proxy.admin.access import Caller, Role
from readback_proxy.live import Live

LIFETIME = 12 * 3600
_MOST_SESSIONS = 2000


class User(NamedTuple):
    name: str
    role: Role | None  # None for someone who has signed on, and may see nothing
    token: str = ""  # its name
    session: str = ""

    @property
    def may_act(self) -> bool:
        return self.role is not None and self.caller.may("reviewer")

    @property
    def caller(self) -> Caller:
        return Caller(self.token, self.role or "viewer")


class SignIn:
    def __init__(self, live: Live) -> None:
        self._live, self._key = live, secrets.token_bytes(32)
        self._sessions: OrderedDict[str, tuple[str, float]] = OrderedDict()
        # Browsers share cookies between a host's ports, and several consoles may be forwarded to one machine.
        self._cookie = f"readback-{secrets.token_hex(4)}"

    def user(self, request: web.Request) -> User | None:
        live, headers = self._live, request.headers
        if live.sign_on and (name := live.sign_on.user(request.remote, headers)):
            return User(name, live.sign_on.role(name, headers))
        if not live.callers:
            return User("a local user", "admin") if access.is_local(headers.get("Host", "localhost")) else None
        token, ends = self._sessions.get(session := access.digest(request.cookies.get(self._cookie, "")), ("", 0))
        caller = live.callers.get(token) if time.time() < ends else None
        return caller and User(caller.name or "the admin token", caller.role, caller.name, session)

    def begin(self, request: web.Request, token: str, response: web.StreamResponse) -> bool:
        if (known := access.digest(token.strip())) not in self._live.callers:
            return False
        self._sessions[access.digest(session := secrets.token_urlsafe(32))] = known, time.time() + LIFETIME
        if len(self._sessions) > _MOST_SESSIONS:
            self._sessions.popitem(last=False)
        is_secure = request.headers.get("Origin", "").startswith("https:")
        # Lax, since the link in a page comes from another site.
        response.set_cookie(self._cookie, session, max_age=LIFETIME, httponly=True, samesite="Lax", secure=is_secure)
        return True

    def end(self, user: User, response: web.StreamResponse) -> None:
        self._sessions.pop(user.session, None)
        response.del_cookie(self._cookie)

    def seal(self, user: User) -> str:
        """What each of this user's forms must send back."""
        return hmac.new(self._key, f"{user.session} {user.name}".encode(errors="replace"), "sha256").hexdigest()

    def is_sealed(self, user: User, given: str) -> bool:
        return hmac.compare_digest(self.seal(user).encode(), given.encode(errors="replace"))


def is_from_here(request: web.Request) -> bool:
    """Browsers send the first header to https and to localhost, and the second with every form."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site in ("same-origin", "none")
    origin, hosts = request.headers.get("Origin"), (request.headers.get(name) for name in ("Host", "X-Forwarded-Host"))
    return origin is None or urlsplit(origin).netloc in hosts
