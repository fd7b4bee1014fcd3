"""The admin token that Readback makes when the settings give none. Its file is in the data directory."""

import asyncio
import contextlib
import logging
import os
import re
import secrets
import tempfile
from collections.abc import Callable
from pathlib import Path

FILE = "admin.token"

_INTERVAL = 0.5
_TOKEN_PATTERN = re.compile("[0-9a-f]{48}")

log = logging.getLogger("readback")


def new() -> str:
    return secrets.token_hex(24)


def read(folder: Path) -> str:
    """Return the folder's token, or an empty string if it has none that this user can read."""
    with contextlib.suppress(OSError, ValueError):
        if _TOKEN_PATTERN.fullmatch(token := (folder / FILE).read_text().strip()):
            return token
    return ""


def read_or_make(folder: Path) -> str:
    """A new token is valid even if it cannot be saved, since a failing disk must not stop any order."""
    if _is_private(folder / FILE) and (token := read(folder)):
        return token
    token = new()
    try:
        save(folder, token)
    except OSError as error:
        words = "the admin token cannot be saved in data_dir, so commands cannot find it until it can"
        log.error(words, extra={"cause": error.strerror})
    return token


async def keep_saved(folder: Path, token: Callable[[], str], origin: Callable[[], str]) -> None:
    """Save the token as soon as the disk allows, and again when the ledger gets a new origin, as it does if its folder
    is removed. If only the token's file is deleted, it stays deleted, since that is how a person asks for a new one."""
    saved_under = ""
    while True:
        if token() and (now := origin()) != saved_under:
            with contextlib.suppress(OSError):
                if await asyncio.to_thread(read, folder) != token():
                    await asyncio.to_thread(save, folder, token())
                saved_under = now
        await asyncio.sleep(_INTERVAL)


def _is_private(path: Path) -> bool:
    """Return whether only this user can access the file. If not, another user may have read or chosen the token."""
    try:
        found = path.lstat()
    except OSError:
        return False
    return found.st_uid == os.geteuid() and not found.st_mode & 0o077


def save(folder: Path, token: str) -> None:
    descriptor, name = tempfile.mkstemp(prefix=f".{FILE}.", dir=folder)  # with mode 0600
    try:
        with os.fdopen(descriptor, "w") as file:
            file.write(f"{token}\n")
        Path(name).replace(folder / FILE)
    finally:
        Path(name).unlink(missing_ok=True)
