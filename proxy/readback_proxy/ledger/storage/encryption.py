"""Encrypts blobs with AES-256-GCM.

A blob's salt is encrypted with it, since a readable salt would let anyone test a guess against the envelope's digest.
The key that hashes the names of runs and patients is encrypted too, so a wrong key shows before anything is written.
"""

import base64
import hashlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_text
from readback_proxy.ledger.storage import schema
from readback_proxy.ledger.storage.database import Connection
from readback_proxy.ledger.storage.dialect import dialect_of

SALT = 16
_NONCE = 12
_ADVICE = "make one with `openssl rand -base64 32`"


class DamagedBlob(Exception):
    """A blob cannot be decrypted with the right key, so it was changed."""


class Keys:
    """The first key encrypts, and all of them decrypt. With no key, blobs are stored unencrypted."""

    def __init__(self, secrets: Sequence[bytes] = ()) -> None:
        self.current: str | None = None
        self._ciphers: dict[str, Any] = {}
        self._digest_key = hashlib.sha256(b"readback digest key" + secrets[0]).digest() if secrets else b""
        if secrets:
            from cryptography.hazmat.primitives.ciphers.aead import AESGCM

            self._ciphers = {hashlib.sha256(b"readback key id" + s).hexdigest()[:12]: AESGCM(s) for s in secrets}
            self.current = next(iter(self._ciphers))

    @classmethod
    def read(cls, path: Path | None, key: str = "encryption_key_file") -> "Keys":
        if path is None:
            return cls()
        secrets = []
        for number, line in enumerate(read_text(key, path).splitlines(), 1):
            if re.fullmatch(r"[0-9a-fA-F]{64}", line := line.partition("#")[0].strip()):
                secrets.append(bytes.fromhex(line))
            elif re.fullmatch(r"[\w+/-]{43}=?", line, re.ASCII):
                secrets.append(base64.urlsafe_b64decode(line.rstrip("=") + "="))
            elif line:
                raise Problem(f"{key}: {path}, line {number} is not 32 bytes in base64 or hex; {_ADVICE}")
        if not secrets:
            raise Problem(f"{key}: {path} holds no key; {_ADVICE}")
        return cls(secrets)

    def __contains__(self, key_id: str) -> bool:
        return key_id in self._ciphers

    def digest(self, content: bytes) -> str:
        return hashlib.blake2b(content, key=self._digest_key, digest_size=16).hexdigest()

    def switch_to(self, other: "Keys") -> None:
        self._ciphers = self._ciphers | other._ciphers
        self.current = other.current

    def encrypt(self, salt: bytes, content: bytes, key_id: str | None = None) -> tuple[bytes, str | None, bytes]:
        """Return the columns `salt`, `key_id` and `content`. For an encrypted blob, `salt` holds the nonce."""
        if (key_id := key_id or self.current) is None:
            return salt, None, content
        nonce = os.urandom(_NONCE)
        return nonce, key_id, self._ciphers[key_id].encrypt(nonce, salt + content, None)

    def decrypt(self, salt: bytes, key_id: str | None, content: bytes) -> tuple[bytes, bytes]:
        if key_id is None:
            return salt, content
        from cryptography.exceptions import InvalidTag

        if key_id not in self._ciphers:
            raise Problem(
                "encryption_key_file: a part of the ledger is under another key; if they have changed, try again"
            )
        try:
            plain = self._ciphers[key_id].decrypt(salt, content, None)
        except (InvalidTag, ValueError) as error:
            raise DamagedBlob from error
        return plain[:SALT], plain[SALT:]

    def unlock(self, db: Connection) -> bytes:
        """Return the ledger's index key. Raise `Problem` unless these keys can decrypt all of the ledger."""
        if missing := [key_id for key_id in schema.meta(db, "key_ids").split() if key_id not in self._ciphers]:
            if not self._ciphers:
                raise Problem("encryption_key_file: not set, and the ledger is encrypted; give the file with its key")
            fix = "add it as a further line; an old key can go only after `readback ledger rekey`"
            raise Problem(f"encryption_key_file: it lacks the key that the ledger needs (id {missing[0]}); {fix}")
        nonce, key_id, content = schema.meta(db, "index_key").split(":")
        try:
            return b"".join(self.decrypt(bytes.fromhex(nonce), key_id or None, bytes.fromhex(content)))
        except DamagedBlob as error:
            raise Problem("data_dir: the ledger's own key is damaged; restore it from a backup") from error

    def use_ledgers_key(self, db: Connection) -> None:
        """Encrypt with the key that the ledger already uses, so that a command with the wrong file changes nothing."""
        self.current = next(iter(schema.meta(db, "key_ids").split()), None)

    def adopt(self, db: Connection, alone: bool = False) -> None:
        """Record in the ledger that blobs may now be under the current key or, with `alone`, that all of them are."""
        index_key, known = self.unlock(db), [] if alone else schema.meta(db, "key_ids").split()
        if self.current is not None and known[:1] != [self.current]:
            nonce, key_id, content = self.encrypt(index_key[:SALT], index_key[SALT:])
            values = {
                "index_key": f"{nonce.hex()}:{key_id}:{content.hex()}",
                "key_ids": " ".join(dict.fromkeys([self.current, *known])),
            }
            if not alone and not known and db.execute("SELECT 1 FROM blobs LIMIT 1").fetchone():
                values["was_plain"] = "yes"
            with db:
                db.execute(dialect_of(db).begin_write)
                db.executemany("UPDATE meta SET value = ?2 WHERE name = ?1", list(values.items()))
