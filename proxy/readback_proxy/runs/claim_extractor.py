"""Extracts the claims from a text: by the model at `claims_url` if there is one, or else by the claim reader."""

import asyncio
import logging
from collections.abc import Callable

import aiohttp

from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_token
from readback_proxy.config.settings import Settings
from readback_proxy.net.tls import tap_tls
from readback_rules.claims import extraction, language, reading
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.conversation.notes import Text
from readback_rules.conversation.unread import Unread
from readback_rules.events import Claim
from readback_rules.fhir.bodies import Unreadable, dump

TIMEOUT = 120.0
_MAX_AT_ONCE = 4
_FELL_BACK = "the model at claims_url did not read it, and the claim reader knows only English"

log = logging.getLogger("readback.runs")


class ClaimExtractor:
    def __init__(self, settings: Settings, on_fallback: Callable[[], None]) -> None:
        self._settings, self._on_fallback = settings, on_fallback
        self._tls = tap_tls(settings)
        self._slots = asyncio.Semaphore(_MAX_AT_ONCE)
        self.is_stopping = False
        self._authorization()  # so that a bad key file fails at start-up

    async def claims(self, text: Text, vocabulary: Vocabulary) -> tuple[list[Claim], list[Unread]]:
        found = await self._by_model(text.words) if self._settings.claims_url and not self.is_stopping else None
        if found is None:
            found = await asyncio.to_thread(reading.read, text.words, vocabulary, text.is_note)
            is_english = any(claim.force == "own" for claim in found.claims) or language.has_english(text.words)
            if self._settings.claims_url and not (is_english or language.is_foreign(text.words)):
                found.unread.append(_FELL_BACK)  # the reader itself reports a text that is plainly foreign
        return [claim for claim in found.claims if text.counts(claim)], list(map(text.unread, found.unread))

    async def _by_model(self, words: str) -> reading.Reading | None:
        url = self._settings.claims_url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        body = dump(extraction.request(self._settings.claims_model, words))
        try:
            headers = {"Content-Type": "application/json"} | self._authorization()
            async with (
                self._slots,
                aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(TIMEOUT), raise_for_status=True) as http,
                http.post(url, data=body, headers=headers, ssl=self._tls, allow_redirects=False) as answer,
            ):
                return extraction.claims(await answer.read(), words)
        except (aiohttp.ClientError, TimeoutError, Unreadable, Problem) as error:
            cause = {"error": type(error).__name__, "status": getattr(error, "status", None)}
            log.warning("the model extracted no claims, so the claim reader did", extra=cause)
            self._on_fallback()
            return None

    def _authorization(self) -> dict[str, str]:
        path = self._settings.claims_key_file
        return {"Authorization": f"Bearer {read_token('claims_key_file', path)}"} if path else {}
