"""Who may call the API, and to do what."""

import hashlib
import re
from typing import Literal, NamedTuple, get_args

from readback_proxy.errors import Problem
from readback_proxy.files import read_records
from readback_proxy.settings import Settings

Role = Literal["viewer", "reviewer", "admin"]  # each may do all that the ones before it may

ROLES: tuple[Role, ...] = get_args(Role)
_SHORTEST = 16


class Caller(NamedTuple):
    name: str  # empty where the token says nothing of who holds it
    role: Role

    def may(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


ADMIN = Caller("", "admin")


def digest(token: str) -> str:
    """Tokens are looked up by this, so the time that a lookup takes tells nothing of them."""
    return hashlib.sha256(token.encode(errors="surrogateescape")).hexdigest()


def read(settings: Settings) -> dict[str, Caller]:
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
        raise Problem(f"tokens_file: {settings.tokens_file} holds no token, which would open the API; add one")
    return callers
