"""The console's routes. Every link is relative, so it works under any path and through a forwarded port."""

import asyncio
import functools
import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import urlencode

from aiohttp import web
from aiohttp.typedefs import Handler

from readback_proxy.base.errors import Problem, Unknown
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.config.vocabulary import vocabulary
from readback_proxy.console import cases, lists, rendering, reruns, sign_in
from readback_proxy.console.cases import Page
from readback_proxy.console.sign_in import SignIn, User
from readback_proxy.ledger.queries import overviews
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.review.actions import ACTIONS, Actions
from readback_proxy.review.locator import Locator
from readback_proxy.review.view_log import Views, shown_in
from readback_rules.events import UNSETTLED, ReasonDetail
from readback_rules.stats import scorecards

PERIODS = (1, 7, 30, 90, 365)  # days
_ID = r"{id:[0-9a-f]{8}[0-9a-f.]{0,56}}"
_BACK = re.compile(r"(?:[a-z]+(?:/\w[\w.-]{0,63})?)?(?:\?[\w=&%+.-]*)?", re.ASCII)
_DONE = {
    "acknowledge": "It is in hand, and no longer pages.",
    "resolve": "It is resolved, on your word. To have Readback read the record, choose Recheck now.",
    "retract": "It is marked as a false alarm.",
    "reopen": "It is open again.",
    "suppress": "It is suppressed, and so is its like.",
    "lift": "The suppression is lifted. What it hid stays hidden until you reopen it. The link below lists that.",
    "recheck": "Readback looked again.",
}

Load = Callable[[Reader, web.Request], Page | None]


class Records(NamedTuple):
    """What the console needs of an open ledger. In passthrough mode a proxy can start without one."""

    ledger: Ledger
    reader: Reader
    views: Views
    locator: Locator | None
    caveat: Callable[[], str]  # why the pages may lack something, if they may


class Console:
    def __init__(self, config: RuntimeConfig, actions: Actions, records: Records | None) -> None:
        self._config, self._actions, self._records = config, actions, records
        self.sign_in = SignIn(config)
        self._notices: dict[str, str] = {}  # for each user's next page
        self._turn = asyncio.Semaphore(1)  # pages share the interpreter with the agent's requests

    def routes(self) -> list[web.RouteDef]:
        config = self._config
        pages: dict[str, tuple[str, Load]] = {
            "/": ("inbox", lambda reader, request: lists.inbox(reader, request.query)),
            f"/findings/{_ID}": (
                "case",
                lambda reader, request: cases.of_finding(reader, _id(request), config.settings.ehr_url),
            ),
            f"/writes/{_ID}": (
                "case",
                lambda reader, request: cases.of_write(reader, _id(request), config.settings.ehr_url),
            ),
            "/writes": ("writes", lambda reader, request: lists.writes(reader, request.query)),
            f"/patients/{_ID}": ("patient", lambda reader, request: lists.patient(reader, _id(request), request.query)),
            "/runs": ("runs", lambda reader, request: lists.runs(reader, request.query)),
            f"/runs/{_ID}": ("run", lambda reader, request: lists.run(reader, _id(request))),
            "/reruns": ("reruns", lambda reader, request: reruns.index(reader)),
            f"/reruns/{_ID}": (
                "side_by_side",
                lambda reader, request: reruns.side_by_side(reader, _id(request), lambda: vocabulary(config.synonyms)),
            ),
            "/scorecards": ("agents", _scorecards),
            "/suppressions": ("suppressions", lambda reader, request: lists.suppressions(reader, config.from_file)),
        }
        return [
            *(web.get(path, functools.partial(self._page, *page)) for path, page in pages.items()),
            web.get("/assets/{name}", _asset),
            web.get("/sign-in", self._follow_link, allow_head=False),
            web.post("/sign-in", self._begin),
            web.post("/sign-out", self._end),
            web.post("/find", self._find),
            web.post(f"/act/{_ID}", self._act),
        ]

    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        user = self.sign_in.user(request)
        try:
            if request.method == "POST" and not sign_in.is_from_here(request):
                return await self._message(request, 403, "This form came from another site", "Nothing was done.")
            if request.path.startswith("/assets/") or request.path == "/sign-in":
                return await handler(request)
            if user is None:
                back = request.path_qs[1:] if request.method == "GET" else await _field(request, "back")
                return await self._ask_to_sign_in(request, back)
            if user.role is None:
                return await self._message(
                    request, 403, "You have no role here", "Ask the platform team to add you as a viewer or a reviewer."
                )
            if request.method == "POST" and not self.sign_in.is_sealed(user, await _field(request, "seal")):
                return await self._message(
                    request,
                    403,
                    "This form is out of date",
                    "Nothing was done. Go back, reload the page, and send it again.",
                )
            return await handler(request)
        except (web.HTTPNotFound, web.HTTPMethodNotAllowed, Unknown):
            why = "It may be past retention, or in another sidecar's ledger."
            return await self._message(request, 404, "There is no such page", why)
        except (ValueError, web.HTTPClientError) as problem:
            return await self._message(request, 400, "That cannot be done", _sentence(problem))
        except Problem as problem:
            return await self._message(request, 503, "Readback is in trouble", _sentence(problem))

    async def _page(self, template: str, load: Load, request: web.Request) -> web.Response:
        records, user = self._require_records(), self._user(request)
        await records.ledger.durable()
        async with self._turn:
            page = await asyncio.to_thread(
                lambda: (
                    (found := load(records.reader, request)) and found | {"paging": overviews.paging(records.reader)}
                )
            )
        if not page:
            raise Unknown
        subject = request.match_info.get("id", template)
        await self._record(request, request.path.split("/")[1] or "inbox", subject, page.get("shown", ()))
        if records.locator and page.get("unlocated"):
            records.locator.want(page["unlocated"])
            page["is_locating"] = True
        notice = "" if "X-Readback-Refresh" in request.headers else self._notices.pop(user.name, "")
        return await self._render(request, template, page | {"notice": notice})

    async def _act(self, request: web.Request) -> web.Response:
        user, verb = self._user(request), await _field(request, "do")
        if not user.may_act:
            return await self._message(
                request, 403, "You may view, and not act", "This needs the role of a reviewer. Nothing was done."
            )
        if verb not in _DONE:
            raise ValueError("there is no such action")
        reason = (await _field(request, "reason")).strip() or {"acknowledge": "Taken in hand", "lift": "Lifted"}.get(
            verb
        )
        if not reason and verb != "recheck":
            raise ValueError("go back, and say what was done or why nothing need be")
        given: dict[str, Any] = {} if verb == "recheck" else {"by": user.name, "reason": reason}
        if verb == "suppress":
            given["hours"] = float(await _field(request, "hours") or 0)
        elif verb not in ("recheck", "lift"):
            given["reached_patient"] = await _field(request, "reached_patient") or None
        if verb in ("resolve", "retract", "acknowledge") and await self._is_settled(_id(request)):
            why = "Nothing was done. Go back, reload the page, and read what was said before you open it again."
            return await self._message(request, 409, "This was closed meanwhile", why)
        result = await ACTIONS[verb].perform(self._actions, _id(request), given, user.caller)
        if verb == "recheck":
            await self._record(request, "recheck", _id(request), list(dict.fromkeys(shown_in(result))))
        self._notices[user.name] = _outcome(verb, result)
        return await _back(request)

    async def _record(self, request: web.Request, page: str, subject: str, shown: Sequence[str]) -> None:
        if self._records:
            user = self._user(request)
            who = ReasonDetail(reason="", by=user.name, token=user.token)
            await self._records.views.record(who, request.path, page, subject, shown)

    async def _is_settled(self, finding: str) -> bool:
        """The form was drawn while it was not, so its sender has not seen what a colleague said."""
        await self._require_records().ledger.durable()
        states = await asyncio.to_thread(self._require_records().reader.states, [finding])
        return any(state not in UNSETTLED for state, _ in states.values())

    async def _find(self, request: web.Request) -> web.Response:
        given = (await _field(request, "what")).strip()
        if given and (found := await asyncio.to_thread(lists.look_up, self._require_records().reader, given)):
            return _redirect(found)
        why = "Give a patient's FHIR id, a run's name, or Readback's id of a write or a finding."
        why += " Names and record numbers are not searched."
        return await self._message(request, 404, "Nothing was found", why)

    async def _begin(self, request: web.Request) -> web.Response:
        if self.sign_in.with_token(request, await _field(request, "token"), response := await _back(request)):
            return response
        return await self._ask_to_sign_in(request, await _field(request, "back"), is_refused=True)

    async def _follow_link(self, request: web.Request) -> web.Response:
        if self.sign_in.with_link(request, response := _redirect("./")) or self.sign_in.user(request):
            return response
        return await self._ask_to_sign_in(request, "", is_stale="code" in request.query)

    async def _ask_to_sign_in(
        self, request: web.Request, back: str, is_refused: bool = False, is_stale: bool = False
    ) -> web.Response:
        page = {"back": back, "is_refused": is_refused, "is_stale": is_stale}
        return await self._render(request, "sign_in", page, 401)

    async def _end(self, request: web.Request) -> web.Response:
        self.sign_in.end(self._user(request), response := _redirect("./"))
        return response

    async def _message(self, request: web.Request, status: int, title: str, words: str) -> web.Response:
        return await self._render(request, "message", {"title": title, "words": words}, status)

    async def _render(self, request: web.Request, template: str, page: Page, status: int = 200) -> web.Response:
        user, live = self.sign_in.user(request), self._config
        around = {
            "root": _root(request),
            "here": request.path_qs[1:] if request.method == "GET" else "",
            "section": request.path.split("/")[1],
            "user": user,
            "seal": user and self.sign_in.seal(user),
            "paging": 0,
            "notice": "",
            "is_locating": False,
            "mode": live.mode if not live.is_hub else "",
            "caveat": self._records.caveat() if self._records else "",
            "is_failing": self._records is not None and not self._records.ledger.healthy,
            "agent": live.settings.agent,
            "query": lambda **changes: "?" + urlencode({k: v for k, v in {**request.query, **changes}.items() if v}),
        }
        async with self._turn:
            return rendering.response(await asyncio.to_thread(rendering.html, template, around | page), status)

    def _user(self, request: web.Request) -> User:
        if (user := self.sign_in.user(request)) is None:
            raise Problem("your session has just ended; sign in again")
        return user

    def _require_records(self) -> Records:
        if self._records is None:
            raise Problem(
                "this proxy started without its ledger, so there is nothing to show; put that right, and restart"
            )
        return self._records


def _scorecards(reader: Reader, request: web.Request) -> Page:
    if (days := request.query.get("days", "30")) not in map(str, PERIODS):
        raise ValueError(f"days must be one of {', '.join(map(str, PERIODS))}")
    last = scorecards.day_of(datetime.now(UTC).date())
    period = last - int(days) + 1, last
    return {
        "report": scorecards.report(*overviews.tallies(reader, *period), *period),
        "days": int(days),
        "periods": PERIODS,
    }


def _outcome(verb: str, result: dict[str, Any]) -> str:
    if verb == "recheck":
        said = [
            f"It could not tell: {one['obstacle']}." if one["obstacle"] else f"The record now holds {one['holds_now']}."
            for one in result["items"][:3]
            if one["obstacle"] or one["holds_now"]
        ]
        state = f"The finding is {rendering.STATES[result['finding']['state']].lower()}." if result["finding"] else ""
        return " ".join([_DONE[verb], *said, state]).strip()
    if not result["changed"] and verb != "suppress":
        return "Nothing changed: someone had done that already."
    return _DONE[verb] + f" This went for {result['changed']:,} findings." * bool(result["changed"] > 1)


async def _asset(request: web.Request) -> web.Response:
    if (name := request.match_info["name"]) not in rendering.ASSETS:
        raise Unknown
    headers = rendering.HEADERS | {"Cache-Control": "max-age=86400"}
    return web.Response(
        content_type=rendering.ASSETS[name], body=rendering.asset(name), charset="utf-8", headers=headers
    )


async def _field(request: web.Request, name: str) -> str:
    given = (await request.post()).get(name, "")
    return given if isinstance(given, str) else ""


async def _back(request: web.Request) -> web.Response:
    """Only to a page of the console."""
    back = await _field(request, "back")
    return _redirect(_root(request) + (back if _BACK.fullmatch(back) else ""))


def _redirect(to: str) -> web.Response:
    return web.Response(status=303, headers=rendering.HEADERS | {"Location": to})


def _root(request: web.Request) -> str:
    return "../" * (request.rel_url.raw_path.count("/") - 1) or "./"


def _id(request: web.Request) -> str:
    return request.match_info["id"]


def _sentence(problem: Exception) -> str:
    words = str(problem)
    return f"{words[:1].upper()}{words[1:].rstrip('.')}."
