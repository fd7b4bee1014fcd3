"""What the ledger holds, over HTTP."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, get_args

from aiohttp import web

from readback_proxy.ledger.hub import sidecars
from readback_proxy.ledger.maintenance.verify import head_in_words
from readback_proxy.ledger.queries import run_views, views
from readback_proxy.ledger.queries.filters import FINDINGS, RUNS, WRITES, Listing
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules.events import UNSETTLED, State
from readback_rules.fhir.bodies import dump

PAGE = 100
MAX_PAGE_BYTES = 1000

_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


class Reply(web.Response):
    content: Any  # from which the admin port learns what it has shown


def reply(content: Any, status: int = 200) -> web.Response:
    response = Reply(status=status, body=dump(content), content_type="application/json", headers=_HEADERS)
    response.content = content
    return response


def error(status: int, message: str) -> web.Response:
    return reply({"error": message.encode(errors="replace").decode()}, status)


class Api:
    def __init__(self, ledger: Ledger, reader: Reader) -> None:
        self._ledger, self._reader = ledger, reader

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/v1/writes", self._writes),
            web.get("/api/v1/writes/{id}", self._write),
            web.get("/api/v1/findings", self._findings),
            web.get("/api/v1/findings/{id}", self._finding),
            web.get("/api/v1/runs", self._runs),
            web.get("/api/v1/runs/{id}", self._run),
            web.get("/api/v1/causes", self._causes),
            web.get("/api/v1/configurations", self._configurations),
            web.get("/api/v1/sidecars", self._sidecars),
            web.get("/api/v1/ledger/head", self._head),
        ]

    async def _writes(self, request: web.Request) -> web.Response:
        return await self._page(request, WRITES)

    async def _findings(self, request: web.Request) -> web.Response:
        return await self._page(request, FINDINGS)

    async def _runs(self, request: web.Request) -> web.Response:
        return await self._page(request, RUNS)

    async def _run(self, request: web.Request) -> web.Response:
        story = await self._read(run_views.story, request.match_info["id"])
        return reply(story) if story else error(404, "there is no such run")

    async def _write(self, request: web.Request) -> web.Response:
        story = await self._read(views.story, request.match_info["id"])
        return reply(story) if story else error(404, "there is no such write")

    async def _finding(self, request: web.Request) -> web.Response:
        found = await self._read(views.findings, [request.match_info["id"]])
        return reply(found[0]) if found else error(404, "there is no such finding")

    async def _causes(self, request: web.Request) -> web.Response:
        states = request.query.getall("state", UNSETTLED)
        if request.query.keys() - {"state"} or not set(states) <= set(get_args(State)):
            return error(400, f"the one filter is state, which must be one of {', '.join(get_args(State))}")
        return reply({"items": await self._read(views.causes, states), "next": None})

    async def _configurations(self, request: web.Request) -> web.Response:
        return reply({"items": await self._read(views.configurations, MAX_PAGE_BYTES), "next": None})

    async def _sidecars(self, request: web.Request) -> web.Response:
        return reply({"items": await self._read(sidecars.listed, PAGE), "next": None})

    async def _head(self, request: web.Request) -> web.Response:
        return reply({"head": head_in_words(*await self._read(Reader.head))})

    async def _page(self, request: web.Request, listing: Listing) -> web.Response:
        query = {name: value for name, value in request.query.items() if value}
        try:
            after, limit = _number(query, "after", 0, 0, 2**62), _number(query, "limit", PAGE, 1, MAX_PAGE_BYTES)
            where = listing.filter(query)
        except ValueError as problem:
            return error(400, str(problem))
        found: Sequence[tuple[int, str]] = await self._read(listing.find, where, after, limit + 1)
        items = await self._read(listing.view, [item for _, item in found[:limit]])
        following = None
        if len(found) > limit:
            following = str(request.rel_url.update_query(after=found[limit - 1][0]))
        return reply({"items": items, "next": following})

    async def _read(self, function: Callable[..., Any], *arguments: Any) -> Any:
        await self._ledger.durable()  # so that a caller sees the write that it has just made
        return await asyncio.to_thread(function, self._reader, *arguments)


def _number(query: dict[str, str], name: str, default: int, least: int, most: int) -> int:
    value = query.pop(name, str(default))
    if not (value.isascii() and value.isdigit() and len(value) < 20 and least <= int(value) <= most):
        raise ValueError(f"{name} must be a whole number from {least} to {most}")
    return int(value)
