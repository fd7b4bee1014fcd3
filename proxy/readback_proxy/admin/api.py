"""The admin API's read-only routes, which return what the ledger holds as JSON."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, get_args

from aiohttp import web

from readback_proxy.ledger.hub import sidecars
from readback_proxy.ledger.maintenance.verify import format_head
from readback_proxy.ledger.queries import order_views, profiles, run_views, views, write_views
from readback_proxy.ledger.queries.filters import FINDINGS, ORDERS, RUNS, WRITES, Listing
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules.events import UNSETTLED, State
from readback_rules.fhir.bodies import dump

PAGE_SIZE = 100
MAX_PAGE_SIZE = 1000

_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


class Reply(web.Response):
    content: Any  # the body before encoding, from which the view log learns which ids were shown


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
            web.get("/api/v1/writes", partial(self._page, WRITES)),
            web.get("/api/v1/writes/{id}", self._write),
            web.get("/api/v1/orders", partial(self._page, ORDERS)),
            web.get("/api/v1/orders/{id}", self._order),
            web.get("/api/v1/findings", partial(self._page, FINDINGS)),
            web.get("/api/v1/findings/{id}", self._finding),
            web.get("/api/v1/runs", partial(self._page, RUNS)),
            web.get("/api/v1/runs/{id}", self._run),
            web.get("/api/v1/causes", self._causes),
            web.get("/api/v1/configurations", self._configurations),
            web.get("/api/v1/profiles", self._profiles),
            web.get("/api/v1/sidecars", self._sidecars),
            web.get("/api/v1/ledger/head", self._head),
        ]

    async def _run(self, request: web.Request) -> web.Response:
        run = await self._read(run_views.run_in_full, request.match_info["id"])
        return reply(run) if run else error(404, "there is no such run")

    async def _write(self, request: web.Request) -> web.Response:
        write = await self._read(write_views.write_in_full, request.match_info["id"])
        return reply(write) if write else error(404, "there is no such write")

    async def _order(self, request: web.Request) -> web.Response:
        order = await self._read(order_views.order_in_full, request.match_info["id"])
        return reply(order) if order else error(404, "there is no such order")

    async def _finding(self, request: web.Request) -> web.Response:
        found = await self._read(views.findings, [request.match_info["id"]])
        return reply(found[0]) if found else error(404, "there is no such finding")

    async def _causes(self, request: web.Request) -> web.Response:
        states = request.query.getall("state", UNSETTLED)
        if request.query.keys() - {"state"} or not set(states) <= set(get_args(State)):
            return error(400, f"the one filter is state, which must be one of {', '.join(get_args(State))}")
        return reply({"items": await self._read(views.causes, states), "next": None})

    async def _configurations(self, request: web.Request) -> web.Response:
        return reply({"items": await self._read(views.configurations, MAX_PAGE_SIZE), "next": None})

    async def _profiles(self, request: web.Request) -> web.Response:
        return reply({"items": await self._read(profiles.items), "next": None})

    async def _sidecars(self, request: web.Request) -> web.Response:
        return reply({"items": await self._read(sidecars.listed, PAGE_SIZE), "next": None})

    async def _head(self, request: web.Request) -> web.Response:
        return reply({"head": format_head(*await self._read(Reader.head))})

    async def _page(self, listing: Listing, request: web.Request) -> web.Response:
        query = {name: value for name, value in request.query.items() if value}
        try:
            after = _pop_number(query, "after", 0, 0, 2**62)
            limit = _pop_number(query, "limit", PAGE_SIZE, 1, MAX_PAGE_SIZE)
            where = listing.filter(query)
        except ValueError as problem:
            return error(400, str(problem))
        found: Sequence[tuple[int, str]] = await self._read(listing.find, where, after, limit + 1)
        items = await self._read(listing.view, [item for _, item in found[:limit]])
        next_page = None
        if len(found) > limit:
            next_page = str(request.rel_url.update_query(after=found[limit - 1][0]))
        return reply({"items": items, "next": next_page})

    async def _read(self, function: Callable[..., Any], *arguments: Any) -> Any:
        await self._ledger.durable()  # so that a caller sees the write that it has just made
        return await asyncio.to_thread(function, self._reader, *arguments)


def _pop_number(query: dict[str, str], name: str, default: int, minimum: int, maximum: int) -> int:
    value = query.pop(name, str(default))
    if not (value.isascii() and value.isdigit() and len(value) < 20 and minimum <= int(value) <= maximum):
        raise ValueError(f"{name} must be a whole number from {minimum} to {maximum}")
    return int(value)
