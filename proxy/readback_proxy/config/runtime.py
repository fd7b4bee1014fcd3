"""The settings that can change while the proxy runs. A request keeps those that were in force when it arrived."""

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
from readback_proxy.config import own_token, packs, suppressions, tokens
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
from readback_rules.findings.finding import Policy
from readback_rules.findings.suppressions import Suppression
from readback_rules.labels import Agents
from readback_rules.verdicts import lag
from readback_rules.verdicts.lag import enforced_settle
from readback_rules.workflows.needs import RuleNeeds
from readback_rules.workflows.packs import Pack

_RELOADABLE = frozenset(
    {"mode", "settle", "hold", "severities", "suppressions_file", "high_alert_drugs", "admin_token"}
    | {"admin_token_file", "quiet_until", "tokens_file", "synonyms_file", "rules", "agents", "agent_versions"}
    | {"write_tools", "note_tools", "ignored_tools", "sign_on_viewers", "sign_on_reviewers", "sign_on_secret_file"}
)
_POLL_INTERVAL = 1.0
_LONG_QUIET_PERIOD = 31 * 86400

log = logging.getLogger("readback")


class LoadedConfig(NamedTuple):
    """The settings, with the content of the files that they name."""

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
        quiet = read_date("quiet_until", settings.quiet_until, to_end_of_day=True) if settings.quiet_until else None
        drugs = ranking.drugs(settings.high_alert_drugs)
        return cls(
            settings,
            Policy(settings.severities, suppressions.read(settings.suppressions_file), drugs),
            tokens.read(settings),
            quiet.timestamp() if quiet else 0,
            settings.tools(),
            read_synonyms(settings.synonyms_file),
            tokens.sign_on(settings),
            packs.read(settings.rules),
        )


class RuntimeConfig:
    """The configuration in force. It follows changes to its files, and records each change in the ledger."""

    def __init__(self, load: Callable[[], Settings], is_hub: bool = False) -> None:
        self._load, self.is_hub = load, is_hub
        self._loaded = LoadedConfig.of(load(), is_hub)
        self.settings = self._loaded.settings  # These stay as they were at the start.
        self.mode: Mode = self.settings.mode
        self.has_ledger = True
        self.needs = RuleNeeds(self._loaded.packs)
        self.profile = Profile()  # The server's profile, which `ProfileLearner` keeps up to date.
        self._record: Callable[[Event], None] = lambda event: None
        self._reload_lock = asyncio.Lock()
        self.from_console: tuple[Suppression, ...] = ()
        self.policy = self._loaded.policy  # It holds the suppressions of both the file and the console.
        self.last_problem = ""
        self.own_token = ""  # It is made only if the settings give no token.
        self.waiting_for_restart: list[str] = []

    def each(self, kind: str) -> "dict[str, RuntimeConfig]":
        """Return the configuration as it is for each upstream of a kind, by its name."""
        return {name: _OfUpstream(self, one) if name else self for name, one in self.settings.each(kind).items()}

    def suppress(self, entries: Iterable[Entry]) -> None:
        """Replace the suppressions that people made in the console with those that these events record."""
        self.set_console_suppressions(one for entry in entries for one in overviews.suppressions_in(entry))

    def set_console_suppressions(self, made: Iterable[Suppression]) -> None:
        if (fresh := tuple(made)) != self.from_console:
            self.from_console = fresh
            self._merge_policy()

    def _merge_policy(self) -> None:
        self.policy = replace(self._loaded.policy, suppressions=self.from_file + self.from_console)

    @property
    def from_file(self) -> tuple[Suppression, ...]:
        return self._loaded.policy.suppressions

    @property
    def callers(self) -> dict[str, tokens.Caller]:
        """Who may call the API, by token digest. Readback's own token is valid only while the settings give none."""
        return self._loaded.callers or ({tokens.digest(self.own_token): tokens.ADMIN} if self.own_token else {})

    def ensure_token(self) -> None:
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
        """Return how many seconds a write may take to appear in the record."""
        if mode == "enforce":
            return enforced_settle(self.profile, lookup, self.chosen_settle, self.hold)
        return lag.settle(self.profile, self.chosen_settle)

    def may_deny(self, lookup: lag.Lookup) -> bool:
        """Return whether enforce mode may answer 424 for a write that has not appeared in the record."""
        return lag.bound(self.profile, lookup, self.chosen_settle) is not None

    @property
    def corrects_lost_writes(self) -> bool:
        return self.mode == "enforce" and self.may_deny("read") and self.settle("enforce") < self.hold

    def switch(self, mode: Mode, by: str, reason: str) -> None:
        """Change the mode until the next restart, or until the mode in the settings changes."""
        if self.is_hub:
            raise Conflict("mode: a hub has none; switch it on each sidecar, or in their settings")
        self._check_mode_is_possible(mode)
        if mode != self.mode:
            self.mode = mode
            self._record_settings("command", by, reason)

    async def reload(self, by: str = "") -> None:
        """Read the files now. If one is invalid, raise `Conflict` and change nothing."""
        async with self._reload_lock:
            problem = self._try_to_apply(await self._read(), by)
        if problem:
            raise Conflict(f"{problem}. The settings that were running are kept")

    async def watch_files(self) -> None:
        """Poll the files. A change is applied only once two reads agree, since a half-saved file may look valid."""
        before: LoadedConfig | str = self._loaded
        while True:
            await asyncio.sleep(_POLL_INTERVAL)
            async with self._reload_lock:
                if (read := await self._read()) == before:
                    self._try_to_apply(read)
            before = read

    def start(self, record: Callable[[Event], None] | None) -> None:
        """Record the settings, and each change from now on. Call this once the ledger that they configure is open."""
        self._record = record or self._record
        self._record_settings("start")

    def _record_settings(self, through: Literal["start", "reload", "command"], by: str = "", reason: str = "") -> None:
        detail = ConfigurationDetail(by=by, reason=reason, settings=self._summary())
        self._record(Configured(subject=new_id(), mode=self.mode, through=through, detail=detail))
        if through != "start":
            log.warning("the settings changed", extra={"mode": self.mode, "through": through})
        for warning in self.warnings():
            log.warning(warning)

    def warnings(self) -> list[str]:
        found = []
        if self.mode == "enforce" and (self.chosen_settle or 0) >= self.hold:
            found.append("a lost order cannot be caught inline: it needs settle < hold < the client's timeout")
        if self._loaded.quiet_until > time.time() + _LONG_QUIET_PERIOD:
            found.append("quiet_until is more than a month ahead, and until then a misreported order pages nobody")
        if expired := [s.id for s in self.from_file if s.expires <= time.time()]:
            found.append(f"these suppressions have expired, and hide nothing: {', '.join(expired)}")
        if broad := [s.id for s in self.policy.suppressions if s.is_sweeping]:
            found.append(f"these suppressions hide every critical finding of their kind: {', '.join(broad)}")
        return found

    def _summary(self) -> dict[str, Any]:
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

    async def _read(self) -> LoadedConfig | str:
        """Return what the files hold now, or else what is wrong with them."""
        try:
            return await asyncio.to_thread(lambda: LoadedConfig.of(self._load(), self.is_hub))
        except Problem as problem:
            return str(problem)
        except Exception as error:
            return f"the settings cannot be read ({type(error).__name__})"

    def _try_to_apply(self, read: LoadedConfig | str, by: str = "") -> str:
        """Return the problem that kept the new settings from being applied, or an empty string."""
        if isinstance(read, LoadedConfig):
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

    def _apply(self, read: LoadedConfig, by: str) -> None:
        if read == self._loaded:
            return
        was = self.mode, self._summary(), self.callers
        if read.settings.mode != self._loaded.settings.mode:
            self._check_mode_is_possible(read.settings.mode)
            self.mode = read.settings.mode
        self._loaded, self.needs = read, RuleNeeds(read.packs)
        self._merge_policy()
        self.ensure_token()
        if was != (self.mode, self._summary(), self.callers):
            self._record_settings("reload", by)
        fixed = (key for key in Settings.__struct_fields__ if key not in _RELOADABLE)
        self.waiting_for_restart = [key for key in fixed if getattr(read.settings, key) != getattr(self.settings, key)]
        if self.waiting_for_restart:
            log.warning("some settings change only with a restart", extra={"keys": self.waiting_for_restart})

    def _check_mode_is_possible(self, mode: Mode) -> None:
        if not self.has_ledger and mode != "passthrough":
            raise Conflict("mode: this proxy started without its ledger; repair the ledger, and restart")


class _OfUpstream(RuntimeConfig):
    """One upstream's settings and profile. All else is read from the whole, so that it follows each reload."""

    def __init__(self, whole: RuntimeConfig, settings: Settings) -> None:
        self._whole, self.settings, self.profile = whole, settings, Profile()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._whole, name)
