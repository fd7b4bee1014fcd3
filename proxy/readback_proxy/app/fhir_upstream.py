"""The connections to one FHIR upstream, with its own certificates and credential."""

import contextlib

from readback_exporters.prometheus import Metrics
from readback_proxy.checks.reads import Reads
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.credentials.from_settings import own_credential
from readback_proxy.credentials.own import NoCredential
from readback_proxy.net.tls import tls_context
from readback_proxy.net.upstream import Upstream
from readback_proxy.relay.forwarding import Forwarder


class FhirUpstream:
    def __init__(self, config: RuntimeConfig, metrics: Metrics) -> None:
        """This opens nothing yet, and raises `Problem` for a file that cannot be used."""
        self.config, settings = config, config.settings
        tls, self._own = tls_context(settings), own_credential(settings)
        forwarding = Upstream(settings.upstream, tls, connect=settings.connect_timeout, idle=settings.upstream_timeout)
        following = Upstream(settings.upstream, tls, total=settings.read_timeout)
        self._pools, self.counts = (forwarding, following), metrics.of_server(settings.server)
        self.forwarder = Forwarder(forwarding, self._own)
        self.reads = Reads(following, self._own, settings.read_rate, self.counts.on_read)

    @property
    def is_signed_in(self) -> bool:
        return self._own is None or self._own.is_healthy

    async def sign_in(self) -> None:
        with contextlib.suppress(NoCredential):  # which is logged, and tried again by each read
            if self._own:
                await self._own.secret()

    async def close(self) -> None:
        if self._own:
            await self._own.close()
        for pool in self._pools:
            await pool.close()
