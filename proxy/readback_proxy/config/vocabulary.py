"""Loads the names of drugs, from the data of the package drug-named-entity-recognition.

That data takes 60 MiB as Python objects, and seconds to load. So a child process packs the part that Readback needs
into a hash table of plain bytes, of under 3 MiB, and the user's cache folder keeps it for every later start.
"""

import bz2
import contextlib
import functools
import gzip
import importlib.util
import logging
import os
import pickle
import subprocess
import sys
import threading
import zlib
from pathlib import Path
from typing import NoReturn

from readback_proxy.config.synonyms import Synonyms
from readback_rules.claims.vocabulary import UNSURE, Vocabulary, key

_PACKAGE, _DATA = "drug_named_entity_recognition", "drug_ner_dictionary.pkl.bz2"
_BUCKETS = 8192
_IN_USE = frozenset({"medline_plus_id", "nhs_url", "wikipedia_url"})  # A drug with such a page is in clinical use.

_packing = threading.Lock()
log = logging.getLogger("readback.runs")


@functools.lru_cache(2)
def vocabulary(synonyms: Synonyms = ()) -> Vocabulary:
    """It blocks: briefly after `prepare`, and otherwise for seconds."""
    with _packing:
        return Vocabulary(functools.partial(_look_up, _packed().split(b"\0")), synonyms)


def prepare() -> None:
    """Pack the names now unless they are cached, so that the first note does not wait for that. It blocks."""
    with _packing:
        if not os.access(_cache_file(), os.R_OK):
            _packed()


def _cache_file() -> Path:
    """Its name changes with the data, and with the code that spells its keys."""
    code = b"".join(Path(str(sys.modules[name].__file__)).read_bytes() for name in (__name__, key.__module__))
    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111 (it may not raise)
    return folder / "readback" / f"drug-names-{_data_file().stat().st_size}-{zlib.crc32(code):08x}.gz"


def _data_file() -> Path:
    spec = importlib.util.find_spec(_PACKAGE)
    return Path(str(spec and spec.origin)).with_name(_DATA)


@functools.cache
def _packed() -> bytes:
    with contextlib.suppress(OSError, EOFError, zlib.error):  # gzip's checksum shows a file that is damaged
        return gzip.decompress(_cache_file().read_bytes())
    try:
        command = [sys.executable, "-P", "-m", __name__]
        return subprocess.run(command, capture_output=True, check=True, timeout=120).stdout
    except (OSError, subprocess.SubprocessError):
        log.exception("the names of drugs could not be loaded, so more claims will be in doubt")
        return b""


def _save(packed: bytes) -> None:
    """With no folder that can be written, each start packs the names again."""
    with contextlib.suppress(OSError):
        (path := _cache_file()).parent.mkdir(parents=True, exist_ok=True)
        (partial := path.with_suffix(f".{os.getpid()}")).write_bytes(gzip.compress(packed, 1))
        partial.replace(path)


def _look_up(buckets: list[bytes], name: str) -> str | None:
    wanted = name.encode()
    _, found, rest = buckets[zlib.crc32(wanted) % len(buckets)].partition(b"\n%b\t" % wanted)
    return rest.partition(b"\n")[0].decode() if found else None


class _DataOnlyUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError("the vocabulary holds code")


def _pack() -> bytes:
    """Read the package's data file directly, since importing it would also unpickle a file from the user's home."""
    with bz2.open(_data_file()) as data:
        tables = _DataOnlyUnpickler(data).load()
    in_use = {drug for drug, about in tables["drug_canonical_to_data"].items() if not _IN_USE.isdisjoint(about)}
    names = {}
    for name, drugs in tables["drug_variant_to_canonical"].items():
        is_sure = any(drug in in_use or drug == name or "/" in drug for drug in drugs)
        if len(name) < 40 and name[0].isalpha() and drugs:
            names[key(name).encode()] = f"{'' if is_sure else UNSURE}{key(' '.join(drugs[:4]))}".encode()
    buckets = [b""] * _BUCKETS
    for name, ingredients in names.items():
        if name.count(b" ") < 3:
            buckets[zlib.crc32(name) % _BUCKETS] += b"\n%b\t%b" % (name, ingredients)
    return b"\0".join(buckets)


if __name__ == "__main__":
    _save(table := _pack())
    sys.stdout.buffer.write(table)
