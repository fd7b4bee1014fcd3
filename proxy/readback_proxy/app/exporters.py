"""The exporters that the settings ask for."""

import base64
import binascii
import os
import re
import ssl
from pathlib import Path

from readback_exporters import auditevent, files, viewers
from readback_exporters.sinks import Sink
from readback_exporters.webhook import Webhook
from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_token
from readback_proxy.config.settings import Settings, why_unsafe_for_secrets
from readback_rules.fhir.addresses import Base

_WEB = re.compile(r"https?://[\w.\[\]:-]+(/|\?|$)", re.ASCII)
_MIN_KEY = 24  # bytes, as Standard Webhooks asks
_SECRETS = {
    "webhook_url": "webhook_secret_file",
    "audit_url": "audit_token_file",
    "phoenix_url": "phoenix_key_file",
    "langfuse_url": "langfuse_keys_file",
}


def check(settings: Settings) -> None:
    for url, secret in _SECRETS.items():
        if getattr(settings, secret) and not getattr(settings, url):
            raise Problem(f"{secret}: it has no effect alone; set {url} too")
    if settings.webhook_url:
        if not _WEB.match(settings.webhook_url) or not settings.webhook_secret_file:
            raise Problem("webhook_url: it must be an http(s) URL, with a webhook_secret_file beside it; set both")
        _webhook_key(settings.webhook_secret_file)
    if settings.audit_url:
        if why_unsafe_for_secrets(settings.audit_url):
            raise Problem("audit_url: AuditEvents name patients; give an https URL, as in https://audit.example.org/r4")
        if any(Base(settings.audit_url).url in urls for urls in settings.server_urls.values()):
            raise Problem("audit_url: it is the upstream, to which Readback never writes; give a separate server")
    _check_viewers(settings)
    paths = {
        key: path.resolve() for key in ("audit_file", "jsonl_file", "csv_file") if (path := getattr(settings, key))
    }
    for key, path in paths.items():
        if path.is_relative_to(settings.data_dir.resolve()):
            raise Problem(f"{key}: erasure does not reach it, so it must not be in data_dir; choose another folder")
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise Problem(
                f"{key}: cannot write {path}; give a file in a folder that exists, and that this user may write"
            )
        if list(paths.values()).count(path) > 1:
            raise Problem(f"{key}: another export goes to the same file; give each its own")


def _check_viewers(settings: Settings) -> None:
    for key in ("phoenix_url", "langfuse_url"):
        if not (url := getattr(settings, key)):
            continue
        if not _WEB.match(url) or re.search(r"[?#]|/(v1|api/public)(/|$)", url):
            raise Problem(f"{key}: it must be the server's own address; write it as in https://traces.example.org")
        if getattr(settings, _SECRETS[key]) and (flaw := why_unsafe_for_secrets(url)):
            raise Problem(f"{key}: {flaw}; give an https URL")
    _phoenix_key(settings)
    if settings.langfuse_url:
        _langfuse_keys(settings)


def sinks(settings: Settings) -> list[Sink]:
    found: list[Sink] = []
    audit, secret, token = (
        auditevent.AuditEvents(settings.server_urls),
        settings.webhook_secret_file,
        settings.audit_token_file,
    )
    if secret:
        found.append(Webhook(settings.webhook_url, _tls(settings), lambda: _webhook_key(secret), settings.console_link))
    if settings.phoenix_url:
        found.append(viewers.Phoenix(settings.phoenix_url, _tls(settings), lambda: _phoenix_key(settings)))
    if settings.langfuse_url:
        found.append(viewers.Langfuse(settings.langfuse_url, _tls(settings), lambda: _langfuse_keys(settings)))
    if settings.audit_url:
        found.append(
            auditevent.AuditServer(
                settings.audit_url,
                _tls(settings),
                audit,
                lambda: read_token("audit_token_file", token) if token else "",
            )
        )
    if settings.audit_file:
        found.append(files.FileSink("audit_file", settings.audit_file, audit.as_ndjson, auditevent.TYPES))
    if settings.jsonl_file:
        found.append(files.FileSink("jsonl_file", settings.jsonl_file, files.as_jsonl, files.TYPES))
    if settings.csv_file:
        found.append(files.CsvSink(settings.csv_file))
    return found


def _tls(settings: Settings) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if settings.upstream_ca:
        context.load_verify_locations(settings.upstream_ca)
    return context


def _phoenix_key(settings: Settings) -> str:
    return read_token("phoenix_key_file", settings.phoenix_key_file) if settings.phoenix_key_file else ""


def _langfuse_keys(settings: Settings) -> str:
    if not (path := settings.langfuse_keys_file):
        raise Problem("langfuse_url: it needs a project's keys; set langfuse_keys_file too")
    if not re.fullmatch(r"[^:\s]+:\S+", keys := read_token("langfuse_keys_file", path)):
        raise Problem(f"langfuse_keys_file: {path} must hold both keys on one line; write them as pk-lf-...:sk-lf-...")
    return keys


def _webhook_key(path: Path) -> bytes:
    try:
        key = base64.b64decode(read_token("webhook_secret_file", path).removeprefix("whsec_"), validate=True)
    except (binascii.Error, ValueError):
        key = b""
    if len(key) < _MIN_KEY:
        fix = "make one with `openssl rand -base64 32`"
        raise Problem(f"webhook_secret_file: {path} must hold {_MIN_KEY} bytes or more, in base64; {fix}")
    return key
