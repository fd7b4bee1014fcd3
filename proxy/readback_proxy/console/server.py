"""The console's routes. Every link is relative, so it works under any path and through a forwarded port."""

import asyncio
import contextlib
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
from readback_proxy.console.rendering import Page
from readback_proxy.console.sign_in import SignIn, User
from readback_proxy.ledger.queries import overviews
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.review.actions import ACTIONS, Actions
from readback_proxy.review.locator import Locator
from readback_proxy.review.view_log import ViewLog, shown_in
from readback_rules.events import UNSETTLED, ReasonDetail
from readback_rules.stats import scorecards

PERIODS = (1, 7, 30, 90, 365)  # days
_ID = r"{id:[0-9a-f]{8}[0-9a-f.]{0,56}}"
_CONSOLE_PATH = re.compile(r"(?:[a-z]+(?:/\w[\w.-]{0,63})?)?(?:\?[\w=&%+.-]*)?", re.ASCII)
_NOTICES = {  # for each action that a form may ask for, what the next page says
    "acknowledge": "Acknowledged. It has stopped paging. Resolve it once the record is fixed.",
    "resolve": "Resolved. Readback has not checked the EHR again. To have it do so, choose Recheck now.",
    "retract": "This is now marked as a false alarm.",
    "reopen": "This finding is open again.",
    "suppress": "Suppressed. This finding and others like it will not page until the suppression ends.",
    "lift": "The suppression has ended. Findings that it hid stay hidden until you reopen them: see the link below.",
    "recheck": "Readback checked the EHR again.",
}
_DEFAULT_REASONS = {"acknowledge": "Taken in hand", "lift": "Lifted"}

Loader = Callable[[Reader, str, lists.Query], Page | None]  # it is given the id in the URL, and the URL's query


class _Refusal(Exception):
    """Ends a request with a page that says why it was refused."""

    def __init__(self, status: int, title: str, advice: str) -> None:
        self.status, self.title, self.advice = status, title, advice


class LedgerParts(NamedTuple):
    """The parts that need an open ledger. In passthrough mode a proxy can start without one."""

    ledger: Ledger
    reader: Reader
    views: ViewLog
    locator: Locator | None
    caveat: Callable[[], str]  # returns a warning if the pages may be incomplete


class Console:
    def __init__(self, config: RuntimeConfig, actions: Actions, records: LedgerParts | None) -> None:
        self._config, self._actions, self._records = config, actions, records
        self.sign_in = SignIn(config)
        self._notices: dict[str, str] = {}  # by user, what their next page says of their last action
        self._one_at_a_time = asyncio.Semaphore(1)  # building pages must not starve the agent's requests of CPU

    def routes(self) -> list[web.RouteDef]:
        def page(path: str, template: str, load: Loader) -> web.RouteDef:
            return web.get(path, functools.partial(self._page, template, load))

        def side_by_side(reader: Reader, subject: str, _: lists.Query) -> Page | None:
            return reruns.side_by_side(reader, subject, lambda: vocabulary(config.synonyms))

        config = self._config
        return [
            page("/", "inbox", lambda reader, _, query: lists.inbox(reader, query)),
            page(
                f"/findings/{_ID}", "case", lambda reader, id, _: cases.of_finding(reader, id, config.settings.ehr_urls)
            ),
            page(f"/writes/{_ID}", "case", lambda reader, id, _: cases.of_write(reader, id, config.settings.ehr_urls)),
            page("/writes", "writes", lambda reader, _, query: lists.writes(reader, query)),
            page(f"/orders/{_ID}", "case", lambda reader, id, _: cases.of_order(reader, id, config.settings.ehr_urls)),
            page("/orders", "orders", lambda reader, _, query: lists.orders(reader, query)),
            page(f"/patients/{_ID}", "patient", lists.patient),
            page("/runs", "runs", lambda reader, _, query: lists.runs(reader, query)),
            page(f"/runs/{_ID}", "run", lambda reader, id, _: lists.run(reader, id)),
            page("/reruns", "reruns", lambda reader, *_: reruns.index(reader)),
            page(f"/reruns/{_ID}", "side_by_side", side_by_side),
            page("/scorecards", "agents", lambda reader, _, query: _scorecards(reader, query)),
            page("/servers", "servers", lambda reader, *_: lists.servers(reader)),
            page("/suppressions", "suppressions", lambda reader, *_: lists.suppressions(reader, config.from_file)),
            web.get("/assets/{name}", _asset),
            web.get("/sign-in", self._sign_in_with_link, allow_head=False),
            web.post("/sign-in", self._sign_in_with_token),
            web.post("/sign-out", self._sign_out),
            web.post("/find", self._search),
            web.post(f"/act/{_ID}", self._act),
        ]

    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Run `handler` if the request is allowed, and turn any refusal or error into a page."""
        try:
            return await self._authorize(request, handler)
        except _Refusal as refusal:
            status, title, advice = refusal.status, refusal.title, refusal.advice
        except (web.HTTPNotFound, web.HTTPMethodNotAllowed, Unknown):
            status, title = 404, "There is no such page"
            advice = "It may have been deleted because of its age, or be on another agent's console."
        except (ValueError, web.HTTPClientError) as problem:
            status, title, advice = 400, "That cannot be done", _sentence(problem)
        except Problem as problem:
            status, title, advice = 503, "Readback has a problem", _sentence(problem)
        page: Page = {"title": title, "words": advice}
        if self._records and (user := self.sign_in.user(request)) and user.role and status < 500:
            with contextlib.suppress(Problem):
                async with self._one_at_a_time:
                    page["paging"] = await asyncio.to_thread(overviews.paging, self._records.reader)
        return await self._render(request, "message", page, status)

    async def _authorize(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        user = self.sign_in.user(request)
        if request.method == "POST" and not sign_in.is_same_origin(request):
            raise _Refusal(403, "This form came from another site", "Nothing was changed.")
        if request.path.startswith("/assets/") or request.path == "/sign-in":
            return await handler(request)
        if user is None:
            back = request.path_qs[1:] if request.method == "GET" else await _field(request, "back")
            return await self._ask_to_sign_in(request, back)
        if user.role is None:
            raise _Refusal(403, "You do not have access", "Ask the platform team to add you as a viewer or a reviewer.")
        if request.method == "POST" and not self.sign_in.is_csrf_token(user, await _field(request, "seal")):
            raise _Refusal(403, "This form is out of date", "Nothing was changed. Go back, reload, and try again.")
        return await handler(request)

    async def _page(self, template: str, load: Loader, request: web.Request) -> web.Response:
        def read() -> Page | None:
            page = load(records.reader, subject, request.query)
            return page and page | {"paging": overviews.paging(records.reader)}

        records, user = self._require_records(), self._require_user(request)
        subject = request.match_info.get("id", template)
        await records.ledger.durable()
        async with self._one_at_a_time:
            page = await asyncio.to_thread(read)
        if not page:
            raise Unknown
        await self._record_view(request, request.path.split("/")[1] or "inbox", subject, page.get("shown", ()))
        if records.locator and page.get("unlocated"):
            records.locator.enqueue(page["unlocated"])
            page["is_locating"] = True
        # A background refresh must not use up a notice that the user has not seen.
        notice = "" if "X-Readback-Refresh" in request.headers else self._notices.pop(user.name, "")
        return await self._render(request, template, page | {"notice": notice})

    async def _act(self, request: web.Request) -> web.Response:
        user, subject, verb = self._require_user(request), request.match_info["id"], await _field(request, "do")
        if not user.may_act:
            raise _Refusal(403, "You have view-only access", "Nothing was changed. Ask a reviewer to do this.")
        if verb not in _NOTICES:
            raise ValueError("there is no such action")
        body = {} if verb == "recheck" else await _action_body(request, verb, user)
        # These buttons are drawn only for a finding that is not closed, so the user has not seen that it was closed.
        if verb in ("resolve", "retract", "acknowledge") and await self._is_closed(subject):
            advice = "Nothing was changed. Go back and reload the page to see who closed it, and why."
            raise _Refusal(409, "This finding is already closed", advice)
        result = await ACTIONS[verb].perform(self._actions, subject, body, user.caller)
        if verb == "recheck":
            await self._record_view(request, "recheck", subject, list(dict.fromkeys(shown_in(result))))
        self._notices[user.name] = _recheck_notice(result) if verb == "recheck" else _notice(verb, result["changed"])
        return await _redirect_back(request)

    async def _record_view(self, request: web.Request, page: str, subject: str, shown: Sequence[str]) -> None:
        user = self._require_user(request)
        who = ReasonDetail(reason="", by=user.name, token=user.token)
        await self._require_records().views.record(who, request.path, page, subject, shown)

    async def _is_closed(self, finding: str) -> bool:
        await self._require_records().ledger.durable()
        states = await asyncio.to_thread(self._require_records().reader.states, [finding])
        return any(state not in UNSETTLED for state, _ in states.values())

    async def _search(self, request: web.Request) -> web.Response:
        term = (await _field(request, "what")).strip()
        if term and (found := await asyncio.to_thread(lists.search, self._require_records().reader, term)):
            return _redirect(found)
        advice = "Enter a patient's FHIR id, a run's name, or Readback's id of an order, a write or a finding."
        raise _Refusal(404, "Nothing was found", f"{advice} You cannot search by patient name or record number.")

    async def _sign_in_with_token(self, request: web.Request) -> web.Response:
        response = await _redirect_back(request)
        if self.sign_in.with_token(request, await _field(request, "token"), response):
            return response
        return await self._ask_to_sign_in(request, await _field(request, "back"), is_refused=True)

    async def _sign_in_with_link(self, request: web.Request) -> web.Response:
        response = _redirect("./")
        if self.sign_in.with_link(request, response) or self.sign_in.user(request):
            return response
        return await self._ask_to_sign_in(request, "", is_stale="code" in request.query)

    async def _ask_to_sign_in(
        self, request: web.Request, back: str, is_refused: bool = False, is_stale: bool = False
    ) -> web.Response:
        page = {"back": back, "is_refused": is_refused, "is_stale": is_stale}
        return await self._render(request, "sign_in", page, 401)

    async def _sign_out(self, request: web.Request) -> web.Response:
        response = _redirect("./")
        self.sign_in.end(self._require_user(request), response)
        return response

    async def _render(self, request: web.Request, template: str, page: Page, status: int = 200) -> web.Response:
        user = self.sign_in.user(request)
        common = {
            "root": _root(request),
            "here": request.path_qs[1:] if request.method == "GET" else "",
            "section": request.path.split("/")[1],
            "user": user,
            "csrf_token": user and self.sign_in.csrf_token(user),
            "paging": None,
            "notice": "",
            "is_locating": False,
            "mode": "" if self._config.is_hub else self._config.mode,
            "caveat": self._records.caveat() if self._records else "",
            "is_failing": self._records is not None and not self._records.ledger.healthy,
            "query": lambda **changes: "?" + urlencode({k: v for k, v in {**request.query, **changes}.items() if v}),
        }
        async with self._one_at_a_time:
            return rendering.response(await asyncio.to_thread(rendering.html, template, common | page), status)

    def _require_user(self, request: web.Request) -> User:
        if (user := self.sign_in.user(request)) is None:
            raise Problem("your session has just ended; sign in again")
        return user

    def _require_records(self) -> LedgerParts:
        if self._records is None:
            raise Problem("this proxy started without its ledger, so it has nothing to show; fix that, and restart it")
        return self._records


def _scorecards(reader: Reader, query: lists.Query) -> Page:
    if (days := query.get("days", "30")) not in map(str, PERIODS):
        raise ValueError(f"days must be one of {', '.join(map(str, PERIODS))}")
    last = scorecards.day_of(datetime.now(UTC).date())
    first = last - int(days) + 1
    report = overviews.report(reader, first, last)
    return {"report": report, "days": int(days), "periods": PERIODS}


async def _action_body(request: web.Request, verb: str, user: User) -> dict[str, Any]:
    """Turn a form into the body that the API takes for the same action."""
    reason = (await _field(request, "reason")).strip() or _DEFAULT_REASONS.get(verb)
    if not reason:
        raise ValueError("a reason is needed. Go back, and write what was done or why nothing needs doing")
    body: dict[str, Any] = {"by": user.name, "reason": reason}
    if verb == "suppress":
        body["hours"] = float(await _field(request, "hours") or 0)
    elif verb != "lift":
        body["reached_patient"] = await _field(request, "reached_patient") or None
    return body


def _notice(verb: str, changed: int) -> str:
    if not changed and verb != "suppress":
        return "Nothing changed, because someone had already done that."
    return f"{_NOTICES[verb]} This was done for {changed:,} findings." if changed > 1 else _NOTICES[verb]


def _recheck_notice(result: dict[str, Any]) -> str:
    sentences = [_NOTICES["recheck"]]
    for write in result["items"][:3]:
        if write["obstacle"]:
            sentences.append(f"It could not tell: {write['obstacle']}.")
        elif write["holds_now"]:
            sentences.append(f"The record now holds {write['holds_now']}.")
    for order in result["orders"][:3]:
        outcome = rendering.OUTCOMES[order["outcome"]].title.lower()
        obstacle = order["obstacle"] and f"It could not tell what became of the order: {order['obstacle']}."
        sentences.append(obstacle or f"The order is {outcome}.")
    if result["finding"]:
        state = result["finding"]["state"]
        sentences.append(f"The finding is {'a false alarm' if state == 'retracted' else state}.")
    return " ".join(sentences)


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


async def _redirect_back(request: web.Request) -> web.Response:
    """Redirect to the page that the form came from. Only a console page is accepted, never another site."""
    back = await _field(request, "back")
    return _redirect(_root(request) + (back if _CONSOLE_PATH.fullmatch(back) else ""))


def _redirect(to: str) -> web.Response:
    return web.Response(status=303, headers=rendering.HEADERS | {"Location": to})


def _root(request: web.Request) -> str:
    """Return the relative URL of the inbox."""
    return "../" * (request.rel_url.raw_path.count("/") - 1) or "./"


def _sentence(problem: Exception) -> str:
    words = str(problem)
    return f"{words[:1].upper()}{words[1:].rstrip('.')}."
