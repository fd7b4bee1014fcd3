"""Builds Readback's own credential from the settings, if they give it one."""

import ssl
from typing import Any

from readback_proxy.config.settings import Settings
from readback_proxy.credentials.aws import Aws
from readback_proxy.credentials.oauth import OAuth
from readback_proxy.credentials.own import Own, TokenFile
from readback_proxy.net.tls import tls_context


def own_credential(settings: Settings) -> Own[Any] | None:
    if settings.read_token_file:
        return TokenFile(settings.read_token_file)
    if settings.oauth_client_id:
        tls = tls_context(settings)
        if isinstance(tls, ssl.SSLContext):  # a private FHIR server often has a public token server
            tls.load_default_certs()
        return OAuth(settings, tls)
    return Aws(settings) if settings.aws_region else None
