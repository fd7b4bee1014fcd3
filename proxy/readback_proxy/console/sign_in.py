"""Who is at the console, and whether a form came from it.

A session holds only its token's digest, so it ends when that token is taken away. Sessions are in memory.
A sign-in link holds a code in place of the token, since a link ends up in browsers' histories and proxies' logs.
"""

import hmac
import secrets
import time
from collections import OrderedDict
from typing import NamedTuple
from urllib.parse import urlsplit

from aiohttp import web

from readback_proxy.config import tokens
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.config.tokens import Caller, Role

LIFETIME = 12 * 3600
LINK_LIFETIME = 15 * 60
_MAX_PASSES = 2000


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


class _Passes:
    """Random words that each stand for a token's digest, for a time."""

    def __init__(self) -> None:
        self._issued: OrderedDict[str, tuple[str, float]] = OrderedDict()

    def issue(self, token_digest: str, lifetime: float) -> str:
        self._issued[tokens.digest(word := secrets.token_urlsafe(24))] = token_digest, time.time() + lifetime
        if len(self._issued) > _MAX_PASSES:
            self._issued.popitem(last=False)
        return word

    def look_up(self, word: str) -> str:
        token_digest, ends = self._issued.get(tokens.digest(word), ("", 0))
        return token_digest if time.time() < ends else ""

    def withdraw(self, word: str) -> None:
        self._issued.pop(tokens.digest(word), None)


class SignIn:
    def __init__(self, config: RuntimeConfig) -> None:
        self._config, self._key = config, secrets.token_bytes(32)
        self._sessions, self._links = _Passes(), _Passes()
        # Browsers share cookies between a host's ports, and several consoles may be forwarded to one machine.
        self._cookie = f"readback-{secrets.token_hex(4)}"

    def user(self, request: web.Request) -> User | None:
        config, headers = self._config, request.headers
        if config.sign_on and (name := config.sign_on.user(request.remote, headers)):
            return User(name, config.sign_on.role(name, headers))
        caller = config.callers.get(self._sessions.look_up(session := request.cookies.get(self._cookie, "")))
        return caller and User(caller.shown_as, caller.role, caller.name, session)

    def link(self, console: str, token: str) -> str:
        return f"{console}/sign-in?code={self._links.issue(tokens.digest(token), LINK_LIFETIME)}"

    def with_token(self, request: web.Request, token: str, response: web.StreamResponse) -> bool:
        return self._begin(request, tokens.digest(token.strip()), response)

    def with_link(self, request: web.Request, response: web.StreamResponse) -> bool:
        token_digest = self._links.look_up(code := request.query.get("code", ""))
        self._links.withdraw(code)
        return self._begin(request, token_digest, response)

    def _begin(self, request: web.Request, token_digest: str, response: web.StreamResponse) -> bool:
        if token_digest not in self._config.callers:
            return False
        session = self._sessions.issue(token_digest, LIFETIME)
        # A browser sends no Origin when it follows a link.
        is_secure = request.headers.get("Origin", self._config.settings.console_url).startswith("https:")
        # Lax, since the link in a page comes from another site.
        response.set_cookie(self._cookie, session, max_age=LIFETIME, httponly=True, samesite="Lax", secure=is_secure)
        return True

    def end(self, user: User, response: web.StreamResponse) -> None:
        self._sessions.withdraw(user.session)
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
