"""Extracts the claims from a text: by the model at `claims_url`, by the agent's own model, or by the claim reader."""

import asyncio
import logging
import re
from collections.abc import Callable, Sequence

import aiohttp
from multidict import CIMultiDict
from yarl import URL

from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_token
from readback_proxy.config.settings import Settings
from readback_proxy.credentials.own import NoCredential
from readback_proxy.net.model_access import ModelAccess
from readback_proxy.net.tls import tap_tls
from readback_rules.claims import extraction, language, reading
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.conversation.notes import Text
from readback_rules.conversation.providers.dialect import Prompt
from readback_rules.conversation.providers.listener import Listener
from readback_rules.conversation.providers.registry import CHAT
from readback_rules.conversation.unread import Unread
from readback_rules.events import Claim
from readback_rules.fhir.bodies import Resource, Unreadable, dump

TIMEOUT = 120.0
_MAX_AT_ONCE = 4
_FELL_BACK = "the model did not read it, and the claim reader knows only English"
_OF_THE_AGENTS_BODY = re.compile(r"(?i)content-.*|accept(-encoding)?|host|transfer-encoding|expect")

log = logging.getLogger("readback.runs")


class ClaimExtractor:
    def __init__(self, settings: Settings, on_fallback: Callable[[], None]) -> None:
        self._settings, self._on_fallback = settings, on_fallback
        self._tls = tap_tls(settings)
        self._slots = asyncio.Semaphore(_MAX_AT_ONCE)
        self.is_stopping = False
        self._authorization()  # so that a bad key file fails at start-up

    def asks_a_model(self, agents_model: ModelAccess | None) -> bool:
        return bool(self._settings.claims_url or agents_model)

    async def claims(
        self,
        text: Text,
        vocabulary: Vocabulary,
        orders: Sequence[Resource] = (),
        agents_model: ModelAccess | None = None,
    ) -> tuple[list[Claim], list[Unread]]:
        """A model matches each claim to one of `orders`, which are what the run sent, whatever became of them."""
        by_model, asks = None, self.asks_a_model(agents_model)
        if asks and not self.is_stopping:
            by_model = await self._by_model(text.words, extraction.described(orders), agents_model)
        found = await asyncio.to_thread(reading.read, text.words, vocabulary, text.is_note)
        if by_model is not None:
            found = await asyncio.to_thread(extraction.beside, by_model, found, vocabulary)
        else:
            is_english = any(claim.force == "own" for claim in found.claims) or language.has_english(text.words)
            if asks and not (is_english or language.is_foreign(text.words)):
                found.unread.append(_FELL_BACK)  # the reader itself reports a text that is plainly foreign
        return [claim for claim in found.claims if text.counts(claim)], list(map(text.unread, found.unread))

    async def _by_model(self, words: str, orders: list[str], access: ModelAccess | None) -> reading.Reading | None:
        try:
            access = access or self._at_claims_url()
            said = await self._ask(access, Prompt(*extraction.prompt(words, orders)))
            return extraction.claims(said, words, orders)
        except (aiohttp.ClientError, TimeoutError, Unreadable, Problem, NoCredential) as error:
            cause = {"error": type(error).__name__, "status": getattr(error, "status", None)}
            log.warning("the model gave no usable list of claims, so the claim reader read the text", extra=cause)
            self._on_fallback()
            return None

    async def _ask(self, access: ModelAccess, prompt: Prompt) -> str:
        if (asked := access.dialect.prompt(access.asked, prompt)) is None:
            raise Unreadable("cannot be written in this model's own form")
        body = dump(asked)
        kept = (item for item in access.headers.items() if not _OF_THE_AGENTS_BODY.fullmatch(item[0]))
        headers = CIMultiDict([*kept, ("Content-Type", "application/json")])
        url = URL(access.url, encoded=not self._settings.claims_url)  # an ARN stays encoded as the agent sent it
        if access.sign:
            await access.sign("POST", url.raw_path_qs, headers, body)
        async with (
            self._slots,
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(TIMEOUT), raise_for_status=True) as http,
            http.post(url, data=body, headers=headers, ssl=self._tls, allow_redirects=False) as response,
        ):
            listener = Listener(access.dialect, response.content_type)
            answer = listener.feed(await response.read()) or listener.end()
        if not (answer and answer.is_whole):
            raise Unreadable("is no whole answer")
        return answer.message.text

    def _at_claims_url(self) -> ModelAccess:
        url = self._settings.claims_url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        return ModelAccess(CHAT, {"model": self._settings.claims_model}, url, CIMultiDict(self._authorization()))

    def _authorization(self) -> dict[str, str]:
        path = self._settings.claims_key_file
        return {"Authorization": f"Bearer {read_token('claims_key_file', path)}"} if path else {}
