import asyncio
import contextlib
import socket
import traceback

import pytest

from readback_proxy.base.errors import Problem
from readback_proxy.config.settings import Settings
from readback_proxy.fleet import redis_client
from readback_proxy.fleet.redis_client import close, connect
from readback_proxy.fleet.redis_errors import REDIS_ERRORS, cause, is_disconnection
from support.fleet_servers import (
    TIMEOUT,
    Certificates,
    redis_cluster,
    redis_sentinel,
    redis_server,
    redis_with_acl,
    redis_with_tls,
)

TOPOLOGIES = {
    "plain": redis_server,
    "tls": redis_with_tls,
    "acl": redis_with_acl,
    "sentinel": lambda folder: redis_sentinel(folder, Certificates(folder), "s3cret"),
    "cluster": lambda folder: redis_cluster(folder, Certificates(folder), "s3cret"),
}


@contextlib.asynccontextmanager
async def client_of(server, **changes):
    client = connect(Settings(**server.settings | changes))
    try:
        async with asyncio.timeout(TIMEOUT):
            yield client
    finally:
        await close(client)


async def trouble(command):
    with pytest.raises(REDIS_ERRORS) as caught:
        await command
    assert "s3cret" not in cause(caught.value)
    return caught.value


async def refusal(server, **changes):
    async with client_of(server, **changes) as client:
        error = await trouble(client.set("key", "s3cret"))
    assert not is_disconnection(error), repr(error)
    return cause(error)


async def recovers(client):
    while True:
        try:
            async with asyncio.timeout(0.5):
                return await client.set("{stream}mark", "back")
        except REDIS_ERRORS as error:
            if not is_disconnection(error):
                raise
        await asyncio.sleep(0.05)


def sets(client, keys):
    pipeline = client.pipeline(transaction=False)
    for key in keys:
        pipeline.set(key, key)
    return pipeline.execute()


async def blocked(client, server):
    reading = asyncio.ensure_future(client.xreadgroup("hubs", "one", {"stream": ">"}, block=0))
    await server.until(lambda info: info["blocked_clients"], "INFO")
    return reading


async def uses_streams(client):
    entry = (b"1-1", {b"body": b"\xff\x00"})
    assert await client.xgroup_create("stream", "hubs", "0", mkstream=True) is True
    assert await client.xreadgroup("hubs", "one", {"stream": ">"}, block=1) == []
    assert await client.xadd("stream", entry[1], id="1-1") == b"1-1"
    assert await client.xreadgroup("hubs", "one", {"stream": ">"}) == [[b"stream", [entry]]]
    assert await client.xautoclaim("stream", "hubs", "two", 0) == [b"0-0", [entry], []]
    [group] = await client.xinfo_groups("stream")
    assert (group["name"], group["pending"], group["last-delivered-id"], group["lag"]) == (b"hubs", 1, b"1-1", 0)
    consumers = await client.xinfo_consumers("stream", "hubs")
    assert [(one["name"], one["pending"]) for one in consumers] == [(b"one", 0), (b"two", 1)]
    assert (await client.xlen("stream"), await client.xrange("stream")) == (1, [entry])
    assert await client.xdel("stream", "1-1") == 1
    assert await client.xreadgroup("hubs", "two", {"stream": "0"}) == [[b"stream", [(b"1-1", {})]]]
    assert await client.xack("stream", "hubs", "1-1") == 1
    assert (await client.get("key"), await client.set("key", 1), await client.get("key")) == (None, True, b"1")
    assert await sets(client, "abcdef") == [True] * 6
    assert [await client.get(key) for key in "abc"] == [b"a", b"b", b"c"]


@pytest.mark.parametrize("topology", TOPOLOGIES)
async def test_every_topology_behaves_alike(tmp_path, topology):
    async with TOPOLOGIES[topology](tmp_path) as group:
        server = await group.owner("stream") if topology == "cluster" else getattr(group, "master", group)
        async with client_of(group) as client:
            await uses_streams(client)

            reading = await blocked(client, server)
            await client.xadd("stream", {"a": "b"}, id="2-1")
            assert await reading == [[b"stream", [(b"2-1", {b"a": b"b"})]]]

            reading = await blocked(client, server)
            reading.cancel()
            await asyncio.wait([reading])
            await server.until(lambda info: not info["blocked_clients"], "INFO")
            assert [await client.get("{stream}none") for _ in range(3)] == [None] * 3

            # Held writes are dropped with their connection. One that was sent again would be carried out.
            for write in (lambda: client.set("{stream}a", 1), lambda: sets(client, ["{stream}a", "{stream}b"])):
                await server.ask("CLIENT", "PAUSE", TIMEOUT * 1000, "WRITE")
                writing = asyncio.ensure_future(write())
                await server.until(lambda info: info["blocked_clients"], "INFO")
                for line in (await server.ask("CLIENT", "LIST")).splitlines():
                    if b" flags=b " in line:
                        await server.ask("CLIENT", "KILL", "ID", line.split()[0].removeprefix(b"id="))
                await server.ask("CLIENT", "UNPAUSE")
                assert is_disconnection(await trouble(writing))
                assert await client.get("{stream}a") is None

            await server.kill()
            assert is_disconnection(await trouble(client.xlen("stream")))
            await server.start()
            await recovers(client)
            assert await client.xlen("stream") == 0
        await server.until(lambda lines: b"cmd=xlen" not in lines, "CLIENT", "LIST")


@pytest.mark.parametrize("fate", ["killed", "frozen"])
async def test_sentinel_fails_over(tmp_path, fate):
    async with redis_sentinel(tmp_path) as group:
        async with client_of(group, redis=f"{group.url}/2") as client:
            await client.set("before", 1)
            group.master.freeze()
            if fate == "killed":
                await group.master.kill()
            await group.fail_over()
            group.sentinels[0].freeze()
            await recovers(client)
            await uses_streams(client)
        assert "db2" in await group.replica.ask("INFO")
        await group.sentinels[1].until(lambda lines: b"cmd=sentinel|masters" not in lines, "CLIENT", "LIST")


async def test_a_cluster_replaces_a_silent_master(tmp_path):
    async with redis_cluster(tmp_path) as group, client_of(group) as client:
        master, owner = await group.owner("{stream}mark"), await group.owner("key")
        assert "is a cluster" in await refusal(next(node for node in group.nodes if node is not owner))
        replica = await group.add_replica(master)
        await recovers(client)
        master.freeze()
        await replica.ask("CLUSTER", "FAILOVER", "TAKEOVER")
        await recovers(client)
        await uses_streams(client)


async def test_a_demoted_server_is_dialled_again(tmp_path):
    async with redis_server(tmp_path) as server, redis_server(tmp_path) as other, client_of(server) as client:
        await client.xgroup_create("stream", "hubs", mkstream=True)
        reading = await blocked(client, server)
        await server.ask("REPLICAOF", "127.0.0.1", other.port)
        assert is_disconnection(await trouble(reading))
        before = await client.client_id()
        assert is_disconnection(await trouble(client.set("key", 1)))
        assert await client.client_id() != before


async def test_only_connecting_has_a_timeout(tmp_path, monkeypatch):
    async with redis_server(tmp_path) as server:
        async with client_of(server) as client:
            connection = await client.connection_pool.get_connection()
            assert (connection.socket_connect_timeout, connection.socket_timeout) == (3, None)
            assert connection._writer.get_extra_info("socket").getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
        monkeypatch.setattr(redis_client, "CONNECT_TIMEOUT", 0.05)
        server.freeze()
        async with client_of(server) as client:
            error = await trouble(client.ping())
        assert is_disconnection(error)
        assert "in time" in cause(error)


async def test_the_password_may_rotate(tmp_path):
    async with redis_with_acl(tmp_path) as server, client_of(server) as client:
        file = server.settings["redis_password_file"]
        file.unlink()
        assert cause(await trouble(client.ping())).startswith("redis_password_file: cannot read")
        file.write_text("s3cret")
        await server.ask("ACL", "SETUSER", "readback", "resetpass", ">n@w/:%")
        assert "wrong or missing password" in cause(await trouble(client.ping()))
        file.write_text("n@w/:%\n")
        assert await client.ping()
        url = server.url.replace("@", ":n%40w%2F%3A%25@")
        async with client_of(server, redis=url, redis_password_file=None) as other:
            assert await other.ping()


async def test_refusals_are_named(tmp_path):
    async with redis_with_acl(tmp_path, "~other +@all") as server:
        assert "no permission" in await refusal(server)
        assert "no such database" in await refusal(server, redis=f"{server.url}/99")
        cluster = server.url.replace("redis:", "redis+cluster:")
        assert "no cluster" in await refusal(server, redis=cluster)
        assert "password" in await refusal(server, redis=cluster, redis_password_file=None)
    async with redis_server(tmp_path, "--maxmemory", "1") as server, client_of(server) as client:
        assert "out of memory" in await refusal(server)
        assert "out of memory" in cause(await trouble(sets(client, ["s3cret"])))
        assert cause(await trouble(client.execute_command("NONE", "s3cret"))) == "Redis refused a command (ERR)"
    async with redis_sentinel(tmp_path, password="s3cret") as group:
        assert "redis_sentinel_password_file" in await refusal(group, redis_sentinel_password_file=None)
        assert "redis_password_file" in await refusal(group, redis_password_file=None)
        assert "no master of that name" in await refusal(group, redis=f"{group.url}x")


async def test_certificates_are_verified_and_may_rotate(tmp_path):
    async with redis_with_tls(tmp_path) as server:
        other = Certificates(tmp_path / "other")
        assert "untrusted" in await refusal(server, redis_ca=other.ca)
        assert "untrusted" in await refusal(server, redis_ca=None)
        assert "another host" in await refusal(server, redis=server.url.replace("127.0.0.1", "localhost"))
        async with client_of(server, redis_cert=other.cert, redis_key=other.key) as client:
            assert "redis_cert" in cause(await trouble(client.ping()))
            other.cert.write_bytes(server.settings["redis_cert"].read_bytes())
            other.key.write_bytes(server.settings["redis_key"].read_bytes())
            assert await client.ping()


@pytest.mark.parametrize(
    ("url", "files", "said"),
    [
        ("", "", "redis: not set"),
        ("u:s3cret@host", "", "no Redis URL"),
        ("https://u:s3cret@host", "", "no Redis URL"),
        ("redis://u:s3cret", "", "host or port"),
        ("redis://u:s3cret@", "", "host or port"),
        ("redis://u:s3cret@host:0", "", "host or port"),
        ("redis://u:s3cret@host:65536", "", "host or port"),
        ("redis://u:s3cret@[::1", "", "host or port"),
        ("redis://a..b", "", "host or port"),
        ("redis://one,two", "", "several hosts"),
        ("redis://host/s3cret", "", "path"),
        ("redis://host?password=s3cret", "", "no options"),
        ("redis+sentinel://one,two", "", "path"),
        ("redis+cluster://one,two/1", "", "path"),
        ("redis://:s3cret@host", "redis_password_file", "keep one"),
        ("redis://host", "redis_password_file", "redis_password_file: .* one line"),
        ("redis://host", "redis_sentinel_password_file", "names no Sentinel"),
        ("redis+sentinel://host/main", "redis_sentinel_password_file", "redis_sentinel_password_file: .* one line"),
        ("redis://host", "redis_ca", "not for TLS"),
        ("rediss://host", "redis_ca", "redis_ca: cannot use"),
        ("rediss://host", "redis_cert", "redis_cert: cannot use"),
        ("rediss://host", "redis_key", "set redis_cert too"),
    ],
)
def test_wrong_settings_show_no_password(tmp_path, url, files, said):
    (tmp_path / "file").write_text("s3cret\nand more")
    with pytest.raises(Problem, match=said) as caught:
        connect(Settings(redis=url, **dict.fromkeys(files.split(), tmp_path / "file")))
    assert "s3cret" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("key", ["redis_password_file", "redis_ca", "redis_cert"])
def test_a_missing_file_is_named(tmp_path, key):
    with pytest.raises(Problem, match=f"{key}: cannot read"):
        connect(Settings(redis="rediss://host", **{key: tmp_path / "none"}))


@pytest.mark.parametrize(
    "url", ["redis://[::1]/", "REDISS://u@a_b.", "redis+sentinel://a,b:1/m/1", "redis+cluster://a,b"]
)
async def test_a_client_that_was_never_used_closes(url):
    await close(connect(Settings(redis=url)))
