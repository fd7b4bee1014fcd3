"""Servers that are slow to start. Each starts when a test first needs it, and serves the rest of that worker's."""

import contextlib
import functools

import pytest

from support import keycloak, parts


@pytest.fixture(scope="session")
def hapi(tmp_path_factory):
    """Gives the base of a HAPI server. It takes the options of `parts.hapi`."""
    with contextlib.ExitStack() as stack:

        @functools.cache
        def started(version, any_reference):
            return stack.enter_context(parts.hapi(tmp_path_factory.mktemp("hapi"), version, any_reference))

        yield lambda version="R4", any_reference=False: started(version, any_reference)


@pytest.fixture(scope="session")
def realm(tmp_path_factory):
    with keycloak.realm(tmp_path_factory.mktemp("keycloak")) as made:
        yield made
