"""Signs requests with AWS Signature Version 4. A signature covers the host, so the agent's is void after a proxy."""

import asyncio
import re
from pathlib import Path
from typing import Any, Self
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

    def __init__(self, prefix: str, url: str, service: str, region: str, keys_file: Path | None) -> None:
        """`prefix` begins the names of its settings. With no file, the keys are found as the AWS SDKs find them."""
        super().__init__()
        try:
            import botocore.auth  # noqa: F401
        except ImportError as error:
            raise Problem(f"{prefix}_region: signing needs the extra `aws`; {install_advice('aws')}") from error
        self._origin, self._scope = Base(url).origin, (service, region)
        self._file_setting, self._file = f"{prefix}_keys_file", keys_file
        self._provider: Any = None
        if keys_file:
            self._keys()  # so that a bad file fails at start-up, and not at the first read

    @classmethod
    def for_fhir(cls, settings: Settings) -> Self:
        return cls("aws", settings.upstream, settings.aws_service, settings.aws_region, settings.aws_keys_file)

    @classmethod
    def for_model(cls, settings: Settings) -> Self:
        region, keys_file = settings.model_aws_region, settings.model_aws_keys_file
        return cls("model_aws", settings.model_upstream, "bedrock", region, keys_file)

    async def headers(
        self, method: str, target: str, body: bytes = b"", covered: dict[str, str] | None = None
    ) -> dict[str, str]:
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest

        # AWS verifies the query in its own canonical encoding, so the signer is given the decoded parameters.
        path, _, query = target.partition("?")
        request = AWSRequest(method, self._origin + path, covered, body, parse_qsl(query, keep_blank_values=True))
        SigV4Auth(await self.secret(), *self._scope).add_auth(request)
        return dict(request.headers)

    async def sign(self, method: str, target: str, headers: CIMultiDict[str], body: bytes) -> None:
        """Replace the signature in `headers`. Raises `NoCredential`."""
        unsign(headers)
        covered = {name: value for name, value in headers.items() if name.lower().startswith(("x-amz", "content-type"))}
        headers.update(await self.headers(method, target, body, covered))

    async def _fetch(self) -> tuple[Any, float]:
        try:
            return await asyncio.to_thread(self._keys), FILE_LIFETIME if self._file else LIFETIME
        except Exception as error:
            fix = str(error) if isinstance(error, Problem) else "check the role of the pod or the machine"
            raise NoCredential("its AWS keys could not be had", fix) from error

    def _keys(self) -> Any:
        if self._file:
            return _read_keys(self._file_setting, self._file)
        import botocore.session

        self._provider = self._provider or botocore.session.get_session().get_credentials()
        return self._provider.get_frozen_credentials()


def is_signed(headers: CIMultiDict[str]) -> bool:
    return headers.get("Authorization", "").startswith("AWS4-")


def unsign(headers: CIMultiDict[str]) -> None:
    for name in _SIGNATURE_HEADERS:
        headers.popall(name, None)


def _read_keys(setting: str, path: Path) -> Any:
    from botocore.credentials import ReadOnlyCredentials

    found = [(name.lower(), value) for name, value in _KEY_LINE.findall(read_text(setting, path))]
    keys = dict(found)
    if [name for name, _ in found].count("access_key_id") != 1 or "secret_access_key" not in keys:
        wanted = "one aws_access_key_id and one aws_secret_access_key, each as `name = value`"
        raise Problem(f"{setting}: {path} must hold {wanted}")
    return ReadOnlyCredentials(keys["access_key_id"], keys["secret_access_key"], keys.get("session_token"))
