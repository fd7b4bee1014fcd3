"""Who may call the API, and to do what."""

import hashlib
import ipaddress
import re
from typing import Literal, NamedTuple, get_args

from multidict import CIMultiDictProxy

from readback_proxy.base.errors import Problem
from readback_proxy.base.header_text import storable
from readback_proxy.base.user_files import read_records, read_token
from readback_proxy.config.settings import Settings

Role = Literal["viewer", "reviewer", "admin"]  # each may do all that the ones before it may

ROLES: tuple[Role, ...] = get_args(Role)
_SHORTEST = 16


class Caller(NamedTuple):
    name: str  # empty where the token says nothing of who holds it
    role: Role

    def may(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    @property
    def shown_as(self) -> str:
        return self.name or "the admin token"


ADMIN = Caller("", "admin")


class SignOn(NamedTuple):
    """How a sign-on proxy's word for who a user is counts."""

    settings: Settings
    secret: str  # its digest

    def user(self, peer: str | None, headers: CIMultiDictProxy[str]) -> str | None:
        """A header that comes twice may be the user's own beside the proxy's."""
        settings, given = self.settings, headers.getall(self.settings.sign_on_header, [])
        if len(given) != 1 or (self.secret and digest(headers.get("X-Readback-Sign-On", "")) != self.secret):
            return None
        address = ipaddress.ip_address((peer or "::").partition("%")[0])
        address = getattr(address, "ipv4_mapped", None) or address
        is_trusted = any(address in ipaddress.ip_network(one, strict=False) for one in settings.sign_on_proxies)
        return storable(given[0]).strip()[:200] or None if is_trusted or not settings.sign_on_proxies else None

    def role(self, user: str, headers: CIMultiDictProxy[str]) -> Role | None:
        listed = headers.getall(self.settings.sign_on_groups_header, []) if self.settings.sign_on_groups_header else []
        groups = (f"group:{group.strip()}" for one in listed for group in storable(one).split(","))
        names = {name.casefold() for name in ("*", "" if user.lower().startswith("group:") else user, *groups)}
        roles: dict[Role, tuple[str, ...]] = {
            "reviewer": self.settings.sign_on_reviewers,
            "viewer": self.settings.sign_on_viewers,
        }
        return next((role for role, holders in roles.items() if names & {one.casefold() for one in holders}), None)


def sign_on(settings: Settings) -> SignOn | None:
    path = settings.sign_on_secret_file
    if len(secret := read_token("sign_on_secret_file", path) if path else "") < _SHORTEST and path:
        raise Problem(
            f"sign_on_secret_file: give {_SHORTEST} characters or more; make them with `openssl rand -hex 24`"
        )
    if secret and digest(secret) in read(settings):
        raise Problem("sign_on_secret_file: it holds an API token, which the sign-on proxy must not have; make another")
    return SignOn(settings, secret and digest(secret)) if settings.sign_on_header else None


def digest(token: str) -> str:
    """Tokens are looked up by this, so the time that a lookup takes tells nothing of them."""
    return hashlib.sha256(token.encode(errors="surrogateescape")).hexdigest()


def read(settings: Settings) -> dict[str, Caller]:
    """The tokens that the settings give, by their digests."""
    callers = {digest(token): ADMIN} if (token := settings.token()) else {}
    if settings.tokens_file is None:
        return callers
    for record, where in read_records("tokens_file", settings.tokens_file, ("name", "role", "token", "sha256")):
        if not all(isinstance(value, str) for value in record.values()) or "name" not in record:
            raise Problem(f"{where}: each token needs a name, a role and a token, in plain text")
        if (role := record.get("role", "").lower()) not in ROLES:
            raise Problem(f"{where}: the role must be one of {', '.join(ROLES)}")
        hashed = record.get("sha256", "").lower()
        if "token" in record and not hashed and len(record["token"]) >= _SHORTEST:
            hashed = digest(record["token"])
        elif "token" in record or not re.fullmatch("[0-9a-f]{64}", hashed):
            fix = "make one with `openssl rand -hex 24`"
            raise Problem(f"{where}: give a token of {_SHORTEST} characters or more, or else its sha256; {fix}")
        if hashed in callers:
            raise Problem(f"{where}: this token is in use already; give each holder their own")
        callers[hashed] = Caller(record["name"], role)
    if not callers:
        raise Problem(f"tokens_file: {settings.tokens_file} holds no token; add one")
    return callers
