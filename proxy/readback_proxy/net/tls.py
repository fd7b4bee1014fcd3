"""Chooses the certificates that Readback trusts and presents. `True` stands for the system's roots."""

import ssl
from pathlib import Path

from readback_proxy.base.errors import Problem
from readback_proxy.config.settings import Settings


def tls_context(settings: Settings) -> ssl.SSLContext | bool:
    if not settings.upstream.lower().startswith("https:"):
        return True
    context = _trusting("upstream_ca", settings.upstream_ca)
    if settings.upstream_cert:
        try:
            context.load_cert_chain(settings.upstream_cert, settings.upstream_key, password="")
        except OSError as error:
            wanted = "a PEM certificate, with its unencrypted key in the same file or in upstream_key"
            raise _unusable("upstream_cert", settings.upstream_cert, error, wanted) from error
    return context


def tap_tls(settings: Settings) -> ssl.SSLContext | bool:
    """Trust `tap_ca` as well as the system's roots, since the model may be public and the MCP server private."""
    if settings.tap_ca is None:
        return True
    context = _trusting("tap_ca", settings.tap_ca)
    context.load_default_certs()
    return context


def shadow_tls(settings: Settings) -> ssl.SSLContext | bool:
    return _trusting("shadow_ca", settings.shadow_ca) if settings.shadow_ca else True


def _trusting(key: str, path: Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=path)
    except OSError as error:
        raise _unusable(key, path, error, "a file of PEM certificates") from error


def _unusable(key: str, path: Path | None, error: OSError, wanted: str) -> Problem:
    cause = "it is not what is needed" if isinstance(error, ssl.SSLError) else (error.strerror or "").lower()
    return Problem(f"{key}: cannot use {path} ({cause}); give {wanted}")
