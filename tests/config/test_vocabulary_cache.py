"""The names of drugs are packed once, and every later start finds them ready."""

import gzip
import subprocess

import pytest

from readback_proxy.config import vocabulary


@pytest.fixture
def packed(tmp_path, monkeypatch):
    """The names, with an empty cache folder, and no way to pack them but a record of the attempt."""
    names = vocabulary._packed()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: subprocess.CompletedProcess([], 0, b"packed again"))
    return names


def test_saved_names_are_not_packed_again(packed):
    vocabulary._save(packed)
    assert vocabulary._packed.__wrapped__() == packed


def test_a_damaged_cache_is_not_used(packed):
    vocabulary._save(packed)
    vocabulary._cache_file().write_bytes(gzip.compress(packed, 1)[:-100])
    assert vocabulary._packed.__wrapped__() == b"packed again"
