"""Identifies the console's user, and checks that a form came from the console itself.

Sessions are kept in memory. Each holds only its token's digest, so it ends when that token is revoked.
A sign-in link holds a one-time code in place of the token, since links end up in browser histories and proxy logs.
"""

import hmac
import secrets
import time
from typing import NamedTuple
from urllib.parse import urlsplit

from aiohttp import web

from readback_proxy.config import tokens
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.config.tokens import Caller, Role
from readback_rules.bounded_map import BoundedMap

LIFETIME = 12 * 3600
LINK_LIFETIME = 15 * 60
_MAX_CODES = 2000


class User(NamedTuple):
    name: str
    role: Role | None  # None for someone who has signed on, and may see nothing
    token: str = ""  # the token's name, never the token
    session: str = ""

    @property
    def may_act(self) -> bool:
        return self.role is not None and self.caller.may("reviewer")

    @property
    def caller(self) -> Caller:
        return Caller(self.token, self.role or "viewer")


class _Codes:
    """Random secrets that each stand in for a token's digest until they expire."""

    def __init__(self) -> None:
        self._issued = BoundedMap[str, tuple[str, float]](_MAX_CODES)

    def issue(self, token_digest: str, lifetime: float) -> str:
        code = secrets.token_urlsafe(24)
        self._issued[tokens.digest(code)] = token_digest, time.time() + lifetime
        return code

    def look_up(self, code: str) -> str:
        token_digest, expires = self._issued.get(tokens.digest(code), ("", 0))
        return token_digest if time.time() < expires else ""

    def revoke(self, code: str) -> None:
        self._issued.pop(tokens.digest(code), None)


class SignIn:
    def __init__(self, config: RuntimeConfig) -> None:
        self._config, self._key = config, secrets.token_bytes(32)
        self._sessions, self._links = _Codes(), _Codes()
        # Browsers share cookies between a host's ports, and several consoles may be forwarded to one machine.
        self._cookie = f"readback-{secrets.token_hex(4)}"

    def user(self, request: web.Request) -> User | None:
        config, headers = self._config, request.headers
        if config.sign_on and (name := config.sign_on.user(request.remote, headers)):
            return User(name, config.sign_on.role(name, headers))
        session = request.cookies.get(self._cookie, "")
        caller = config.callers.get(self._sessions.look_up(session))
        return caller and User(caller.shown_as, caller.role, caller.name, session)

    def link(self, console: str, token: str) -> str:
        return f"{console}/sign-in?code={self._links.issue(tokens.digest(token), LINK_LIFETIME)}"

    def with_token(self, request: web.Request, token: str, response: web.StreamResponse) -> bool:
        return self._begin(request, tokens.digest(token.strip()), response)

    def with_link(self, request: web.Request, response: web.StreamResponse) -> bool:
        code = request.query.get("code", "")
        token_digest = self._links.look_up(code)
        self._links.revoke(code)
        return self._begin(request, token_digest, response)

    def _begin(self, request: web.Request, token_digest: str, response: web.StreamResponse) -> bool:
        if token_digest not in self._config.callers:
            return False
        session = self._sessions.issue(token_digest, LIFETIME)
        # A browser sends no Origin when it follows a link.
        is_secure = request.headers.get("Origin", self._config.settings.console_url).startswith("https:")
        # SameSite is Lax, not Strict, so that the link in an alert opens the console already signed in.
        response.set_cookie(self._cookie, session, max_age=LIFETIME, httponly=True, samesite="Lax", secure=is_secure)
        return True

    def end(self, user: User, response: web.StreamResponse) -> None:
        self._sessions.revoke(user.session)
        response.del_cookie(self._cookie)

    def csrf_token(self, user: User) -> str:
        """Return the value that each of this user's forms must send back, in the field `seal`."""
        return hmac.new(self._key, f"{user.session} {user.name}".encode(errors="replace"), "sha256").hexdigest()

    def is_csrf_token(self, user: User, given: str) -> bool:
        return hmac.compare_digest(self.csrf_token(user).encode(), given.encode(errors="replace"))


def is_same_origin(request: web.Request) -> bool:
    """Browsers send Sec-Fetch-Site only to https and to localhost, but Origin with every form."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site in ("same-origin", "none")
    origin = request.headers.get("Origin")
    hosts = request.headers.get("Host"), request.headers.get("X-Forwarded-Host")
    return origin is None or urlsplit(origin).netloc in hosts
