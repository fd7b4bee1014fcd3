"""The settings that change while the proxy runs. A request keeps those that held when it arrived."""

import asyncio
import hashlib
import logging
import time
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple, Self

import msgspec
from msgspec.structs import replace

from readback_proxy.base.dates import read_date
from readback_proxy.base.errors import Conflict, Problem
from readback_proxy.config import own_token, tokens
from readback_proxy.config import packs as pack_files
from readback_proxy.config import suppressions as suppressions_file
from readback_proxy.config.settings import Settings
from readback_proxy.config.synonyms import Synonyms, read_synonyms
from readback_proxy.ledger.queries import overviews
from readback_proxy.ledger.storage.chain import new_id
from readback_rules.conversation.tools import Tools
from readback_rules.events import ConfigurationDetail, Configured, Entry, Event, Mode, Profile
from readback_rules.fhir.addresses import canonical
from readback_rules.fhir.bodies import dump
from readback_rules.fhir.values import iso
from readback_rules.findings import ranking
from readback_rules.findings.building import Policy
from readback_rules.findings.suppressions import Suppression
from readback_rules.labels import Agents
from readback_rules.verdicts import lag
from readback_rules.workflows.needs import Needs
from readback_rules.workflows.packs import Pack

RELOADED = frozenset(
    {"mode", "settle", "hold", "severities", "suppressions_file", "high_alert_drugs", "admin_token"}
    | {"admin_token_file", "quiet_until", "tokens_file", "synonyms_file", "rules", "agents", "agent_versions"}
    | {"write_tools", "note_tools", "ignored_tools", "sign_on_viewers", "sign_on_reviewers", "sign_on_secret_file"}
)
INTERVAL = 1.0
LONG_QUIET = 31 * 86400

log = logging.getLogger("readback")


class Loaded(NamedTuple):
    """The settings, and what their files hold."""

    settings: Settings
    policy: Policy
    callers: dict[str, tokens.Caller]
    quiet_until: float
    tools: Tools
    synonyms: Synonyms
    sign_on: tokens.SignOn | None
    packs: tuple[Pack, ...]

    @classmethod
    def of(cls, settings: Settings, is_hub: bool = False) -> Self:
        (settings.check_for_hub if is_hub else settings.check_for_serving)()
        suppressions, drugs = (
            suppressions_file.read(settings.suppressions_file),
            ranking.drugs(settings.high_alert_drugs),
        )
        quiet = read_date("quiet_until", settings.quiet_until, to_end_of_day=True) if settings.quiet_until else None
        policy, synonyms = Policy(settings.severities, suppressions, drugs), read_synonyms(settings.synonyms_file)
        return cls(
            settings,
            policy,
            tokens.read(settings),
            quiet.timestamp() if quiet else 0,
            settings.tools(),
            synonyms,
            tokens.sign_on(settings),
            pack_files.read(settings.rules),
        )


class RuntimeConfig:
    def __init__(self, load: Callable[[], Settings], is_hub: bool = False) -> None:
        self._load, self._loaded, self.is_hub = load, Loaded.of(load(), is_hub), is_hub
        self.settings = self._loaded.settings  # as at the start
        self.mode: Mode = self.settings.mode
        self.has_ledger, self.needs = True, Needs(self._loaded.packs)
        self.profile = Profile()  # of the server, which `ProfileLearner` learns
        self._record: Callable[[Event], None] = lambda event: None
        self._turn = asyncio.Lock()
        self.from_console: tuple[Suppression, ...] = ()
        self._merged: tuple[Policy | None, Policy] = None, self._loaded.policy
        self.last_problem = ""
        self.own_token = ""  # made once it is needed
        self.waiting_for_restart: list[str] = []

    @property
    def policy(self) -> Policy:
        policy = self._loaded.policy
        if self._merged[0] is not policy:
            self._merged = policy, replace(policy, suppressions=policy.suppressions + self.from_console)
        return self._merged[1]

    def suppress(self, entries: Iterable[Entry]) -> None:
        """Take the suppressions that people made in the console."""
        self.take_suppressions(one for entry in entries for one in overviews.made_by(entry))

    def take_suppressions(self, made: Iterable[Suppression]) -> None:
        if (fresh := tuple(made)) != self.from_console:
            self.from_console, self._merged = fresh, (None, self._merged[1])

    @property
    def from_file(self) -> tuple[Suppression, ...]:
        return self._loaded.policy.suppressions

    @property
    def callers(self) -> dict[str, tokens.Caller]:
        """By the digests of their tokens. Readback's own token counts only while the settings give none."""
        return self._loaded.callers or ({tokens.digest(self.own_token): tokens.ADMIN} if self.own_token else {})

    def ensure_a_token(self) -> None:
        """Call this once the data directory has been opened."""
        if not self.callers:
            self.own_token = own_token.read_or_make(self.settings.data_dir)

    @property
    def sign_on(self) -> tokens.SignOn | None:
        return self._loaded.sign_on

    @property
    def agents(self) -> Agents:
        first, now = self.settings, self._loaded.settings
        return Agents((first.agent, first.agent_version), now.agents, now.agent_versions)

    @property
    def tools(self) -> Tools:
        return self._loaded.tools

    @property
    def synonyms(self) -> Synonyms:
        return self._loaded.synonyms

    @property
    def hold(self) -> float:
        return self._loaded.settings.hold

    @property
    def is_quiet(self) -> bool:
        return time.time() < self._loaded.quiet_until

    @property
    def chosen_settle(self) -> float | None:
        return self._loaded.settings.settle

    def settle(self, mode: Mode, lookup: lag.Lookup = "read") -> float:
        """How long a write may take to show. Enforce mode goes by the server's lag, where that lets it act in time."""
        usual = lag.settle(self.profile, self.chosen_settle)
        if mode != "enforce":
            return usual
        if (bound := lag.bound(self.profile, lookup, self.chosen_settle)) is None:
            return max(usual, lag.USUAL_SETTLE)
        return bound if bound < self.hold else max(bound, usual)

    def may_deny(self, lookup: lag.Lookup) -> bool:
        """Whether enforce mode may answer 424 for a write that has not shown."""
        return lag.bound(self.profile, lookup, self.chosen_settle) is not None

    @property
    def corrects_lost_writes(self) -> bool:
        return self.mode == "enforce" and self.may_deny("read") and self.settle("enforce") < self.hold

    def switch(self, mode: Mode, by: str, reason: str) -> None:
        """It holds until a restart, or until the configured mode changes."""
        if self.is_hub:
            raise Conflict("mode: a hub has none; switch it on each sidecar, or in their settings")
        self._allow(mode)
        if mode != self.mode:
            self.mode = mode
            self._announce("command", by, reason)

    async def reload(self, by: str = "") -> None:
        """Raises `Problem`, and then nothing has changed."""
        async with self._turn:
            problem = self._take(await self._read(), by)
        if problem:
            raise Conflict(f"{problem}. The settings that were running are kept")

    async def follow_files(self) -> None:
        """A change is taken once two reads agree on it, since an editor's half-saved file may well be valid."""
        before: Loaded | str = self._loaded
        while True:
            await asyncio.sleep(INTERVAL)
            async with self._turn:
                if (read := await self._read()) == before:
                    self._take(read)
            before = read

    def start(self, record: Callable[[Event], None] | None) -> None:
        """Record these settings, and each change from now on. This waits for the ledger, which they configure."""
        self._record = record or self._record
        self._announce("start")

    def _announce(self, through: Literal["start", "reload", "command"], by: str = "", reason: str = "") -> None:
        detail = ConfigurationDetail(by=by, reason=reason, settings=self.described())
        self._record(Configured(subject=new_id(), mode=self.mode, through=through, detail=detail))
        if through != "start":
            log.warning("the settings changed", extra={"mode": self.mode, "through": through})
        for warning in self.warnings():
            log.warning(warning)

    def warnings(self) -> list[str]:
        found = []
        if self.mode == "enforce" and (self.chosen_settle or 0) >= self.hold:
            found.append("a lost order cannot be caught inline: it needs settle < hold < the client's timeout")
        if self._loaded.quiet_until > time.time() + LONG_QUIET:
            found.append("quiet_until is more than a month ahead, and until then a misreported order pages nobody")
        if expired := [s.id for s in self.from_file if s.expires <= time.time()]:
            found.append(f"these suppressions have expired, and hide nothing: {', '.join(expired)}")
        if broad := [s.id for s in self.policy.suppressions if s.is_sweeping]:
            found.append(f"these suppressions hide every critical finding of their kind: {', '.join(broad)}")
        return found

    def described(self) -> dict[str, Any]:
        policy = self.policy
        return {
            "settle": lag.settle(Profile(), self.chosen_settle),
            "hold": self.hold,
            "quiet_until": self._loaded.settings.quiet_until,
            "severities": policy.severities,
            "suppressions": [
                {"id": s.id} | msgspec.to_builtins(s) | {"expires": iso(s.expires)} for s in self.from_file
            ],
            "high_alert_drugs": self._loaded.settings.high_alert_drugs,
            "rules": {pack.pack: hashlib.sha256(dump(pack)).hexdigest()[:12] for pack in self._loaded.packs},
            "agents": self.agents.names,
            "agent_versions": self.agents.versions,
            "ignored_tools": self._loaded.settings.ignored_tools,
            "shadow_upstream": canonical(self.settings.shadow_upstream),
            "sign_on_viewers": self._loaded.settings.sign_on_viewers,
            "sign_on_reviewers": self._loaded.settings.sign_on_reviewers,
            "tokens": [caller._asdict() for caller in self.callers.values()],
        }

    async def _read(self) -> Loaded | str:
        try:
            return await asyncio.to_thread(lambda: Loaded.of(self._load(), self.is_hub))
        except Problem as problem:
            return str(problem)
        except Exception as error:
            return f"the settings cannot be read ({type(error).__name__})"

    def _take(self, read: Loaded | str, by: str = "") -> str:
        """Give the problem, if there is one."""
        if isinstance(read, Loaded):
            try:
                self._apply(read, by)
                self.last_problem = ""
                return ""
            except Problem as problem:
                read = str(problem)
        if read != self.last_problem:
            log.error("the settings could not be reloaded; those that were running are kept", extra={"problem": read})
        self.last_problem = read
        return read

    def _apply(self, read: Loaded, by: str) -> None:
        if read == self._loaded:
            return
        was = self.mode, self.described(), self.callers
        if read.settings.mode != self._loaded.settings.mode:
            self._allow(read.settings.mode)
            self.mode = read.settings.mode
        self._loaded, self.needs = read, Needs(read.packs)
        self.ensure_a_token()
        if was != (self.mode, self.described(), self.callers):
            self._announce("reload", by)
        fixed = (key for key in Settings.__struct_fields__ if key not in RELOADED)
        self.waiting_for_restart = [key for key in fixed if getattr(read.settings, key) != getattr(self.settings, key)]
        if self.waiting_for_restart:
            log.warning("some settings change only with a restart", extra={"keys": self.waiting_for_restart})

    def _allow(self, mode: Mode) -> None:
        if not self.has_ledger and mode != "passthrough":
            raise Conflict("mode: this proxy started without its ledger; put that right, and restart")
