"""What passes through Redis, and under which keys. Each command touches one key, so it also works on a Cluster.

Sidecars add parcels to one stream. For each sidecar, hubs keep a receipt, which says how far its chain is stored. In
enforce mode, sidecars also share their attempts at each order. Redis holds no record that cannot be sent again.
"""

import contextlib
import os
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from readback_exporters.prometheus import SetAside
from readback_proxy.config.settings import Settings
from readback_proxy.fleet import redis_client
from readback_proxy.ledger.hub.sidecars import Heartbeat
from readback_proxy.ledger.storage.chain import Blob
from readback_proxy.ledger.storage.encryption import SALT, DamagedBlob, Keys
from readback_rules.events import Asked, Head, Question
from readback_rules.findings.suppressions import Suppression
from readback_rules.verdicts.retries import Attempt

GROUP = "hubs"
HEARTBEAT = 0.5  # seconds
TIMEOUT = 5.0  # for a command

T = TypeVar("T")


class Parcel(Struct):
    origin: Annotated[str, Meta(pattern="^[0-9a-f]{16}$")]
    heartbeat: Heartbeat
    events: list[tuple[str, list[Blob]]] = []  # envelopes as they are stored


class HubRequest(Struct, kw_only=True, omit_defaults=True):
    """A hub's question to a sidecar: an `asked` event, as a receipt carries it."""

    id: str
    question: Question
    about: str = ""
    subjects: tuple[str, ...] = ()
    run: str = ""
    patients: tuple[str, ...] = ()
    resources: tuple[str, ...] = ()
    body: bytes = b""

    @classmethod
    def of(cls, asked: Asked) -> "HubRequest":
        facts = {name: getattr(asked, name) for name in ("question", "about", "subjects", "run")}
        patients, resources = (asked.detail.patients, asked.detail.resources) if asked.detail else ((), ())
        return cls(id=asked.subject, patients=patients, resources=resources, body=asked.body or b"", **facts)


class Receipt(Struct):
    origin: str
    head: Head
    at: int  # when the latest parcel that it answers was added
    asks: list[msgspec.Raw] = []  # decoded one by one, since a newer hub may ask what this release does not know
    suppressions: list[msgspec.Raw] = []  # those made in the console


class UnreadableMessage(Exception):
    def __init__(self, reason: SetAside) -> None:
        super().__init__(reason)
        self.reason: SetAside = reason


class Channel:
    def __init__(self, settings: Settings) -> None:
        self._keys, self._fleet = Keys.read(settings.fleet_key_file, "fleet_key_file"), settings.fleet
        self.redis: Any = redis_client.connect(settings)  # Any, since redis-py's replies are untyped
        self.stream, self.set_aside = f"{self._fleet}:events", f"{self._fleet}:set-aside"
        self.ledger_key = f"{self._fleet}:ledger"  # the name of the ledger whose hubs read the stream

    def receipt_key(self, origin: str) -> str:
        return f"{self._fleet}:receipt:{origin}"

    def attempts_key(self, key: str) -> str:
        return f"{self._fleet}:attempts:{self.digest(key)}"

    def digest(self, name: str) -> str:
        """Return a digest under the fleet's key, so that a reader of Redis cannot confirm a guess at an order."""
        return self._keys.digest(name.encode(errors="replace"))

    def pack(self, content: Parcel | Receipt | Attempt, key_id: str | None = None) -> bytes:
        return msgspec.msgpack.encode(self._keys.encrypt(os.urandom(SALT), msgspec.msgpack.encode(content), key_id))

    def unpack(self, packed: bytes, kind: type[T]) -> tuple[T, str | None]:
        """Return the content and its key's id. If the fleet has a key, unencrypted content is refused."""
        try:
            nonce, key_id, content = msgspec.msgpack.decode(packed, type=tuple[bytes, str | None, bytes])
            is_trusted = key_id in self._keys if key_id else not self._keys.current
            if not is_trusted:
                raise UnreadableMessage("key")
            return msgspec.msgpack.decode(self._keys.decrypt(nonce, key_id, content)[1], type=kind), key_id
        except (ValueError, DamagedBlob, RecursionError) as error:
            raise UnreadableMessage("unreadable") from error

    async def close(self) -> None:
        await redis_client.close(self.redis)


def raw(content: HubRequest | Suppression) -> msgspec.Raw:
    return msgspec.Raw(msgspec.msgpack.encode(content))


def decode_known(items: list[msgspec.Raw], kind: type[T]) -> list[T]:
    """Decode the items that this release understands, and skip the rest."""
    found = []
    for item in items:
        with contextlib.suppress(ValueError):
            found.append(msgspec.msgpack.decode(item, type=kind))
    return found


def time_of(entry_id: bytes) -> int:
    """Return when a stream entry was added, in milliseconds by Redis's clock."""
    return int(entry_id.partition(b"-")[0])
