"""How a command submits an event while a proxy holds the ledger's lock."""

import contextlib
import http.client
import json
from typing import Any
from urllib.parse import urlsplit

from readback_proxy.errors import Problem
from readback_proxy.ledger.store import InUse

_PATIENCE = 60


def post(holder: InUse, route: str, content: dict[str, Any], token: str) -> dict[str, Any]:
    if not holder.admin_url:  # it is another command, or a proxy that is still starting
        raise holder
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}".encode()}
    try:
        netloc = urlsplit(holder.admin_url).netloc
        with contextlib.closing(http.client.HTTPConnection(netloc, timeout=_PATIENCE)) as connection:
            connection.request("POST", route, json.dumps(content), headers)  # type: ignore[arg-type]
            answer = connection.getresponse()
            replied: dict[str, Any] = json.load(answer)
    except (OSError, ValueError, http.client.HTTPException) as error:
        fix = "run this where the proxy runs"
        raise Problem(f"the proxy that holds the ledger does not answer at {holder.admin_url}; {fix}") from error
    if answer.status == 401:
        raise Problem("admin_token: the running proxy wants its admin token; give --admin-token-file")
    if answer.status >= 300:
        raise Problem(str(replied.get("error")))
    return replied
