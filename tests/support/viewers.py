"""Stands in for Phoenix and Langfuse, which keep the last of what has one identity, for faults and many cases."""

import contextlib

from aiohttp import web

from support.product import until
from support.servers import serving

TRACE = "ab" * 16
CHAT, TOOL, ANSWER = "c1" * 8, "d2" * 8, "e3" * 8


def traced(span=TOOL, trace=TRACE, **more):
    return {"traceparent": f"00-{trace}-{span}-01"} | more


class Viewers:
    def __init__(self):
        self.kept, self.history, self.scores, self.bytes = {"phoenix": {}, "langfuse": {}}, [], [], b""
        self.missing, self.refusals, self.status_for = set(), 0, lambda span: None

    async def handle(self, request):
        self.bytes += await request.read()
        self.authorization, body = request.headers.get("Authorization"), await request.json()
        if request.path_qs == "/v1/span_annotations?sync=true":
            name = "phoenix"
            got = {
                (one["identifier"], one["span_id"]): (one["span_id"], one["result"]["label"]) for one in body["data"]
            }
        else:
            assert request.path == "/api/public/scores"
            name, got = (
                "langfuse",
                {(body["id"], body["name"], body["timestamp"]): (body["observationId"], body["value"])},
            )
            self.scores.append(body)
        spans = {span for span, _ in got.values()}
        lacking = spans & self.missing if name == "phoenix" else ()
        if status := 404 if lacking else next(filter(None, map(self.status_for, spans)), None):
            self.refusals += 1
            return web.Response(status=status, text=f"Spans with IDs {', '.join(lacking)} do not exist.")
        self.kept[name] |= got
        self.history += [label for _, label in got.values()]
        return web.json_response({})

    async def show(self, *expected, only=("phoenix", "langfuse")):
        """Wait until each viewer holds just these pairs of a span and a label."""
        try:
            await until(lambda: all(sorted(self.kept[name].values()) == sorted(expected) for name in only))
        except TimeoutError:
            raise AssertionError(self.kept) from None


@contextlib.asynccontextmanager
async def viewer_server(folder):
    (folder / "keys").write_text("pk-lf-1:sk-lf-2\n")
    async with serving((made := Viewers()).handle) as origin:
        made.settings = {"phoenix_url": origin, "langfuse_url": origin, "langfuse_keys_file": folder / "keys"}
        yield made
