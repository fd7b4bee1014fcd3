"""Keeps the agent on the proxy: rewrites Location, Content-Location and a Bundle's paging links, and nothing else."""

from multidict import CIMultiDict

from readback_rules.fhir.addresses import Base, parse_address, split_origin
from readback_rules.fhir.types import RESOURCE_TYPES

_PAGING = ("self", "first", "next", "prev", "previous", "last")


class Links:
    """Rewrites the links for one request. `home` is the proxy's URL as the agent addressed it, with any run prefix."""

    def __init__(self, base: Base, home: str, route: list[str] | None) -> None:
        self._base, self.home, self._route = base, home, route

    @property
    def may_page(self) -> bool:
        """Whether the answer may be a page of results. A stored Bundle that is read by id must keep its links."""
        route = self._route
        if route is None or route[:1] in (["metadata"], [".well-known"]):
            return False
        return not (len(route) in (2, 4) and route[0] in RESOURCE_TYPES and route[-1][0] not in "$_")

    def below_base(self, path: str) -> str:
        return f"{self.home}{self._base.path}/{path}"

    def rewrite_headers(self, headers: CIMultiDict[str], status: int) -> None:
        for name in ("Location", "Content-Location"):
            if (url := headers.get(name)) is not None and (rewritten := self._location(url, status)):
                headers[name] = rewritten

    def _location(self, url: str, status: int) -> str | None:
        if url.startswith("/") and not split_origin(self.home)[1]:
            return None  # It already leads to the proxy, and there is no prefix to keep.
        target = self._base.target(url)
        if target is None and status in (200, 201) and self._route is not None:
            address = parse_address(url)  # The server may have used its internal host name.
            if address and split_origin(url)[0] and address.resource_type in self._route[:1] and "?" not in url:
                target = self._base.path + url[len(address.base) :]
        return None if target is None else self.home + target

    def paging_link(self, relation: object, url: str | None) -> str | None:
        """Return the rewritten link, or None if it is to stay as it is."""
        if not url or relation not in _PAGING or not url.startswith(("http", "/")):
            return None
        target = self._base.page_target(url, self._route or [])
        return None if target is None else self.home + target
