"""Classifies errors from Redis, and explains them for the log."""

import logging
import re
import ssl
from typing import Any

from redis import exceptions
from redis.asyncio.sentinel import MasterNotFoundError

from readback_proxy.base.errors import Problem

# OSError includes the TimeoutError of a caller's asyncio.timeout.
REDIS_ERRORS = (exceptions.RedisError, exceptions.RedisClusterException, OSError)

_LOST = "Redis is unreachable, or the connection was lost; check redis, and whether it needs rediss or redis_cert"
_FAILOVER = "Redis has no master to write to; if that outlasts a failover, check redis"
_NO_CLUSTER = "Cluster mode is not enabled"
# Each row has an error type, a pattern for its text, whether it is a disconnection, and the explanation. The first
# that fits counts, since redis-py makes several refusals a kind of ConnectionError.
_CAUSES: tuple[tuple[Any, str, bool, str], ...] = (
    (ssl.SSLCertVerificationError, "mismatch", False, "the certificate is for another host; check redis"),
    (ssl.SSLCertVerificationError, "", False, "untrusted certificate; check redis_ca"),
    (ssl.SSLError, "ALERT", False, "Redis refused the client certificate; check redis_cert"),
    (ssl.SSLError, "WRONG_VERSION", False, "Redis does not speak TLS there; check redis"),
    (exceptions.AuthenticationError, "", False, "wrong or missing password; check redis_password_file and the user"),
    (exceptions.NoPermissionError, "", False, "no permission; check the ACL of the user in redis, and fleet"),
    (exceptions.OutOfMemoryError, "", False, "Redis is out of memory; check its maxmemory, and that a hub runs"),
    (exceptions.MaxClientsReachedError, "", False, "Redis has too many clients; check its maxclients"),
    (exceptions.MaxConnectionsError, "", False, "too many commands are waiting for Redis"),
    (exceptions.AskError, "", False, "Redis is a cluster; use redis+cluster:// in redis"),
    (exceptions.InvalidResponse, "", False, "what answers is not Redis; check redis"),
    (exceptions.ResponseError, "^DB index|^SELECT is not", False, "Redis has no such database; check redis"),
    (exceptions.RedisClusterException, _NO_CLUSTER, False, "Redis is no cluster; use redis:// in redis"),
    (exceptions.BusyLoadingError, "", True, "Redis is still loading its data"),
    (MasterNotFoundError, "", True, "no Sentinel answers with a master; if that outlasts a failover, check redis"),
    ((exceptions.ReadOnlyError, exceptions.ClusterError, exceptions.TryAgainError), "", True, _FAILOVER),
    (exceptions.SlotNotCoveredError, "", True, _FAILOVER),
    (exceptions.ResponseError, "^UNBLOCKED force", True, _FAILOVER),
    (exceptions.RedisClusterException, "^All slots|^startup_nodes could not", True, _FAILOVER),
    ((exceptions.TimeoutError, TimeoutError), "", True, "Redis did not answer in time; check redis and the network"),
    ((exceptions.ConnectionError, exceptions.RedisClusterUnreachableError, OSError), "", True, _LOST),
)


def is_disconnection(error: BaseException) -> bool:
    """Whether the connection was lost, timed out or failed over, and not a command refused."""
    return _diagnosis(error)[0]


def cause(error: BaseException) -> str:
    """Return an explanation for the log. It never uses the error's own text, which may quote a command."""
    return _diagnosis(error)[1]


def log_if_new(error: Exception, last_cause: str, message: str) -> str:
    """Return the cause of a retry loop's failure, and log it unless the last failure had the same cause."""
    if (found := cause(error)) != last_cause:
        is_unexpected = not isinstance(error, (*REDIS_ERRORS, Problem))
        logging.getLogger("readback.fleet").warning(message, extra={"cause": found}, exc_info=is_unexpected)
    return found


def _diagnosis(error: BaseException) -> tuple[bool, str]:
    chain = [error]
    # The cluster client reports every refusal as "no cluster", and leaves the real error in `__context__`.
    while inner := chain[-1].__cause__ or (_NO_CLUSTER in str(chain[-1]) and chain[-1].__context__):
        if inner in chain:
            break
        chain.append(inner)
    if problem := next((one for one in chain if isinstance(one, Problem)), None):
        return False, str(problem)
    for kind, pattern, is_lost, words in _CAUSES:
        if any(isinstance(one, kind) and re.search(pattern, str(one)) for one in chain):
            return is_lost, words
    if not isinstance(error, REDIS_ERRORS):
        return False, type(error).__name__
    return False, f"Redis refused a command ({getattr(error, 'status_code', None) or type(error).__name__})"
