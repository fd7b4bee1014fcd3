"""The folder in which mitmproxy makes and keeps its certificate authority."""

import os
import ssl
from datetime import UTC, datetime
from pathlib import Path

from readback_proxy.base.errors import Problem
from readback_proxy.config.settings import Settings

CERTIFICATE = "mitmproxy-ca-cert.pem"
_WITH_KEY = "mitmproxy-ca.pem"
_FILES = (_WITH_KEY, CERTIFICATE, "mitmproxy-dhparam.pem")


def folder_of(settings: Settings) -> Path:
    return (settings.intercept_dir or settings.data_dir / "ca").absolute()


def prepare(folder: Path) -> None:
    """Create the folder and check it. mitmproxy's output is discarded, so its own errors would never be seen."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not all((folder / name).exists() for name in _FILES) and not os.access(folder, os.W_OK | os.X_OK):
            raise Problem(f"intercept_dir: cannot write to {folder}; give a folder of this user's own")
        for name in ("config.yaml", "config.yml"):
            if (folder / name).exists():  # its options could save traffic to disk, or send it elsewhere
                raise Problem(f"intercept_dir: mitmproxy would obey {folder / name}; give a folder without one")
        if (folder / _WITH_KEY).exists():
            _check(folder)
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else (error.strerror or "").lower()
        raise Problem(f"intercept_dir: cannot use {folder} ({cause}); give a folder of this user's own") from error


def _check(folder: Path) -> None:
    from cryptography import x509

    path, fix = folder / _WITH_KEY, "delete it, and have the agent trust the new CA that is made"
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(path, password="")
        certificate = x509.load_pem_x509_certificate(path.read_bytes())
    except (ssl.SSLError, ValueError) as error:
        raise Problem(f"intercept_dir: {path} is not a certificate with its unencrypted key; {fix}") from error
    if certificate.not_valid_after_utc < datetime.now(UTC):
        raise Problem(f"intercept_dir: the CA in {path} has expired; {fix}")
    if not (folder / CERTIFICATE).exists():  # the user brought this CA
        from cryptography.hazmat.primitives.serialization import Encoding

        (folder / CERTIFICATE).write_bytes(certificate.public_bytes(Encoding.PEM))
