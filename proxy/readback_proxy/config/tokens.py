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

Role = Literal["viewer", "reviewer", "admin"]  # Each role has all the rights of those before it.

ROLES: tuple[Role, ...] = get_args(Role)
_MIN_LENGTH = 16


class Caller(NamedTuple):
    name: str  # It is empty if the token does not say who holds it.
    role: Role

    def may(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    @property
    def shown_as(self) -> str:
        return self.name or "the admin token"


ADMIN = Caller("", "admin")


class SignOn(NamedTuple):
    """Decides whether to believe a single sign-on proxy about who a user is, and which role the user gets."""

    settings: Settings
    secret_digest: str

    def user(self, peer: str | None, headers: CIMultiDictProxy[str]) -> str | None:
        """Return the user whom the proxy names, or None if the request may not have come from the proxy."""
        given = headers.getall(self.settings.sign_on_header, [])
        if len(given) != 1:  # If the header comes twice, the user may have added one of them.
            return None
        if self.secret_digest and digest(headers.get("X-Readback-Sign-On", "")) != self.secret_digest:
            return None
        address = ipaddress.ip_address((peer or "::").partition("%")[0])
        address = getattr(address, "ipv4_mapped", None) or address
        networks = [ipaddress.ip_network(one, strict=False) for one in self.settings.sign_on_proxies]
        if networks and not any(address in network for network in networks):
            return None
        return storable(given[0]).strip()[:200] or None

    def role(self, user: str, headers: CIMultiDictProxy[str]) -> Role | None:
        listed = headers.getall(self.settings.sign_on_groups_header, []) if self.settings.sign_on_groups_header else []
        groups = (f"group:{group.strip()}" for one in listed for group in storable(one).split(","))
        names = {name.casefold() for name in ("*", "" if user.lower().startswith("group:") else user, *groups)}
        if names & {name.casefold() for name in self.settings.sign_on_reviewers}:
            return "reviewer"
        return "viewer" if names & {name.casefold() for name in self.settings.sign_on_viewers} else None


def sign_on(settings: Settings) -> SignOn | None:
    path = settings.sign_on_secret_file
    secret = read_token("sign_on_secret_file", path) if path else ""
    if path and len(secret) < _MIN_LENGTH:
        raise Problem(f"sign_on_secret_file: give {_MIN_LENGTH} characters or more, as from `openssl rand -hex 24`")
    if secret and digest(secret) in read(settings):
        raise Problem("sign_on_secret_file: it holds an API token, which the sign-on proxy must not have; make another")
    return SignOn(settings, secret and digest(secret)) if settings.sign_on_header else None


def digest(token: str) -> str:
    """Tokens are looked up by their digests, so that the time a lookup takes reveals nothing about them."""
    return hashlib.sha256(token.encode(errors="surrogateescape")).hexdigest()


def read(settings: Settings) -> dict[str, Caller]:
    """Return the holder of each token in the settings, by the token's digest."""
    callers = {digest(token): ADMIN} if (token := settings.token()) else {}
    if settings.tokens_file is None:
        return callers
    for record, where in read_records("tokens_file", settings.tokens_file, ("name", "role", "token", "sha256")):
        if not all(isinstance(value, str) for value in record.values()) or "name" not in record:
            raise Problem(f"{where}: each token needs a name, a role and a token, in plain text")
        if (role := record.get("role", "").lower()) not in ROLES:
            raise Problem(f"{where}: the role must be one of {', '.join(ROLES)}")
        hashed = record.get("sha256", "").lower()
        if "token" in record and not hashed and len(record["token"]) >= _MIN_LENGTH:
            hashed = digest(record["token"])
        elif "token" in record or not re.fullmatch("[0-9a-f]{64}", hashed):
            fix = "make one with `openssl rand -hex 24`"
            raise Problem(f"{where}: give a token of {_MIN_LENGTH} characters or more, or else its sha256; {fix}")
        if hashed in callers:
            raise Problem(f"{where}: this token is in use already; give each holder their own")
        callers[hashed] = Caller(record["name"], role)
    if not callers:
        raise Problem(f"tokens_file: {settings.tokens_file} holds no token; add one")
    return callers
