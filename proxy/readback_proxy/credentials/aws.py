"""Signs requests with AWS Signature Version 4. A signature covers the host, so the agent's is void after a proxy."""

import asyncio
import re
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from multidict import CIMultiDict

from readback_proxy.base.errors import Problem, install_advice
from readback_proxy.base.user_files import read_text
from readback_proxy.config.settings import Settings
from readback_proxy.credentials.own import FILE_LIFETIME, NoCredential, OwnCredential
from readback_rules.fhir.addresses import Base

LIFETIME = 60.0  # botocore renews temporary keys ten minutes or more before they expire

_SIGNATURE_HEADERS = ("Authorization", "X-Amz-Date", "X-Amz-Security-Token", "X-Amz-Content-SHA256")
_KEY_LINE = re.compile(r"^[^\S\n]*(?:export\s+)?aws_(\w+)\s*[=:]\s*[\"']?([!#-&(-~]+)", re.IGNORECASE | re.MULTILINE)


class AwsSignature(OwnCredential[Any]):
    signs_forwarded = True

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        try:
            import botocore.auth  # noqa: F401
        except ImportError as error:
            raise Problem(f"aws_region: signing needs the extra `aws`; {install_advice('aws')}") from error
        self._settings, self._origin = settings, Base(settings.upstream).origin
        self._provider: Any = None
        if settings.aws_keys_file:
            _read_keys(settings.aws_keys_file)  # so that a bad file fails at start-up, and not at the first read

    async def headers(self, method: str, target: str, body: bytes = b"") -> dict[str, str]:
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest

        # AWS verifies the query in its own canonical encoding, so the signer is given the decoded parameters.
        path, _, query = target.partition("?")
        request = AWSRequest(method, self._origin + path, data=body, params=parse_qsl(query, keep_blank_values=True))
        SigV4Auth(await self.secret(), self._settings.aws_service, self._settings.aws_region).add_auth(request)
        return dict(request.headers)

    async def _fetch(self) -> tuple[Any, float]:
        try:
            return await asyncio.to_thread(self._keys), FILE_LIFETIME if self._settings.aws_keys_file else LIFETIME
        except Exception as error:
            fix = str(error) if isinstance(error, Problem) else "check the role of the pod or the machine"
            raise NoCredential("its AWS keys could not be had", fix) from error

    def _keys(self) -> Any:
        if self._settings.aws_keys_file:
            return _read_keys(self._settings.aws_keys_file)
        import botocore.session

        self._provider = self._provider or botocore.session.get_session().get_credentials()
        return self._provider.get_frozen_credentials()


def unsign(headers: CIMultiDict[str]) -> None:
    for name in _SIGNATURE_HEADERS:
        headers.popall(name, None)


def _read_keys(path: Path) -> Any:
    from botocore.credentials import ReadOnlyCredentials

    found = [(name.lower(), value) for name, value in _KEY_LINE.findall(read_text("aws_keys_file", path))]
    keys = dict(found)
    if [name for name, _ in found].count("access_key_id") != 1 or "secret_access_key" not in keys:
        wanted = "one aws_access_key_id and one aws_secret_access_key, each as `name = value`"
        raise Problem(f"aws_keys_file: {path} must hold {wanted}")
    return ReadOnlyCredentials(keys["access_key_id"], keys["secret_access_key"], keys.get("session_token"))
