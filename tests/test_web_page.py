"""The page in headless Chromium, against real servers."""

import os
import re
import shutil
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from commands import EXAMPLES
from duoyi_server import serving
from playwright.sync_api import expect, sync_playwright

from duoyi.search import Index

MARKUP = "𠮷🍎<script>document.title=1</script><img src=x onerror=alert(1)>熊猫爱吃竹子"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        reason = "chromium is not on PATH; install it to test the page."
        if os.environ.get("CI", "").lower() in {"true", "1"}:
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def url(browser, tmp_path_factory):
    with Index(folder := tmp_path_factory.mktemp("page")) as index:
        index.index(EXAMPLES)
        index.add([{"id": "<b>id</b>", "text": MARKUP, "<i>": "x", "note": "<u>" + "long" * 99}])
    with serving(folder) as url:
        yield url


@pytest.fixture
def page(browser):
    """Any script error, breach of the security policy or call to another host fails the test."""
    page, faults = browser.new_page(locale="en-GB"), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
    page.on("request", lambda r: urlsplit(r.url).hostname == "127.0.0.1" or faults.append(r.url))
    yield page
    page.close()
    assert not faults


def settled(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    return page


def visit(page, url, **state):
    page.goto(f"{url}/?{urlencode(state)}")
    return settled(page)


def state_of(page):
    return parse_qs(urlsplit(page.evaluate("location.href")).query)


def texts(page):
    return settled(page).locator(".hit .text").all_text_contents()


def test_typing_searches_and_a_chip_switches_the_sense(page, url):
    visit(page, url).keyboard.type("𠮷🍎苹果15发布新手机")
    expect(page).to_have_title("𠮷🍎苹果15发布新手机 · duoyi")
    chosen = settled(page).locator(".chip[aria-label=苹果] [aria-current]")
    expect(chosen).to_contain_text("公司")
    before = texts(page)

    page.get_by_role("link", name="水果").press("Enter")
    expect(chosen).to_contain_text("水果")
    expect(chosen).to_be_focused()
    assert re.fullmatch(r"𠮷🍎苹果#\d 15发布新手机", page.input_value("#query"))
    glosses = page.locator(".hit rt").evaluate_all("all => all.map(each => each.dataset.gloss)")
    assert set(glosses) == {"水果"}
    assert f"({len(texts(page))})" in chosen.text_content()

    page.get_by_role("link", name="pinned").click()
    assert page.input_value("#query") == "𠮷🍎苹果 15发布新手机"
    page.go_back()
    page.go_back()
    expect(page.locator("#query")).to_have_value("𠮷🍎苹果15发布新手机")
    assert texts(page) == before


def test_unfinished_text_of_an_input_method_is_not_searched(page, url):
    page.clock.install()
    asked = []
    page.on("request", lambda r: asked.extend(parse_qs(urlsplit(r.url).query).get("q", [])))
    session = visit(page, url).context.new_cdp_session(page)
    session.send(
        "Input.imeSetComposition", {"text": "ping", "selectionStart": 4, "selectionEnd": 4}
    )
    page.clock.run_for(5000)
    assert page.input_value("#query") == "ping" and not state_of(page)
    session.send("Input.insertText", {"text": "苹果"})
    expect(page.locator(".group h2").first).to_have_text(re.compile(r"苹果.+\d sentences"))
    assert set(asked) == {"苹果"}


def test_a_slow_answer_does_not_replace_a_later_one(page, url):
    held = []
    page.route("**/api/search?q=slow*", lambda route: held.append(route))
    with page.expect_request("**/api/search?q=slow*"):
        visit(page, url).fill("#query", "slow")
    expect(page.locator("main")).to_have_attribute("aria-busy", "true")
    with page.expect_event("requestfailed"):
        page.fill("#query", "熊猫")
    assert texts(page)[0] == MARKUP


def test_an_opened_hit_shows_its_alignment_and_its_neighbours(page, url):
    hit = visit(page, url, q="运载火箭把卫星送上太空").locator(".hit").first
    assert "运载火箭" in hit.locator("mark[data-kind=shared]").all_text_contents()
    assert page.locator("mark[data-kind=paired]").count()
    hit.get_by_role("button", name="Details").press("Enter")
    assert hit.locator(".curves path").count() >= hit.locator("mark").count()
    expect(hit.locator(".context")).to_contain_text("发射前，技术人员")
    page.keyboard.press("Space")
    expect(hit.locator(".reasons")).to_have_count(0)
    page.keyboard.press("/")
    expect(page.locator("#query")).to_be_focused()


def test_markup_stays_text_and_offsets_count_code_points(page, url):
    hit = visit(page, url, q="<script>熊猫").locator(".hit").first
    hit.locator(".opener").click()
    assert hit.locator(".text").text_content() == MARKUP
    assert hit.locator("mark[data-kind=shared]").all_text_contents() == ["script", "script", "熊猫"]
    expect(hit.locator(".about")).to_contain_text("<b>id</b>")
    assert not page.locator("main :is(script, img, u)").count()
    visit(page, url, view="word", q="熊猫").locator(".plot").press("ArrowRight")
    assert page.locator("figcaption .text").text_content() == MARKUP
    assert not page.locator("main :is(script, img)").count()


def test_the_url_holds_pages_filters_and_language(page, url):
    first = texts(visit(page, url, q="手机和电脑"))
    page.get_by_role("link", name="Next").click()
    second = texts(page)
    assert len(first) == 10 and second and not set(first) & set(second)
    page.reload()
    assert texts(page) == second

    page.get_by_role("button", name="Filters").click()
    page.get_by_label("One hit a document").check()
    page.get_by_label("Metadata").fill("price>3000")
    page.keyboard.press("Enter")
    assert len(texts(page)) == 3
    page.get_by_title("Only team=数码").first.click()
    page.get_by_role("link", name="中文").click()
    assert state_of(page) == {
        "q": ["手机和电脑"],
        "where": ["price>3000", "team=数码"],
        "per_document": ["true"],
        "lang": ["zh"],
    }
    page.reload()
    page.get_by_role("link", name="取消筛选：price>3000").click()
    assert len(texts(page)) == 4


def test_the_page_of_a_word(page, url):
    visit(page, url, q="苹果很甜").get_by_title("See the senses of 苹果").click()
    expect(page.locator(".card h2")).to_contain_text(["水果", "公司"])
    assert page.locator(".card .near a").count() and page.locator(".card .bar").count() == 4
    assert page.locator(".point").count() == page.locator(".concordance li").count() == 10
    fills = page.locator(".point").evaluate_all("all => all.map(p => getComputedStyle(p).fill)")
    assert len(set(fills)) == 2
    page.locator(".point path").first.hover()
    expect(page.locator("figcaption b")).to_have_text(re.compile("[苹蘋]果"))
    page.locator("#tab-2").click()
    assert set(settled(page).locator(".concordance .sense").all_text_contents()) == {"公司"}
    visit(page, url, view="word", q="的").get_by_role("link", name="Next").click()
    expect(page.locator(".pager")).to_contain_text("21 to")


def test_nothing_overflows_a_phone(page, url):
    page.set_viewport_size({"width": 340, "height": 700})
    for state in ({}, {"view": "word", "q": "窗口"}, {"q": "熊猫弹出窗口"}):
        visit(page, url, **state).click("#filters-toggle")
        page.locator(".opener").evaluate_all("all => all.forEach(each => each.click())")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_empty_results_and_a_bad_query_say_so(page, url):
    expect(visit(page, url, q="苹果", where="a=b").locator("main")).to_contain_text("fewer filters")
    expect(visit(page, url, q="苹果#9").locator("main")).to_contain_text("has no sense #9")


def test_from_a_token_and_no_index_to_a_stopped_server(page, tmp_path, little_model):
    main = page.locator("main")
    with serving(tmp_path / "index", token="a-token") as url:
        visit(page, url, q="火箭")
        for token, answer in (("wrong", "That token is wrong"), ("a-token", "no index yet")):
            page.keyboard.type(f"{token}\n")
            expect(main).to_contain_text(answer)
        with Index(tmp_path / "index") as index:
            index.add(["火箭升空了。"], little_model)
        page.reload()
        assert texts(page) == ["火箭升空了。"]
        assert "a-token" not in page.url
    page.fill("#query", "升空")
    expect(main).to_contain_text("The server does not answer")
