"""With no token in the settings, Readback makes one. The API and the console are never open."""

import asyncio
import json
import os
import pty
import re
import sys

import pytest

from readback_proxy.config import own_token
from readback_proxy.console import sign_in
from support import interface
from support.console import TOKENS, Visitor, faulty, tokens_file
from support.fhir import order
from support.product import ANY_PORT, TIMEOUT, Proxy, as_process, in_process, readback, session, started, until


def stranger(proxy):
    return Proxy(proxy.http, proxy.origin, proxy.admin, "", None)


async def follow(proxy, link):
    return await Visitor(proxy, is_stranger=True).get(link.removeprefix(f"{proxy.admin}/"))


async def test_the_agent_gets_only_probes_metrics_and_the_sign_in_page(proxy):
    finding, answered = await faulty(proxy), set()
    for route in interface.routes(proxy):
        method, path = route.split()
        url = proxy.admin + path.replace("ID", finding["id"]).replace("{name}", "icon.svg")
        for headers in ({}, {"Authorization": "Bearer "}):
            answer = await proxy.call(method, url, {} if method == "POST" else None, headers)
            assert b"warfarin" not in answer.body
            answered |= {route} if answer.status != 401 else set()
    assert answered == {"GET /healthz", "GET /readyz", "GET /metrics", "GET /assets/{name}"}
    assert await proxy.states() == ["not_stored open"]


async def test_the_token_is_private_outlasts_a_restart_and_is_written_nowhere_else(ehr, folder):
    async with as_process(ehr.base, folder, "--settle", "0", "--log-level", "debug") as proxy:
        await faulty(proxy)
        link = (await readback("console", "--data-dir", folder)).out.strip()
        assert "warfarin" in (await follow(proxy, link)).text
        public = await proxy.metrics() + proxy.log.read_text()
        assert [word for word in (proxy.own_token, "sign-in") if word in public] == []
        assert (proxy.own_token in link, proxy.bytes_on_disk().count(proxy.own_token.encode())) == (False, 1)
    assert (folder / own_token.FILE).stat().st_mode & 0o777 == 0o600
    async with in_process(ehr.base, folder) as again:
        assert again.own_token == proxy.own_token


@pytest.mark.parametrize(("content", "mode"), [("", 0o600), ("short", 0o600), ("\xff", 0o600), ("a" * 48, 0o644)])
def test_a_file_that_is_damaged_or_that_others_could_read_is_replaced(tmp_path, content, mode):
    (path := tmp_path / own_token.FILE).write_text(content, "latin-1")
    path.chmod(mode)
    assert own_token.read_or_make(tmp_path) == own_token.read(tmp_path) != content
    assert (list(tmp_path.iterdir()), path.stat().st_mode & 0o777) == ([path], 0o600)


async def test_a_token_that_cannot_be_saved_stops_no_order_and_opens_nothing(start, ehr, folder, caplog):
    (folder / own_token.FILE).mkdir(parents=True)
    proxy = await start(ehr.base)
    assert (await proxy.fhir("POST MedicationRequest", order())).status == 201
    assert (await stranger(proxy).api("writes")).status == 401
    assert ("cannot be saved" in caplog.text, proxy.own_token in caplog.text) == (True, False)


async def test_it_is_saved_once_it_can_be_and_again_when_the_folder_was_removed(start, ehr, folder):
    (folder / own_token.FILE).mkdir(parents=True)
    proxy = await start(ehr.base)
    for change in ((folder / own_token.FILE).rmdir, lambda: folder.rename(folder.with_name("gone"))):
        change()
        await until(lambda: own_token.read(folder) == proxy.own_token)
        link = (await readback("console", "--data-dir", folder)).out.strip()
        assert ((await follow(proxy, link)).status, (await stranger(proxy).api("writes")).status) == (200, 401)


async def test_passthrough_without_a_ledger_is_closed_too(start, ehr, folder):
    folder.write_text("a file, where a folder should be")
    proxy = await start(ehr.base, mode="passthrough")
    assert (await proxy.fhir("POST MedicationRequest", order())).status == 201
    assert [(await one.api("reload", {})).status for one in (stranger(proxy), proxy)] == [401, 200]


async def test_it_is_valid_only_while_the_settings_give_no_token(proxy, tmp_path):
    for given, status in ((tokens_file(tmp_path), 401), (None, 200)):
        proxy.settings["tokens_file"] = given
        await proxy.sidecar.config.reload()
        assert [(await one.api("status")).status for one in (stranger(proxy), proxy)] == [401, status]


async def test_removing_the_last_configured_token_revokes_it_and_makes_a_new_one(start, ehr, folder):
    proxy = await start(ehr.base, admin_token="sesame")
    assert not (folder / own_token.FILE).exists()
    proxy.settings["admin_token"], proxy.admin_headers = "", {"Authorization": "Bearer sesame"}
    await proxy.sidecar.config.reload()
    assert (await proxy.api("status")).status == 401
    assert (await readback("mode", "enforce", "--data-dir", folder, "--json")).json["mode"] == "enforce"


async def test_a_link_works_once_and_not_for_long(proxy, monkeypatch):
    link = (await proxy.api("sign-in", {})).json["url"]
    assert [(await follow(proxy, link)).status for _ in range(2)] == [200, 401]
    monkeypatch.setattr(sign_in, "LINK_LIFETIME", 0)
    assert "too old" in (await follow(proxy, (await proxy.api("sign-in", {})).json["url"])).text


async def test_a_link_gives_the_role_of_the_token_that_asked_for_it(start, ehr, folder, tmp_path):
    proxy = await start(ehr.base, tokens_file=tokens_file(tmp_path))
    assert "wants a token" in (await readback("console", "--data-dir", folder)).errors
    link = (await readback("console", "--data-dir", folder, "--admin-token", TOKENS["viewer"], "--json")).json["url"]
    assert "the viewer viewer" in (await follow(proxy, link)).text


async def test_a_person_at_a_terminal_is_given_a_link(ehr, folder):
    ours, theirs = pty.openpty()
    flags = ("--upstream", ehr.base, "--data-dir", folder, "--listen", ANY_PORT, "--admin-listen", ANY_PORT)
    with os.fdopen(ours) as screen:
        async with started("serve", *flags, stderr=theirs), session() as http:
            os.close(theirs)
            links = (found for line in screen if (found := re.search(r"(http\S+)/sign-in\S+", line)))
            link = await asyncio.wait_for(asyncio.to_thread(next, links), TIMEOUT)
            assert (await follow(Proxy(http, "", link[1], "", None), link[0])).status == 200


async def test_an_agent_under_run_cannot_use_the_commands_although_it_is_the_same_user(ehr, folder):
    folder.mkdir()
    own_token.read_or_make(folder)  # as an earlier `serve` would have
    agent = (sys.executable, "-m", "readback_proxy", "mode", "passthrough", "--data-dir", folder)
    result = await readback("run", "--upstream", ehr.base, "--data-dir", folder, "--json", "--", *agent)
    assert (json.loads(result.out)["agent_exit_code"], "wants a token" in result.errors) == (2, True)
