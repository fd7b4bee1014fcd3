"""Performs an action for a command: through the API of the proxy that has the ledger open, or else directly."""

import asyncio
import contextlib
import http.client
import json
from typing import Any
from urllib.parse import quote, urlsplit

from readback_proxy.base.errors import Problem, Unknown
from readback_proxy.config import own_token, tokens
from readback_proxy.config.settings import Settings
from readback_proxy.ledger.maintenance.operations import Maintenance
from readback_proxy.ledger.storage import schema
from readback_proxy.ledger.storage.encryption import Keys
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.store import Store, lock_holder
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.review.actions import ACTIONS, Action, Actions
from readback_rules.fhir import bodies

_TIMEOUT = 3600  # an erasure reads the whole ledger


def submit(settings: Settings, name: str, subject: str = "", **content: Any) -> dict[str, Any]:
    action = ACTIONS[name]
    if url := lock_holder(settings.data_dir):
        return _post(url, action.routes[0].format(id=quote(subject, safe="")), content, settings)
    keys = Keys.read(settings.encryption_key_file)
    if settings.database:
        Reader(settings.home, keys).close()  # fails if there is no ledger, where `Store` would create one
    else:
        schema.require(settings.data_dir)
    store = Store(None if settings.database else settings.data_dir, keys, home=settings.home)
    try:
        return asyncio.run(_perform_directly(settings, store, action, subject, content))
    except (ValueError, Unknown) as error:
        raise Problem(_with_flags(str(error))) from error


async def _perform_directly(
    settings: Settings, store: Store, action: Action, subject: str, content: Any
) -> dict[str, Any]:
    ledger = Ledger(store, _TIMEOUT)
    try:
        with Reader(store.home, store.keys) as reader:
            actions = Actions(settings, (reader, Maintenance(ledger, reader)))
            return await action.perform(actions, subject, content, tokens.ADMIN)
    finally:
        await ledger.close(settings.ledger_timeout)


def sign_in_link(settings: Settings) -> str:
    if not (url := lock_holder(settings.data_dir)):
        raise Problem(f"no proxy or hub is running on {settings.data_dir}; start one, or give its --data-dir")
    return str(_post(url, "sign-in", {}, settings)["url"])


def _post(url: str, route: str, content: dict[str, Any], settings: Settings) -> dict[str, Any]:
    token = settings.token() or own_token.read(settings.data_dir)
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}".encode()}
    try:
        with contextlib.closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=_TIMEOUT)) as connection:
            connection.request("POST", f"/api/v1/{route}", json.dumps(content), headers)  # type: ignore[arg-type]
            answer = connection.getresponse()
            replied: dict[str, Any] = bodies.load(answer.read())
    except (OSError, bodies.Unreadable, http.client.HTTPException) as error:
        raise Problem(f"the proxy that holds the ledger does not answer at {url}; run this where it runs") from error
    if answer.status == 401:
        fix = "give yours with --admin-token-file, or if it was given none, run this as the user who runs it"
        raise Problem(f"admin_token: the running proxy wants a token that it knows; {fix}")
    if answer.status >= 300:
        raise Problem(_with_flags(str(replied.get("error"))))
    return replied


def _with_flags(message: str) -> str:
    """Replace the API's field names in a message with the command's flags."""
    return message.replace("in `by`", "with --by").replace("in `reason`", "with --reason")
