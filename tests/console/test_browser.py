"""The console in Chromium."""

import json
import re
import shutil

import pytest
from playwright.async_api import async_playwright, expect

from support.console import ADA, TOKENS, WARD, faulty, tokens_file
from support.fhir import order
from support.parts import PARTS, need
from support.product import TIMEOUT, readback, started
from support.talk import create, transcript

AXE = PARTS / "axe/node_modules/axe-core/axe.min.js"
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
MARKUP = '<img src=x onerror="document.title=1"></textarea></pre><script>document.title=1</script>'

expect.set_options(timeout=TIMEOUT * 1000)


@pytest.fixture
async def page():
    """It fails a test in which a script throws, the page's policy is broken, or anything is asked of another host."""
    need(chromium := shutil.which("chromium"), "Chromium, on PATH")
    async with async_playwright() as playwright:
        browser, problems = await playwright.chromium.launch(executable_path=chromium, args=OFFLINE), []
        page = await browser.new_page(timezone_id="Asia/Tokyo", locale="en-GB")
        page.set_default_timeout(TIMEOUT * 1000)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda said: "Content Security Policy" in said.text and problems.append(said.text))
        page.on("request", lambda asked: asked.url.startswith("http://127.0.0.1:") or problems.append(asked.url))
        yield page
        await browser.close()
    assert problems == []


@pytest.fixture
async def guarded(start, ehr, tmp_path):
    ehr.seed(*WARD)
    proxy = await start(ehr.base, tokens_file=tokens_file(tmp_path), locate_patients=True)
    proxy.admin_headers = {"Authorization": f"Bearer {TOKENS['reviewer']}"}
    return proxy


async def sign_in(page, url, role):
    await page.goto(url)
    await page.get_by_label("Your token").fill(TOKENS[role])
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("button", name="Sign out")).to_be_visible()


async def tab_to(page, target):
    await expect(target).to_be_visible()
    await page.wait_for_load_state()
    for _ in range(40):
        await page.keyboard.press("Tab")
        if await target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"the keyboard does not reach {target}")


async def serious_violations(page):
    await page.evaluate(AXE.read_text())
    found = await page.evaluate("axe.run(document, {resultTypes: ['violations']}).then(result => result.violations)")
    return [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")]


async def test_from_a_lost_order_to_its_resolution_by_keyboard(page, guarded):
    await sign_in(page, guarded.admin, "reviewer")
    await expect(page.get_by_text("Readback has not seen any orders yet")).to_be_visible()
    await faulty(guarded)
    await tab_to(page, page.get_by_role("link", name="Ada Quill"))  # which came with no reload
    await expect(page).to_have_title(re.compile(r"^\(1\) Inbox"))
    await page.keyboard.press("Enter")
    await expect(page.get_by_label("What happened")).to_contain_text(re.compile(r"warfarin 5 mg.*Nothing new", re.S))
    await expect(page.locator(".chain .broken")).to_contain_text("Stored")
    await expect(page.locator("time").first).to_contain_text("GMT+9")

    await tab_to(page, page.get_by_role("button", name="Acknowledge"))
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("Acknowledged. It has stopped paging.")).to_be_visible()
    assert await guarded.metric("open_findings", severity="critical") == 0
    await tab_to(page, page.get_by_label("What was done"))
    await page.keyboard.type("Placed by hand.")
    for key in ("Tab", "ArrowRight", "Tab", "Enter"):
        await page.keyboard.press(key)
    await expect(page.get_by_role("heading", name="This is resolved")).to_be_visible()
    [finding] = await guarded.findings()
    assert [finding["history"][-1][name] for name in ("state", "by", "reason", "reached_patient")] == [
        "resolved",
        "the reviewer",
        "Placed by hand.",
        "no",
    ]
    await page.get_by_role("link", name="Inbox").click()
    await expect(page.get_by_text("Nothing needs you")).to_be_visible()


async def test_a_viewer_cannot_acknowledge(page, guarded):
    finding = await faulty(guarded)
    await sign_in(page, f"{guarded.admin}/findings/{finding['id']}", "viewer")
    await expect(page.get_by_text("You have view-only access.")).to_be_visible()
    assert await page.get_by_role("button").all_inner_texts() == ["Sign out"]
    aim = "(form, to) => { form.action = to; Object.assign(form.lastChild, {name: 'do', value: 'acknowledge'}) }"
    await page.locator("form").evaluate(aim, f"/act/{finding['id']}")
    await page.get_by_role("button").click()
    await expect(page.get_by_role("heading", name="You have view-only access")).to_be_visible()
    assert await guarded.states() == ["not_stored open"]


async def test_an_update_keeps_what_is_being_written_and_a_lost_session_is_shown(page, guarded):
    finding = await faulty(guarded)
    await sign_in(page, f"{guarded.admin}/findings/{finding['id']}", "reviewer")
    await page.get_by_label("What was done").fill("Half a sent")
    await guarded.api(f"findings/{finding['id']}/acknowledge", {"reason": "Mine."})
    await expect(page.locator("#news")).to_contain_text("This page has changed")
    await expect(page.get_by_label("What was done")).to_have_value("Half a sent")
    await page.context.clear_cookies()
    await expect(page.locator("#news")).to_contain_text("You are signed out")


async def test_markup_in_an_order_is_shown_as_text(page, start, ehr):
    ehr.seed(ADA | {"name": [{"text": MARKUP}]})
    proxy, sent = await start(ehr.base, locate_patients=True), order(medicationCodeableConcept={"text": MARKUP})
    for run in ("first", MARKUP):
        finding = await faulty(proxy, "tenfold", sent, **{"X-Readback-Run": run, "X-Readback-Task": MARKUP})
    await proxy.submit(transcript((create(sent), MARKUP), f"I ordered {MARKUP}"), MARKUP)
    await proxy.api(f"findings/{finding['id']}/acknowledge", {"by": MARKUP, "reason": MARKUP})
    await proxy.api(f"findings/{finding['id']}/recheck", {})
    write = finding["writes"][0]
    await page.goto((await proxy.api("sign-in", {})).json["url"])
    folders = ("writes", "patients", "runs", "reruns")
    for path in ("", "writes", "runs", "reruns", f"findings/{finding['id']}", *(f"{one}/{write}" for one in folders)):
        await page.goto(f"{proxy.admin}/{path}")
        await expect(page.locator("main")).to_contain_text('<img src=x onerror="document.title=1">')
        assert await page.locator("main img, main script").count() == 0


async def test_the_demo_fills_every_page_and_each_is_accessible_and_fits_a_phone(page, guarded, folder, tmp_path):
    need(AXE.exists(), "axe-core: run `make parts`")
    async with started("demo", "--keep", "--json", "--data-dir", tmp_path / "demo") as demo:
        show = json.loads(await demo.stdout.readline())
        admin = show["admin"]
        await page.goto(show["sign_in"])
        await readback("report", "--data-dir", tmp_path / "demo", "--html", tmp_path / "report.html")
        await page.route(f"{admin}/report", lambda route: route.fulfill(path=tmp_path / "report.html"))
        of_orders = [f"{admin}/orders/{one['order']['id']}" for one in show["sequels"]]
        waiting, kinds = [f"{admin}/", *of_orders, guarded.admin, f"{admin}/report", f"{admin}/nowhere"], set()
        for url in waiting:
            if (kind := url if url in of_orders else re.sub(r"\w{20}.*|\?.*", "", url)) in kinds:
                continue
            kinds.add(kind)
            await page.goto(url)
            assert await page.locator(".empty").count() == 0, url
            links = await page.locator("a").evaluate_all("links => links.map(link => link.href.split('#')[0])")
            waiting += [link for link in links if link.startswith(admin)]
            await page.locator("details:not(.menu)").evaluate_all("all => all.forEach(one => one.open = true)")
            for width, scheme in ((1280, "light"), (360, "dark")):
                await page.set_viewport_size({"width": width, "height": 800})
                await page.emulate_media(color_scheme=scheme)
                assert await serious_violations(page) == [], (url, scheme)
                assert await page.evaluate("document.documentElement.scrollWidth") == width, url
    shown = {kind.removeprefix(f"{admin}/") for kind in kinds}
    assert {"findings/", "orders", "writes/", "patients/", "runs/", "reruns/", "scorecards", "suppressions"} <= shown
    await page.evaluate("document.body.append(document.createElement('button'))")
    assert "button-name" in dict(await serious_violations(page))
