"""Builds Readback's own credential from the settings, if they give it one."""

import ssl
from typing import Any

from readback_proxy.config.settings import Settings
from readback_proxy.credentials.aws import AwsSignature
from readback_proxy.credentials.oauth import OAuth
from readback_proxy.credentials.own import OwnCredential, TokenFile
from readback_proxy.net.tls import tls_context


def own_credential(settings: Settings) -> OwnCredential[Any] | None:
    if settings.read_token_file:
        return TokenFile(settings.read_token_file)
    if settings.oauth_client_id:
        tls = tls_context(settings)
        if isinstance(tls, ssl.SSLContext):  # a private FHIR server often has a public token server
            tls.load_default_certs()
        return OAuth(settings, tls)
    return AwsSignature.for_fhir(settings) if settings.aws_region else None
