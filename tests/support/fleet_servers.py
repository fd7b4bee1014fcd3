"""Real Redis and PostgreSQL servers on loopback, which `make parts` installs."""

import asyncio
import atexit
import contextlib
import functools
import itertools
import os
import pwd
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import redis.asyncio
import trustme

from support.parts import PARTS, need, run

FLEET = PARTS / "fleet"
HOST = "127.0.0.1"
TIMEOUT = 120


@contextlib.contextmanager
def _reserved_port():
    """Linux gives a bound port to nobody who asks for a free one, even while its server is down."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind((HOST, 0))
        yield holder.getsockname()[1]


class _Process:
    def __init__(self, command, log, last_signal, **options):
        self._log, self._last_signal = log, last_signal
        with log.open("wb") as sink:
            self._server = subprocess.Popen(
                list(map(str, command)), cwd=log.parent, stdout=sink, stderr=sink, **options
            )
        # The pipe closes however the test process ends.
        watch = f"read _; kill -{last_signal:d} {self._server.pid}"
        self._watcher = subprocess.Popen(["sh", "-c", watch], stdin=subprocess.PIPE, start_new_session=True)

    def has_said(self, since, *any_of):
        said = self._log.read_text(errors="replace")
        assert self._server.poll() is None, said
        assert time.monotonic() < since + TIMEOUT, said
        return any(words in said for words in any_of)

    def send(self, number):
        self._server.send_signal(number)

    def end(self):
        self._watcher.kill()
        self._watcher.communicate()
        self._server.send_signal(self._last_signal)
        self._server.wait()


class Certificates:
    """A CA, and one certificate for 127.0.0.1 that serves both servers and clients."""

    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.ca, self.cert, self.key = (folder / f"{name}.pem" for name in ("ca", "cert", "key"))
        authority = trustme.CA()
        issued = authority.issue_cert(HOST)
        authority.cert_pem.write_to_path(self.ca)
        issued.cert_chain_pems[0].write_to_path(self.cert)
        issued.private_key_pem.write_to_path(self.key)


class RedisServer:
    """`settings` is what Readback needs to reach it. With `tls`, it demands a client certificate."""

    def __init__(self, folder, port, arguments, tls, password, config):
        self.port, self.url = port, f"redis{'s' if tls else ''}://{HOST}:{port}"
        self.folder = Path(tempfile.mkdtemp(prefix=f"redis-{port}-", dir=folder))
        self.settings, self._access, self._process = {"redis": self.url}, {"password": password}, None
        (self.folder / "redis.conf").write_text(config)
        self._arguments = [self.folder / "redis.conf", "--bind", HOST, "--port", 0 if tls else port, "--save", ""]
        if tls:
            self._arguments += ["--tls-port", port, "--tls-replication", "yes", "--tls-cluster", "yes"]
            self._arguments += ["--tls-ca-cert-file", tls.ca, "--tls-cert-file", tls.cert, "--tls-key-file", tls.key]
            self._access |= {"ssl": True, "ssl_ca_certs": tls.ca, "ssl_certfile": tls.cert, "ssl_keyfile": tls.key}
            self.settings |= {"redis_ca": tls.ca, "redis_cert": tls.cert, "redis_key": tls.key}
        if password:
            self._arguments += ["--requirepass", password, "--masterauth", password]
            self.settings["redis_password_file"] = self.folder / "password"
            self.settings["redis_password_file"].write_text(password)
        self._arguments += arguments

    async def start(self):
        if self._process:
            return
        (self.folder / "dump.rdb").unlink(missing_ok=True)  # which replication leaves
        command = [FLEET / "bin/redis-server", *self._arguments]
        self._process = _Process(command, self.folder / "redis.log", signal.SIGKILL)
        await self.says("Ready to accept connections", "Sentinel ID is")

    async def kill(self):
        if self._process:
            self._process.end()
            self._process = None

    def freeze(self):
        """It keeps its connections and accepts more, but answers nothing."""
        self._process.send(signal.SIGSTOP)

    async def says(self, *any_of):
        since = time.monotonic()
        while not self._process.has_said(since, *any_of):
            await asyncio.sleep(0.01)

    async def ask(self, *command):
        """One command, as the default user."""
        async with redis.asyncio.Redis(host=HOST, port=self.port, protocol=2, **self._access) as client:
            return await client.execute_command(*command)

    async def until(self, holds, *command):
        async with asyncio.timeout(TIMEOUT):
            while not holds(await self.ask(*command)):
                await asyncio.sleep(0.05)


@contextlib.asynccontextmanager
async def redis_server(folder, *extra_args, tls=None, password=None, config=""):
    need((FLEET / ".done").exists(), "Redis: run `make parts`")
    folder.mkdir(parents=True, exist_ok=True)
    with _reserved_port() as port:
        server = RedisServer(folder, port, extra_args, tls, password, config)
        try:
            await server.start()
            yield server
        finally:
            await server.kill()


def redis_with_tls(folder):
    return redis_server(folder, tls=Certificates(folder / "tls"))


@contextlib.asynccontextmanager
async def redis_with_acl(folder, rules="~* +@all -@dangerous"):
    """Its settings are those of the user `readback`."""
    async with redis_server(folder, password="for-default", config=f"user readback on >s3cret {rules}") as server:
        server.url = server.settings["redis"] = server.url.replace("//", "//readback@")
        server.settings["redis_password_file"].write_text("s3cret")
        yield server


_AT_ONCE = ("--repl-diskless-sync-delay", "0", "--repl-diskless-load", "swapdb")


def _group(topology, servers, path="", **more):
    scheme, hosts = servers[0].url.partition(":")[0], ",".join(f"{HOST}:{one.port}" for one in servers)
    url = f"{scheme}+{topology}://{hosts}{path}"
    return SimpleNamespace(url=url, settings=servers[0].settings | {"redis": url}, **more)


@contextlib.asynccontextmanager
async def redis_sentinel(folder, tls=None, password=None):
    """A master, a replica and two Sentinels. Only `fail_over` promotes the replica, so a slow machine does not."""
    async with contextlib.AsyncExitStack() as stack:

        def launch(*arguments, password=password, config=""):
            server = redis_server(folder, *arguments, tls=tls, password=password, config=config)
            return stack.enter_async_context(server)

        master = await launch(*_AT_ONCE)
        replica = await launch(*_AT_ONCE, "--replicaof", HOST, master.port)
        await replica.says("Finished with success")
        await master.until(lambda info: info.get("slave0", {}).get("state") == "online", "INFO")
        lines = [f"monitor main {HOST} {master.port} 2", "down-after-milliseconds main 600000"]
        lines += [f"auth-pass main {password}"] if password else []
        config, theirs = "".join(f"sentinel {line}\n" for line in lines), password and f"sentinel-{password}"
        sentinels = [await launch("--sentinel", password=theirs, config=config) for _ in range(2)]

        async def fail_over():
            """Once. Kill or freeze the master first, or leave it running."""
            await sentinels[-1].ask("SENTINEL", "FAILOVER", "main")
            for one in sentinels:
                await one.says("+switch-master")

        for one in sentinels:
            await one.ask("SENTINEL", "DEBUG", "PUBLISH-PERIOD", 100, "TILT-TRIGGER", 600000)
            await one.until(lambda found: found and b"ok" in found[0], "SENTINEL", "REPLICAS", "main")
        group = _group("sentinel", sentinels, "/main", master=master, replica=replica, sentinels=sentinels)
        group.fail_over = fail_over
        if password:
            group.settings["redis_sentinel_password_file"] = group.settings["redis_password_file"]
            group.settings["redis_password_file"] = master.settings["redis_password_file"]
        yield group


@contextlib.asynccontextmanager
async def redis_cluster(folder, tls=None, password=None):
    """Three masters. For a failover, `add_replica(master)`, and ask it for CLUSTER FAILOVER TAKEOVER."""
    async with contextlib.AsyncExitStack() as stack:
        buses = {}

        async def launch():
            bus = stack.enter_context(_reserved_port())
            arguments = ("--cluster-enabled", "yes", "--cluster-port", bus, "--cluster-node-timeout", 600000, *_AT_ONCE)
            node = await stack.enter_async_context(redis_server(folder, *arguments, tls=tls, password=password))
            await node.ask("CLUSTER", "SET-CONFIG-EPOCH", len(buses) + 1)
            for other, its_bus in buses.items():
                await node.ask("CLUSTER", "MEET", HOST, other.port, its_bus)
            buses[node] = bus
            return node

        async def formed():
            for node in buses:
                await node.until(lambda info: b"cluster_state:ok" in info, "CLUSTER", "INFO")

        async def owner(key):
            return nodes[await nodes[0].ask("CLUSTER", "KEYSLOT", key) // 5462]

        async def add_replica(master):
            replica, name = await launch(), await master.ask("CLUSTER", "MYID")
            await formed()
            await replica.ask("CLUSTER", "REPLICATE", name)
            await replica.says("Finished with success")
            return replica

        nodes = [await launch() for _ in range(3)]
        for first, node in zip(range(0, 16384, 5462), nodes, strict=True):
            await node.ask("CLUSTER", "ADDSLOTSRANGE", first, min(first + 5461, 16383))
        await formed()
        yield _group("cluster", nodes, nodes=nodes, owner=owner, add_replica=add_replica)


def _copy_postgres(folder):
    """conda writes the place of an installation into its programs, with room to spare after each string."""
    unused = shutil.ignore_patterns("*.a", "bitcode", "doc", "man", "terminfo", "redis-*")
    for part in ("bin", "lib", "share"):
        shutil.copytree(FLEET / part, folder / part, symlinks=True, ignore=unused)
    old, new = os.fsencode(Path(run(FLEET / "bin/pg_config", "--bindir").strip()).parent), os.fsencode(folder)

    def moved(found):
        return found[0].rstrip(b"\0").replace(old, new).ljust(len(found[0]), b"\0")

    for program in (folder / "bin/initdb", folder / "bin/postgres"):
        program.write_bytes(re.sub(re.escape(old) + rb"[^\0]*\0+", moved, program.read_bytes()))


class PostgresServer:
    def __init__(self, folder, port, is_durable=False):
        self._options = () if is_durable else ("--fsync=off", "--full-page-writes=off")
        self.port, self._folder, self._process, self._numbers = port, folder, None, itertools.count(1)
        self._programs, self._as = FLEET.resolve() / "bin", {"env": {"LC_ALL": "C", "TZ": "UTC"}}
        if os.geteuid() == 0:
            self._leave_root()
        options = ("--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        run(self._programs / "initdb", *options, folder / "data", cwd=folder, **self._as)

    def _leave_root(self):
        nobody = pwd.getpwnam("nobody")
        self._as |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        if subprocess.run(["test", "-x", self._programs / "postgres"], check=False, **self._as).returncode:
            _copy_postgres(self._folder)
            self._programs = self._folder / "bin"
        run("chown", "-hR", f"{nobody.pw_uid}:{nobody.pw_gid}", self._folder)

    def start(self):
        if self._process:
            return
        options = ("-h", HOST, "-p", self.port, "-k", "", *self._options)
        command = [self._programs / "postgres", "-D", self._folder / "data", *options]
        # SIGQUIT is a crash too, but unlike SIGKILL it leaves no backend or shared memory to hinder the next start.
        self._process = _Process(command, self._folder / "postgres.log", signal.SIGQUIT, **self._as)
        since = time.monotonic()
        while not self._process.has_said(since, "database system is ready to accept connections"):
            time.sleep(0.01)

    def kill(self):
        """What was committed is there after `start`."""
        if self._process:
            self._process.end()
            self._process = None

    def new_database(self):
        name, server = f"test_{next(self._numbers)}", f"postgresql://postgres@{HOST}:{self.port}"
        run(self._programs / "createdb", f"--maintenance-db={server}/postgres", name, cwd=self._folder, **self._as)
        return f"{server}/{name}"


@functools.cache
def _the_postgres():
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    # Only its owner can enter pytest's folder, and perhaps TMPDIR.
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="readback-postgres-", dir="/tmp"))
    server = PostgresServer(Path(folder), stack.enter_context(_reserved_port()))
    stack.callback(server.kill)
    return server


@contextlib.contextmanager
def postgres_server():
    """This process's one server, started again if a test left it killed."""
    need((FLEET / ".done").exists(), "PostgreSQL: run `make parts`")
    server = _the_postgres()
    server.start()
    yield server
