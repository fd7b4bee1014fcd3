"""A client for one Redis, a Sentinel group or a Cluster. It never sends a command twice."""

import asyncio
import contextlib
import functools
import re
import ssl
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from redis import exceptions
from redis.asyncio import Connection, ConnectionPool, Redis, RedisCluster
from redis.asyncio.cluster import ClusterNode
from redis.asyncio.retry import Retry
from redis.asyncio.sentinel import MasterNotFoundError, SentinelConnectionPool, SentinelManagedConnection
from redis.backoff import NoBackoff
from redis.credentials import CredentialProvider

from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_text, read_token
from readback_proxy.config.settings import Address, Settings
from readback_proxy.fleet.redis_errors import REDIS_ERRORS, is_disconnection

Client = Redis | RedisCluster
CONNECT_TIMEOUT = 3.0

_SCHEME = re.compile(r"redis(s?)(?:\+(sentinel|cluster))?", re.IGNORECASE | re.ASCII)
_HOST = re.compile(r"(\[[0-9a-fA-F:.]+\]|(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?)(?::(\d{1,5}))?", re.ASCII)
_FORMS = {  # for each topology: the pattern of the URL's path, and an example
    "": (r"(?:/(?P<db>[0-9]{1,9}))?/?", "redis://redis.example.org:6379/0"),
    "sentinel": (r"/(?P<master>[^/?#\s]+)(?:/(?P<db>[0-9]{1,9}))?/?", "redis+sentinel://one:26379,two:26379/MASTER/0"),
    "cluster": (r"(?:/0)?/?", "redis+cluster://one:6379,two:6379"),
}


class _Url(NamedTuple):
    is_tls: bool
    topology: str
    user: str
    password: str
    addresses: list[Address]
    master: str
    db: int


def connect(settings: Settings) -> Client:
    """Return a client, which connects at its first command. End it with `close`."""
    url = _parse(settings.redis)
    _check_settings(settings, url)
    tls = functools.partial(_tls, settings) if url.is_tls else None
    options = _options(url.user, url.password, "redis_password_file", settings.redis_password_file)
    if url.topology == "cluster":
        return _cluster(url, tls, options)
    if url.topology == "sentinel":
        sentinel_options = _options("", "", "redis_sentinel_password_file", settings.redis_sentinel_password_file)
        sentinels = _Sentinels([_single_node(address, tls=tls, **sentinel_options) for address in url.addresses])
        pool = SentinelConnectionPool(  # type: ignore[no-untyped-call]
            url.master, sentinels, connection_class=_MasterConnection, db=url.db, tls=tls, **options
        )
        return Redis.from_pool(pool)
    return _single_node(url.addresses[0], db=url.db, tls=tls, **options)


async def close(client: Client) -> None:
    pool = getattr(client, "connection_pool", None)
    sentinels = pool.sentinel_manager.clients if isinstance(pool, SentinelConnectionPool) else []
    # A server that does not answer must not make the shutdown fail.
    await asyncio.gather(*(one.aclose() for one in (client, *sentinels)), return_exceptions=True)


def _parse(url: str) -> _Url:
    """No error message shows any of the URL, since any part of a malformed one may be the password."""
    scheme, _, rest = url.strip().partition("://")
    if not (kind := _SCHEME.fullmatch(scheme)):
        fix = "begin it with redis://, redis+sentinel:// or redis+cluster://, and write rediss for TLS"
        raise Problem(f"redis: {'this is no Redis URL' if url else 'not set'}; {fix}")
    topology = (kind[2] or "").lower()
    form, example = _FORMS[topology]
    login, _, place = rest.rpartition("@")
    user, _, password = login.partition(":")
    hosts, slash, path = place.partition("/")
    if "?" in place or "#" in place:
        raise Problem("redis: the URL takes no options; cut it at the ? or #")
    addresses = []
    for host in hosts.split(","):
        found = _HOST.fullmatch(host.strip())
        if not found or not 0 < (port := int(found[2] or (26379 if topology == "sentinel" else 6379))) < 65536:
            raise Problem(f"redis: a host or port in the URL is wrong; write it as in {example}")
        addresses.append(Address(found[1].strip("[]"), port))
    if len(addresses) > 1 and not topology:
        raise Problem("redis: the URL has several hosts; keep one, or use redis+sentinel:// or redis+cluster://")
    if not (in_path := re.fullmatch(form, slash + path)):
        raise Problem(f"redis: the URL's path is wrong; write it as in {example}")
    master, db = (in_path.groupdict().get(part) or "" for part in ("master", "db"))
    return _Url(bool(kind[1]), topology, unquote(user), unquote(password), addresses, unquote(master), int(db or 0))


def _check_settings(settings: Settings, url: _Url) -> None:
    if url.password and settings.redis_password_file:
        raise Problem("redis: the URL holds a password, and redis_password_file is set too; keep one of them")
    if settings.redis_sentinel_password_file and url.topology != "sentinel":
        raise Problem("redis_sentinel_password_file: the URL names no Sentinel; unset it, or use redis+sentinel://")
    if settings.redis_key and not settings.redis_cert:
        raise Problem("redis_key: it needs its certificate; set redis_cert too")
    if url.is_tls:
        _tls(settings)
    elif settings.redis_ca or settings.redis_cert:
        raise Problem("redis: certificates are set, but the URL is not for TLS; begin it with rediss")


def _tls(settings: Settings) -> ssl.SSLContext:
    paths = {key: getattr(settings, key) for key in ("redis_ca", "redis_cert", "redis_key")}
    return _context(*paths.values(), hash(tuple(read_text(key, path) for key, path in paths.items() if path)))


@functools.lru_cache(4)  # loading the system's roots is slow; `_contents` makes a rotated file miss the cache
def _context(ca: Path | None, cert: Path | None, key: Path | None, _contents: int) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca)
    except OSError as error:
        raise Problem(f"redis_ca: cannot use {ca}; give a file of PEM certificates") from error
    try:
        if cert:
            context.load_cert_chain(cert, key, password="")
    except OSError as error:
        wanted = "a PEM certificate, with its unencrypted key in the same file or in redis_key"
        raise Problem(f"redis_cert: cannot use {cert}; give {wanted}") from error
    return context


class _Login(CredentialProvider):
    def __init__(self, user: str, password: Callable[[], str]) -> None:
        self._user, self._password = user, password

    async def get_credentials_async(self) -> tuple[str] | tuple[str, str]:
        try:
            return (self._user, self._password()) if self._user else (self._password(),)
        except Problem as problem:
            raise exceptions.AuthenticationError("no password") from problem


def _options(user: str, password: str, key: str, file: Path | None) -> dict[str, Any]:
    if file:
        read_token(key, file)  # so that a bad file fails at start-up
    login = _Login(user, lambda: read_token(key, file) if file else password)
    return {
        "credential_provider": login if user or password or file else None,
        "protocol": 2,
        "retry": Retry(NoBackoff(), 0),
        "socket_connect_timeout": CONNECT_TIMEOUT,
        "socket_keepalive": True,
        "socket_timeout": None,
    }


_Tls = Callable[[], ssl.SSLContext] | None


class _Connection(Connection):
    """A connection with our own TLS. redis-py's would also trust the system's roots, and miss a rotation."""

    def __init__(self, *, tls: _Tls, on_abandoned: Callable[[], None] = lambda: None, **options: Any) -> None:
        super().__init__(**options)
        self._tls, self._on_abandoned = tls, on_abandoned

    def _connection_arguments(self) -> Mapping[str, Any]:
        return {**super()._connection_arguments(), "ssl": self._tls() if self._tls else None}

    async def connect_check_health(self, *args: Any, **options: Any) -> None:
        if self.is_connected:
            return
        try:
            # A frozen server still accepts connections, and redis-py's timeout does not cover the handshake.
            async with asyncio.timeout(CONNECT_TIMEOUT):
                with self._handling_failover():
                    await super().connect_check_health(*args, **options)
        except TimeoutError as error:
            raise exceptions.TimeoutError("Timeout connecting to server") from error

    async def send_packed_command(self, *args: Any, **options: Any) -> None:
        with self._handling_failover():
            await super().send_packed_command(*args, **options)

    async def read_response(self, *args: Any, **options: Any) -> Any:
        with self._handling_failover():
            return await super().read_response(*args, **options)

    @contextlib.contextmanager
    def _handling_failover(self) -> Iterator[None]:
        try:
            yield
        except asyncio.CancelledError:
            self._on_abandoned()
            raise
        except exceptions.ReadOnlyError:  # a managed Redis fails over by giving its name to another server
            self.mark_for_reconnect()  # type: ignore[no-untyped-call]
            raise


class _MasterConnection(_Connection, SentinelManagedConnection):
    pass


def _single_node(address: Address, **options: Any) -> Redis:
    return Redis.from_pool(ConnectionPool(_Connection, host=address.host, port=address.port, **options))


class _Sentinels:
    """Replaces redis-py's Sentinel, which hides why it found no master, and waits at a dead Sentinel each time."""

    def __init__(self, clients: list[Redis]) -> None:
        self.clients = clients

    async def discover_master(self, name: str) -> tuple[str, int]:
        errors: list[Exception] = []
        for sentinel in list(self.clients):
            self.clients.sort(key=lambda one: one is sentinel)  # it moves to the end, unless it answers
            try:
                async with asyncio.timeout(CONNECT_TIMEOUT):
                    masters: Any = await sentinel.sentinel_masters()
            except REDIS_ERRORS as error:
                errors.append(error)
                continue
            master = masters.get(name)
            if master and master["is_master"] and not (master["is_sdown"] or master["is_odown"]):
                self.clients.sort(key=lambda one: one is not sentinel)
                return master["ip"], master["port"]
            if not master:
                errors.append(Problem("redis: Sentinel knows no master of that name; check the URL's path"))
        if not (refusal := next((error for error in errors if not is_disconnection(error)), None)):
            raise MasterNotFoundError("no master")
        if isinstance(refusal, exceptions.AuthenticationError) and not refusal.__cause__:
            refusal = Problem("Sentinel's password is wrong or missing; check redis_sentinel_password_file")
        raise MasterNotFoundError("no master") from refusal


def _cluster(url: _Url, tls: _Tls, options: dict[str, Any]) -> RedisCluster:
    # The URL's names are kept, since they may outlive every address that the cluster has announced.
    nodes = [ClusterNode(*address) for address in url.addresses]
    client = RedisCluster(startup_nodes=nodes, dynamic_startup_nodes=False, **options)
    # With no read timeout, a caller that gives up is the only sign that a silent node may have been replaced.
    connection: Any = functools.partial(_Connection, tls=tls, on_abandoned=client._request_refresh)
    client.connection_kwargs["connection_class"] = connection  # for which the constructor has no argument
    for node in client.startup_nodes:
        node.connection_class = connection
    return client
