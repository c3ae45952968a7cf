"""JupyterLab in a real browser: read, run, slide, save, reopen, and export from the menu."""

import json
import os
import re
import secrets
import shutil
import subprocess
import time

import pytest
from playwright.sync_api import expect, sync_playwright
from support import BIN, open_pdf, require, squeezed

from course_report.init import init

pytestmark = pytest.mark.slow
PATIENCE = 180  # seconds for any one step, which only a failure or a busy machine uses
TOP_MARGIN, BOTTOM_MARGIN = 0.9 * 72, 0.8 * 72  # points; they hold the running head and the page number
# The PDF words its links and captions' numbers itself, and says what a derivation's mark means only once.
WORDS_BETWEEN_FORMULAS = """outputs => outputs.flatMap(output => {
    const copy = output.cloneNode(true);
    copy.querySelectorAll("mjx-container, a, strong, small, pre").forEach(node => node.replaceWith("\\n"));
    return copy.textContent.split("\\n");
})"""


@pytest.fixture
def lab(tmp_path):
    init(tmp_path, empty=False)
    settings = tmp_path / "CONFIG/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    private = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "RUNTIME", "DATA")}
    command = [
        *(BIN / "jupyter-lab", "--no-browser", "--allow-root", "--ip=127.0.0.1"),
        f"--IdentityProvider.token={secrets.token_hex()}",
        # Nothing may reach for the network.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        "--LabApp.default_url=/lab/tree/notebooks/start.ipynb",  # as `make lab` does
    ]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | private) as server:
        try:
            deadline = time.monotonic() + PATIENCE
            while not list(tmp_path.glob("RUNTIME/jpserver-*-open.html")):
                assert time.monotonic() < deadline and server.poll() is None
                time.sleep(0.2)
            yield json.loads(next(tmp_path.glob("RUNTIME/jpserver-*.json")).read_text())
        finally:
            server.terminate()


def choose(page, *labels):
    page.get_by_role("menuitem", name=labels[0], exact=True).click()
    for label in labels[1:]:
        page.locator(".lm-Menu-itemLabel").get_by_text(label, exact=True).click()


@pytest.fixture
def page(lab):
    browser_path = shutil.which("chromium")
    require(browser_path, "chromium on the PATH")
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path)
        page = browser.new_page(viewport={"width": 1300, "height": 9000})
        page.set_default_timeout(1000 * PATIENCE)
        page.goto(f"{lab['url']}?token={lab['token']}")
        yield page


def opened(page, name):
    """The front notebook, once its kernel has connected. Run is ignored until then."""
    status = page.locator("#jp-main-statusbar")
    expect(status).to_contain_text(name)
    expect(status).to_contain_text("| Idle")
    return page.get_by_role("tabpanel", name=name)


def follow(page, name):
    opened(page, "start.ipynb").locator(f'a[href*="{name}"]').click()
    return opened(page, name)


def letters(text):
    return re.sub(r"[\W_]", "", squeezed(text))


def running_text(pdf):
    """Without the margins, so that a sentence runs on over a page break."""
    with open_pdf(pdf) as document:
        return "".join(
            char["text"]
            for page in document.pages
            for char in page.chars
            if char["bottom"] > TOP_MARGIN and char["top"] < page.height - BOTTOM_MARGIN
            if char["x0"] >= 0 and char["x1"] <= page.width
        )


def expect_every_figure(notebook, path):
    stored = path.read_text("utf-8").count('"image/svg+xml"')
    pictures = notebook.locator(".jp-OutputArea img")
    expect(pictures).to_have_count(stored)
    assert stored
    for picture in pictures.all():
        expect(picture).not_to_have_js_property("naturalWidth", 0)
    expect(notebook).not_to_contain_text(re.compile("Error displaying widget|Loading widget"))


def test_read_run_slide_export_and_reopen(lab, page, tmp_path):
    path = tmp_path / "notebooks/cmsc678-hw2/q1-perceptron-trace.ipynb"
    notebook = follow(page, path.name)
    expect_every_figure(notebook, path)  # untrusted, and before anything runs

    choose(page, "Run", "Run All Cells")
    picture, words = notebook.locator("img.widget-image"), notebook.locator(".widget-htmlmath")
    expect(picture).to_be_visible()
    shaded = words.locator('tr[style*="background-color"] th')
    expect(shaded).not_to_have_text("0")
    step, rule = (notebook.locator(".noUi-handle").nth(position) for position in (0, 1))
    before = picture.get_attribute("src")
    step.press("Home")
    expect(picture).not_to_have_attribute("src", before)
    expect(shaded).to_have_text("0")
    expect(words).to_contain_text(re.compile("At step 0 .* predicts neither class"))
    rule.press("End")
    expect(words).to_contain_text(re.compile("At step 0 .* predicts −1"))
    expect(notebook.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)

    with page.context.expect_event("download") as download:
        choose(page, "File", "Save and Export Notebook As", "Typst-pdf")
    download.value.save_as(tmp_path / "exported.pdf")
    printed = letters(running_text(tmp_path / "exported.pdf"))
    assert "after21updates" in printed and "Theslidersareattheirdefaults" in printed
    on_screen = notebook.locator(".jp-RenderedMarkdown").evaluate_all(WORDS_BETWEEN_FORMULAS)
    phrases = [letters(phrase) for phrase in on_screen if len(phrase.split()) > 3]
    assert len(phrases) > 30
    assert [phrase for phrase in phrases if phrase not in printed] == []

    choose(page, "Kernel", "Shut Down Kernel")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("No Kernel")
    page.goto(f"{lab['url']}lab/tree/notebooks/cmsc678-hw2/{path.name}?reset")
    expect_every_figure(opened(page, path.name), path)


def test_a_link_brings_its_figure_into_view(page):
    notebook = follow(page, "q3-baseline.ipynb")
    page.set_viewport_size({"width": 1300, "height": 600})
    notebook.locator('a[href="#digits"]').first.click()
    expect(notebook.locator(".jp-OutputArea img").first).to_be_in_viewport(ratio=0.95)


def test_the_start_page_shows_an_algorithm_and_q5_says_what_to_run(page):
    start = opened(page, "start.ipynb")
    choose(page, "Run", "Run All Cells")
    expect(start).to_contain_text("class GDA(")
    notebook = follow(page, "q5-test-set.ipynb")
    page.set_viewport_size({"width": 1300, "height": 800})
    choose(page, "Run", "Run All Cells")
    expect(notebook.get_by_text("Run q4-perceptron-experiments.ipynb first")).to_be_in_viewport()
