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

from support.parts import PARTS, need, run

FLEET = PARTS / "fleet"
HOST = "127.0.0.1"
PATIENCE = 120


@contextlib.contextmanager
def _reserved_port():
    """Linux gives a bound port to nobody who asks for a free one, even while its server is down."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind((HOST, 0))
        yield holder.getsockname()[1]


class _Process:
    def __init__(self, command, log, last_signal, **options):
        self._log, self._last_signal, self._deadline = log, last_signal, time.monotonic() + PATIENCE
        with log.open("wb") as sink:
            self._server = subprocess.Popen(
                list(map(str, command)), cwd=log.parent, stdout=sink, stderr=sink, **options
            )
        # The pipe closes however the test process ends.
        watch = f"read _; kill -{last_signal:d} {self._server.pid}"
        self._watcher = subprocess.Popen(["sh", "-c", watch], stdin=subprocess.PIPE, start_new_session=True)

    def has_said(self, *any_of):
        said = self._log.read_text(errors="replace")
        assert self._server.poll() is None, said
        assert time.monotonic() < self._deadline, said
        return any(words in said for words in any_of)

    def end(self):
        self._watcher.kill()
        self._watcher.communicate()
        self._server.send_signal(self._last_signal)
        self._server.wait()


class RedisServer:
    def __init__(self, folder, port, arguments):
        self.port, self.url = port, f"redis://{HOST}:{port}"
        self.folder = Path(tempfile.mkdtemp(prefix=f"redis-{port}-", dir=folder))
        self.arguments, self._process = list(arguments), None

    async def start(self):
        if self._process:
            return
        (self.folder / "dump.rdb").unlink(missing_ok=True)  # which replication leaves
        usual = ["--bind", HOST, "--port", self.port, "--save", "", "--appendonly", "no"]
        command = [FLEET / "bin/redis-server", *usual, *self.arguments]
        self._process = _Process(command, self.folder / "redis.log", signal.SIGKILL)
        while not self._process.has_said("Ready to accept connections"):
            await asyncio.sleep(0.01)

    async def kill(self):
        if self._process:
            self._process.end()
            self._process = None


@contextlib.asynccontextmanager
async def redis_server(folder, *extra_args):
    need((FLEET / ".done").exists(), "Redis: run `make parts`")
    folder.mkdir(parents=True, exist_ok=True)
    with _reserved_port() as port:
        server = RedisServer(folder, port, extra_args)
        try:
            await server.start()
            yield server
        finally:
            await server.kill()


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
    def __init__(self, folder, port):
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
        options = ("-h", HOST, "-p", self.port, "-k", "", "--fsync=off", "--full-page-writes=off", "--jit=off")
        command = [self._programs / "postgres", "-D", self._folder / "data", *options]
        # SIGQUIT is a crash too, but unlike SIGKILL it leaves no backend or shared memory to hinder the next start.
        self._process = _Process(command, self._folder / "postgres.log", signal.SIGQUIT, **self._as)
        while not self._process.has_said("database system is ready to accept connections"):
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
