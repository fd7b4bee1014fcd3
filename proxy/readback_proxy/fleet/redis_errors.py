"""What went wrong with Redis, in words for a log."""

import re
import ssl
from typing import Any

from redis import exceptions as faults
from redis.asyncio.sentinel import MasterNotFoundError

from readback_proxy.base.errors import Problem

# OSError includes the TimeoutError of a caller's asyncio.timeout.
TROUBLE = (faults.RedisError, faults.RedisClusterException, OSError)

_LOST = "Redis is unreachable, or the connection was lost; check redis, and whether it needs rediss or redis_cert"
_FAILOVER = "Redis has no master to write to; if that outlasts a failover, check redis"
_NO_CLUSTER = "Cluster mode is not enabled"
# The first that fits counts. redis-py makes several refusals a kind of ConnectionError.
_CAUSES: tuple[tuple[Any, str, bool, str], ...] = (
    (ssl.SSLCertVerificationError, "mismatch", False, "the certificate is for another host; check redis"),
    (ssl.SSLCertVerificationError, "", False, "untrusted certificate; check redis_ca"),
    (ssl.SSLError, "ALERT", False, "Redis refused the client certificate; check redis_cert"),
    (ssl.SSLError, "WRONG_VERSION", False, "Redis does not speak TLS there; check redis"),
    (faults.AuthenticationError, "", False, "wrong or missing password; check redis_password_file and the user"),
    (faults.NoPermissionError, "", False, "no permission; check the ACL of the user in redis, and fleet"),
    (faults.OutOfMemoryError, "", False, "Redis is out of memory; check its maxmemory, and that a hub runs"),
    (faults.MaxClientsReachedError, "", False, "Redis has too many clients; check its maxclients"),
    (faults.MaxConnectionsError, "", False, "too many commands are waiting for Redis"),
    (faults.AskError, "", False, "Redis is a cluster; use redis+cluster:// in redis"),
    (faults.InvalidResponse, "", False, "what answers is not Redis; check redis"),
    (faults.ResponseError, "^DB index|^SELECT is not", False, "Redis has no such database; check redis"),
    (faults.RedisClusterException, _NO_CLUSTER, False, "Redis is no cluster; use redis:// in redis"),
    (faults.BusyLoadingError, "", True, "Redis is still loading its data"),
    (MasterNotFoundError, "", True, "no Sentinel answers with a master; if that outlasts a failover, check redis"),
    (
        (faults.ReadOnlyError, faults.ClusterError, faults.TryAgainError, faults.SlotNotCoveredError),
        "",
        True,
        _FAILOVER,
    ),
    (faults.ResponseError, "^UNBLOCKED force", True, _FAILOVER),
    (faults.RedisClusterException, "^All slots|^startup_nodes could not", True, _FAILOVER),
    ((faults.TimeoutError, TimeoutError), "", True, "Redis did not answer in time; check redis and the network"),
    ((faults.ConnectionError, faults.RedisClusterUnreachableError, OSError), "", True, _LOST),
)


def is_disconnection(error: BaseException) -> bool:
    """Whether the connection was lost, timed out or failed over, as against being refused something."""
    return _diagnosis(error)[0]


def cause(error: BaseException) -> str:
    """Words for a log. The error's own are never used, since they may quote a command."""
    return _diagnosis(error)[1]


def _diagnosis(error: BaseException) -> tuple[bool, str]:
    chain = [error]
    # The cluster client says that there is no cluster whatever the refusal was.
    while inner := chain[-1].__cause__ or (_NO_CLUSTER in str(chain[-1]) and chain[-1].__context__):
        if inner in chain:
            break
        chain.append(inner)
    if problem := next((one for one in chain if isinstance(one, Problem)), None):
        return False, str(problem)
    for kind, pattern, is_lost, words in _CAUSES:
        if any(isinstance(one, kind) and re.search(pattern, str(one)) for one in chain):
            return is_lost, words
    if not isinstance(error, TROUBLE):
        return False, type(error).__name__
    return False, f"Redis refused a command ({getattr(error, 'status_code', None) or type(error).__name__})"
