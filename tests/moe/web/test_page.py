"""The page in Chromium, against `moe serve` as a user starts it."""

import shutil
import signal
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from moe.evaluation.queries import read_labelled

AMMETER = "прилад для вимірювання сили струму"
MARKUP = "<img src=x onerror=alert(1)>"
CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def served(model_folder, tmp_path_factory):
    folder = shutil.copytree(model_folder, tmp_path_factory.mktemp("served") / "model")
    command = [sys.executable, "-m", "moe", "serve", "--model", folder, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip(), folder
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@pytest.fixture
def page(browser, served):
    """It must raise no error, and ask nothing of any other address."""
    address, faults = served[0], []
    with browser.new_context(locale="en-GB", base_url=address) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda own: address[:-1] in own.url or faults.append(own.url))
        page.goto("/")
        expect(page.locator("#results")).to_contain_text("Use your own words")
        yield page
    assert faults == []


def first(page):
    return page.locator("article").first


def test_it_listens_on_loopback(served):
    assert served[0].startswith("http://127.0.0.1:")


def test_typing_finds_and_the_address_brings_it_back(page):
    page.keyboard.type("a/b")
    expect(page.locator("#query")).to_have_value("a/b")
    page.fill("#query", "амперм")
    expect(page.locator("#completions")).to_have_text("амперметр")
    page.fill("#query", AMMETER)
    expect(first(page)).to_contain_text("ампер·метр")
    expect(first(page).get_by_role("img", name="Experts’ shares")).to_be_visible()
    page.get_by_role("button", name="Filters").click()
    page.get_by_label("Pattern").fill("вольт*")
    expect(first(page).locator("h2")).to_have_text("вольтметр")
    page.goto(page.url)
    expect(first(page).locator("h2")).to_have_text("вольтметр")
    expect(page.get_by_label("Pattern")).to_have_value("вольт*")


def test_the_keyboard_alone_marks_an_answer_and_follows_a_link(page, served):
    page.keyboard.insert_text(AMMETER)
    expect(first(page).locator("h2")).to_have_text("амперметр")
    page.keyboard.press("ArrowDown")
    expect(first(page)).to_be_focused()
    right = first(page).get_by_role("button", name="That’s it")
    right.press("Enter")
    expect(page.locator("#status")).to_contain_text("model.feedback.csv")
    expect(right).to_have_attribute("aria-pressed", "true")
    (marked,) = read_labelled(served[1].with_name("model.feedback.csv"))
    assert (marked.term, marked.description) == ("амперметр", AMMETER)
    page.keyboard.press("/")
    expect(page.locator("#query")).to_be_focused()
    first(page).get_by_role("button", name="сила струму").press("Enter")
    expect(first(page).locator("h2")).to_have_text("сила струму")
    page.go_back()
    expect(page.locator("#query")).to_have_value(AMMETER)


def test_no_match_leads_to_coining_comparing_and_adding(page):
    definition = "юшка з буряків та капусти, яку їдять зі сметаною"
    page.fill("#query", definition)
    page.locator(".notice", has_text="No close match").get_by_role("button").click()
    page.locator("article", has=page.locator(".new")).first.get_by_text("To comparison").click()
    page.get_by_role("button", name="Compare (1)").click()
    page.get_by_label("Another term").fill("борщ")
    page.keyboard.press("Enter")
    expect(page.locator(".mark")).to_have_count(22)
    page.locator("#weight-brevity").fill("100")
    page.keyboard.press("Tab")
    page.wait_for_url("**w.brevity=100")
    page.locator("article", has_text="борщ").get_by_text("Add to the glossary").click()
    expect(page.get_by_label("Definition")).to_have_value(definition)
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#status")).to_have_text("Saved: борщ")
    page.fill("#query", "страва з буряків")
    page.keyboard.press("Enter")
    expect(first(page).locator("h2")).to_have_text("борщ")


def test_markup_is_shown_as_text(page):
    page.get_by_role("button", name="New entry").click()
    for label in ("Term", "Definition", "Subject"):
        page.locator("#editor").get_by_label(label, exact=True).fill(MARKUP)
    page.get_by_role("button", name="Save").click()
    expect(first(page).locator("h2")).to_have_text(MARKUP)
    page.reload()
    expect(first(page).locator(".definition")).to_have_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
    page.once("dialog", lambda asked: asked.accept())
    first(page).get_by_role("button", name="Edit").click()
    page.get_by_role("button", name="Remove").click()
    expect(page.locator("#status")).to_have_text(f"Removed: {MARKUP}")


def test_it_speaks_ukrainian_and_fits_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 700})
    page.get_by_role("button", name="Українська").click()
    for view, word in (("find", "Це воно"), ("compare", "Милозвучність")):
        page.goto(f"/?q={AMMETER}&words=1&view={view}&term={'ом' * 40}")
        expect(page.locator("#results")).to_contain_text(word)
        assert page.locator("html").evaluate("own => own.scrollWidth") <= 340


def test_a_spreadsheet_is_answered(page, write):
    page.get_by_role("button", name="Files").click()
    with page.expect_download() as download:
        page.set_input_files("#batch", write(f"опис\n{AMMETER}\n", "q.csv"))
    assert "амперметр" in download.value.path().read_text("utf-8")


def test_a_page_of_another_origin_gets_nothing(browser, served, server):
    folder, other = server
    (folder / "index.html").write_text("<p>other")
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(other)
        tried = page.evaluate(
            """async (at) => {
                const body = JSON.stringify({term: "planted"});
                const blind = {method: "POST", mode: "no-cors", body};
                await fetch(at + "api/entries", blind).catch(() => {});
                return fetch(at + "api/glossary").then(() => "read", () => "refused");
            }""",
            served[0],
        )
        assert tried == "refused"
        assert context.request.get(served[0] + "api/entries?term=planted").status == 400
