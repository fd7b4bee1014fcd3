"""Backs a ledger up, also while a proxy runs, and restores one from a backup. Everything here blocks."""

import contextlib
import os
import shutil
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from readback_proxy.base.errors import Problem
from readback_proxy.ledger.maintenance.verify import VerifyReport, verify
from readback_proxy.ledger.storage import schema
from readback_proxy.ledger.storage.encryption import Keys
from readback_proxy.ledger.storage.store import Store
from readback_rules.events import Restored


def back_up(folder: Path, keys: Keys, target: Path) -> VerifyReport:
    """Copy a snapshot of the ledger to a new file, and verify the copy. Blobs stay encrypted."""
    with contextlib.closing(schema.open_for_reading(folder)) as db:
        keys.unlock(db)
        if target.exists():
            raise Problem(f"{target} exists already; give the name of a new file")
        with _atomic_file(target) as partial:
            db.execute("VACUUM INTO ?", (str(partial.absolute()),))
    return verify(target, keys)


def restore(source: Path, keys: Keys, folder: Path) -> VerifyReport:
    if left := sorted(path.name for path in folder.glob(f"{schema.FILE}*")):
        raise Problem(f"data_dir: {folder} holds a ledger already ({left[0]}); restore into an empty folder")
    if not source.is_file():
        raise Problem(f"there is no file {source}; give one that `readback ledger backup` made")
    if not (report := verify(source, keys)).intact:
        return report
    # The new origin is taken before the ledger appears under its name, so no crash leaves it with the old one.
    staging = folder / "restoring"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(mode=0o700)
        if (report := back_up(source, keys, staging / schema.FILE)).intact:
            with contextlib.closing(Store(staging, keys)) as store:
                store.take_new_origin()
                store.append(Restored(subject=store.chain.origin, heads=report.heads))
            os.link(staging / schema.FILE, folder / schema.FILE)  # unlike a rename, a link never replaces a file
    except OSError as error:
        raise Problem(f"data_dir: cannot write in {folder} ({error.strerror}); choose another folder") from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return report


@contextlib.contextmanager
def _atomic_file(target: Path) -> Iterator[Path]:
    """Yield a private temporary file, and rename it to `target` once it is complete and on disk."""
    partial = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with open(partial, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            yield partial
            os.fsync(file.fileno())
        partial.rename(target)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise Problem(f"cannot write {target} ({cause}); check its folder and the disk") from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
