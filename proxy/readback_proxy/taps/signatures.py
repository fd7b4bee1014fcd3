"""What becomes of a request to the model that the agent has signed with AWS SigV4, which covers its host and body."""

import logging
import re
from typing import Literal

from aiohttp import web
from yarl import URL

from readback_proxy.config.settings import Settings
from readback_proxy.credentials.aws import AwsSignature

# renewed: Readback signs it with keys of its own. kept: it was signed for the upstream, so nothing that the signature
# covers may change. void: it was signed for the tap, and only a gateway that does not verify it will take it.
Fate = Literal["unsigned", "renewed", "kept", "void"]

_SIGNED = re.compile(r"AWS4-\S+ .*?SignedHeaders=([^,\s]*)")
_OWN_KEYS = "set model_aws_region, with model_aws_keys_file or model_aws_default_chain"
VOID = (
    "The request was signed for Readback's address, so model_upstream refused it. To have Readback sign it again, "
    f"{_OWN_KEYS}. Or give the agent a Bedrock API key, or leave its endpoint alone and set intercept_listen."
)

log = logging.getLogger("readback.taps")


class Signatures:
    def __init__(self, settings: Settings) -> None:
        self.own = AwsSignature.for_model(settings) if settings.model_aws_region else None
        self._host = URL(settings.model_upstream).host_port_subcomponent
        self._has_warned = False

    def fate(self, request: web.BaseRequest) -> Fate:
        if not covered(request):
            return "unsigned"
        if self.own:
            return "renewed"
        return "kept" if request.headers.get("Host") == self._host and not request.raw_path.startswith("/_") else "void"

    def warn_of_no_corrections(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            log.warning(
                "a correction would void the agent's AWS signature, so false results are reported and not corrected",
                extra={"fix": _OWN_KEYS},
            )


def covered(request: web.BaseRequest) -> list[str]:
    """The headers that the agent's signature covers, in lower case."""
    found = _SIGNED.match(request.headers.get("Authorization", ""))
    return found[1].split(";") if found else []
