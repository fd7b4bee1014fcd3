"""Who gets in, what they may do, and what the ledger keeps of it."""

import pytest

from readback_proxy.base.errors import Problem
from readback_proxy.config.settings import Settings
from readback_proxy.console import sign_in
from support.console import TOKENS, Visitor, faulty, tokens_file
from support.product import readback

SECRET = "from-the-sign-on-proxy"
SIGN_ON = {
    "sign_on_header": "X-User",
    "sign_on_groups_header": "X-Groups",
    "sign_on_viewers": ("vera@example.org",),
    "sign_on_reviewers": ("group:pharmacy",),
}


@pytest.fixture
def guarded(start, ehr, tmp_path):
    async def begin(**given):
        proxy = await start(ehr.base, tokens_file=tokens_file(tmp_path), **given)
        proxy.admin_headers = {"Authorization": f"Bearer {TOKENS['reviewer']}"}
        return proxy, (await faulty(proxy))["id"]

    return begin


@pytest.fixture
def secret(tmp_path):
    (tmp_path / "secret").write_text(f"{SECRET}\n")
    return {"sign_on_secret_file": tmp_path / "secret"}


async def test_nothing_is_shown_or_done_before_sign_in(guarded):
    proxy, finding = await guarded()
    visitor, write = Visitor(proxy), (await proxy.writes())[0]["id"]
    for path in ("", f"findings/{finding}", f"writes/{write}", f"patients/{write}", "runs", "scorecards", "nowhere"):
        page = await visitor.get(path)
        assert (page.status, "Your token" in page.text, "warfarin" in page.html) == (401, True, False)
    assert (await visitor.post(f"act/{finding}", do="acknowledge")).status == 401
    assert "That token is not valid" in (await visitor.post("sign-in", token="wrong")).text
    assert await proxy.states() == ["not_stored open"]


async def test_sign_in_leads_to_the_page_that_was_asked_for_and_never_elsewhere(guarded):
    proxy, finding = await guarded()
    visitor = Visitor(proxy)
    assert (await visitor.sign_in("viewer", back=f"findings/{finding}")).url == f"{proxy.admin}/findings/{finding}"
    assert ("HttpOnly" in visitor.cookie, TOKENS["viewer"] in visitor.cookie) == (True, False)
    for back in ("//elsewhere.invalid", "/elsewhere", "https://elsewhere.invalid", "\\elsewhere", "a/..", "\r\nX: y"):
        assert (await visitor.sign_in("viewer", back=back)).url == f"{proxy.admin}/"
    assert (await proxy.call("GET", f"{proxy.admin}/api/v1/writes", headers=visitor.headers)).status == 401


@pytest.mark.parametrize("ending", ["sign-out", "time", "token"])
async def test_a_session_ends(guarded, tmp_path, monkeypatch, ending):
    proxy, _ = await guarded()
    monkeypatch.setattr(sign_in, "LIFETIME", 0 if ending == "time" else 600)
    await (visitor := Visitor(proxy)).sign_in("viewer")
    copy = Visitor(proxy, **visitor.headers)
    if ending == "sign-out":
        await visitor.post("sign-out")
    elif ending == "token":
        (tmp_path / "tokens.yaml").write_text((tmp_path / "tokens.yaml").read_text().partition("\n")[2])
        await proxy.sidecar.config.reload()
    assert (await copy.get()).status == 401


@pytest.mark.parametrize("verb", ["acknowledge", "resolve", "retract", "suppress", "recheck", "reopen", "lift"])
async def test_a_viewer_cannot_act_even_with_a_form_of_their_own(guarded, verb):
    proxy, finding = await guarded()
    await (visitor := Visitor(proxy)).sign_in("viewer")
    page = await visitor.post(f"act/{finding}", do=verb, reason="Because.", hours=1)
    assert (page.status, "You have view-only access" in page.text) == (403, True)
    assert await proxy.states() == ["not_stored open"]


@pytest.mark.parametrize(
    "forged",
    [
        {"seal": ""},
        {"seal": "é"},
        {"headers": {"Origin": "http://elsewhere.invalid"}},
        {"headers": {"Origin": "null"}},
        {"headers": {"Sec-Fetch-Site": "cross-site"}},
        {"headers": {"Sec-Fetch-Site": "same-site"}},
    ],
)
async def test_a_form_from_another_site_does_nothing(proxy, forged):
    finding, visitor = await faulty(proxy), Visitor(proxy)
    assert (await visitor.post(f"act/{finding['id']}", do="acknowledge", **forged)).status == 403
    assert await proxy.states() == ["not_stored open"]
    await visitor.post(f"act/{finding['id']}", {"Origin": proxy.admin}, do="acknowledge")
    assert await proxy.states() == ["not_stored acknowledged"]


async def test_the_ledger_has_who_viewed_and_who_acted(guarded, folder):
    proxy, finding = await guarded()
    await (viewer := Visitor(proxy)).sign_in("viewer")
    await viewer.get(f"findings/{finding}")
    await viewer.get(f"findings/{finding}")
    await (reviewer := Visitor(proxy)).sign_in("reviewer")
    page = await reviewer.post(f"act/{finding}", do="acknowledge", by="someone else", back=f"findings/{finding}")
    assert "Seen by the viewer" in page.text
    [step] = (await proxy.findings())[0]["history"]
    assert (step["by"], step["token"]) == ("the reviewer", "the reviewer")
    seen = (await readback("views", "--data-dir", folder, "--json")).json["items"]
    assert [(one["by"], one["page"]) for one in seen if finding in one["shown"]] == [
        ("the reviewer", "api"),
        ("the viewer", "inbox"),
        ("the viewer", "findings"),
        ("the reviewer", "inbox"),
        ("the reviewer", "findings"),
    ]
    assert "the viewer" in (await readback("views", "--data-dir", folder)).out
    assert TOKENS["viewer"].encode() not in proxy.bytes_on_disk()


@pytest.mark.parametrize(
    ("headers", "sees", "acts"),
    [
        ({"X-User": "Vera@example.org"}, 200, 403),
        ({"X-User": "pia@example.org", "X-Groups": "staff, pharmacy"}, 200, 200),
        ({"X-User": "group:pharmacy"}, 403, 403),
        ({"X-User": "nobody@example.org", "X-Groups": "staff"}, 403, 403),
        ({"X-User": "", "X-Groups": "pharmacy"}, 401, 401),
        ({"X-User": "pia@example.org", "X-Groups": "pharmacy", "X-Readback-Sign-On": "a guess"}, 401, 401),
    ],
)
async def test_a_sign_on_proxy_names_the_user(guarded, secret, headers, sees, acts):
    proxy, finding = await guarded(**SIGN_ON, **secret)
    visitor = Visitor(proxy, **{"X-Readback-Sign-On": SECRET} | headers)
    assert (await visitor.get()).status == sees
    assert (await visitor.post(f"act/{finding}", do="acknowledge")).status == acts
    assert [step["by"] for step in (await proxy.findings())[0]["history"]] == [headers["X-User"]] * (acts == 200)
    assert (await proxy.call("GET", f"{proxy.admin}/api/v1/writes", headers=visitor.headers)).status == 401


@pytest.mark.parametrize(("network", "status"), [("127.0.0.0/8", 200), ("192.0.2.0/24", 401)])
async def test_the_header_counts_only_from_the_proxys_network(guarded, secret, network, status):
    proxy, _ = await guarded(**SIGN_ON, **secret, sign_on_proxies=(network,))
    assert (await Visitor(proxy, **{"X-User": "vera@example.org", "X-Readback-Sign-On": SECRET}).get()).status == status


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        (SIGN_ON, "the agent, or anyone, could send that header"),
        (SIGN_ON | {"sign_on_proxies": ("0.0.0.0/0",)}, "the agent, or anyone, could send that header"),
        (SIGN_ON | {"sign_on_proxies": ("ingress",)}, "sign_on_proxies: this is no address"),
        ({"sign_on_header": "X-User"}, "nobody has a role"),
        ({"sign_on_viewers": ("*",)}, "set sign_on_header too"),
        ({"ehr_url": "https://ehr.example.org/{mrn}"}, "there is no {mrn}"),
        ({"ehr_url": "https://{patient}/"}, "a fixed host"),
        ({"ehr_url": "javascript://x/{patient}"}, "a fixed host"),
        ({"ehr_url": "https://u:pw@ehr.example.org/{patient}"}, "no user name"),
        ({"ehr_url": "https://ehr.example.org/{record_number}", "locate_patients": False}, "locate_patients"),
        (SIGN_ON | {"sign_on_groups_header": ""}, "nobody is in group:"),
        (SIGN_ON | {"sign_on_header": "X-User:"}, "no header's name"),
        (SIGN_ON | {"sign_on_viewers": ("*@example.org",)}, "no pattern"),
        ({"console_url": "https://{pod}.example.org"}, "the one placeholder"),
        ({"console_url": "readback.example.org"}, "console_url"),
    ],
)
def test_unsafe_settings_are_refused(given, problem):
    with pytest.raises(Problem, match=problem):
        Settings(**{"upstream": "http://127.0.0.1:1"} | given).check_for_serving()
