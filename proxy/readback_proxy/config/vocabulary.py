"""Loads the names of drugs, from the data of the package drug-named-entity-recognition.

That data takes 60 MiB as Python objects. So a child process loads it, and packs the part that Readback needs into a
hash table of plain bytes, which takes under 3 MiB.
"""

import bz2
import functools
import importlib.util
import logging
import pickle
import subprocess
import sys
import zlib
from pathlib import Path
from typing import NoReturn

from readback_proxy.config.synonyms import Synonyms
from readback_rules.claims.vocabulary import UNSURE, Vocabulary, key

_PACKAGE, _DATA = "drug_named_entity_recognition", "drug_ner_dictionary.pkl.bz2"
_BUCKETS = 8192
_IN_USE = frozenset({"medline_plus_id", "nhs_url", "wikipedia_url"})  # A drug with such a page is in clinical use.

log = logging.getLogger("readback.runs")


@functools.lru_cache(2)
def vocabulary(synonyms: Synonyms = ()) -> Vocabulary:
    """The first call blocks for a second or two, so keep it off the event loop."""
    return Vocabulary(functools.partial(_look_up, _packed().split(b"\0")), synonyms)


@functools.cache
def _packed() -> bytes:
    command = [sys.executable, "-P", "-m", __name__]
    try:
        return subprocess.run(command, capture_output=True, check=True, timeout=120).stdout
    except (OSError, subprocess.SubprocessError):
        log.exception("the names of drugs could not be loaded, so more claims will be in doubt")
        return b""


def _look_up(buckets: list[bytes], name: str) -> str | None:
    wanted = name.encode()
    _, found, rest = buckets[zlib.crc32(wanted) % len(buckets)].partition(b"\n%b\t" % wanted)
    return rest.partition(b"\n")[0].decode() if found else None


class _DataOnlyUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError("the vocabulary holds code")


def _pack() -> bytes:
    """Read the package's data file directly, since importing it would also unpickle a file from the user's home."""
    spec = importlib.util.find_spec(_PACKAGE)
    with bz2.open(Path(str(spec and spec.origin)).with_name(_DATA)) as data:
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
    sys.stdout.buffer.write(_pack())
