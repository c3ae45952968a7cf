"""JupyterLab in a real browser: read, run, slide, save, reopen, and export from the menu."""

import json
import os
import re
import secrets
import shutil
import subprocess
import time
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright
from support import BIN, open_pdf, require, squeezed, write_notebook

from course_report.init import init

pytestmark = pytest.mark.slow
PATIENCE = 180  # seconds for any one step, which only a failure or a busy machine uses
WHOLE_NOTEBOOK = {"width": 1300, "height": 9000}  # pixels; slow to paint
TOP_MARGIN, BOTTOM_MARGIN = 0.9 * 72, 0.8 * 72  # points; they hold the running head and the page number
# The PDF words its links and captions' numbers itself, and says what a derivation's mark means only once.
WORDS_BETWEEN_FORMULAS = """outputs => outputs.flatMap(output => {
    const copy = output.cloneNode(true);
    copy.querySelectorAll("mjx-container, a, strong, small, pre").forEach(node => node.replaceWith("\\n"));
    return copy.textContent.split("\\n");
})"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """One server for all tests, each of which has its own notebooks."""
    tmp_path = tmp_path_factory.mktemp("lab")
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


@pytest.fixture(scope="module")
def browser():
    browser_path = shutil.which("chromium")
    require(browser_path, "chromium on the PATH")
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser_path)


@pytest.fixture
def page(lab, browser):
    with browser.new_context(viewport={"width": 1300, "height": 800}) as context:
        context.set_default_timeout(1000 * PATIENCE)
        context.request.get(f"{lab['url']}lab?token={lab['token']}")  # which logs in
        yield context.new_page()


def visit(lab, page, address):
    page.goto(f"{lab['url']}lab/tree/notebooks/{address}?reset")
    return opened(page, Path(address).name)


def export(page, folder):
    with page.context.expect_event("download") as download:
        choose(page, "File", "Save and Export Notebook As", "Typst-pdf")
    download.value.save_as(folder / "exported.pdf")
    return letters(running_text(folder / "exported.pdf"))


def opened(page, name):
    """The front notebook, once its kernel has connected. Run is ignored until then."""
    status = page.locator("#jp-main-statusbar")
    expect(status).to_contain_text(name)
    expect(status).to_contain_text("| Idle")
    return page.get_by_role("tabpanel", name=name)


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
    page.set_viewport_size(WHOLE_NOTEBOOK)
    path = Path(lab["root_dir"], "notebooks", "cmsc678-hw2/q1-perceptron-trace.ipynb")
    path.write_text(path.read_text("utf-8").replace('"remove-cell"', ""), "utf-8")  # export the sliders too
    visit(lab, page, "start.ipynb").locator(f'a[href*="{path.name}"]').click()
    notebook = opened(page, path.name)
    expect_every_figure(notebook, path)  # untrusted, and before anything runs

    choose(page, "Run", "Run All Cells")
    picture, words = notebook.locator("img.widget-image"), notebook.locator(".widget-htmlmath").first
    expect(picture).to_be_visible()
    shaded = notebook.locator('.widget-htmlmath tr[style*="background-color"] th')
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

    printed = export(page, tmp_path)
    assert "after21updates" in printed and "Theslidersareattheirdefaults" in printed
    step_13 = letters("13  2  (1, 1, 1)  −1  (−1, −2, 3)  0  0  (−2, −3, 2)  10")
    assert printed.count(step_13) == 2  # in the whole trace, and in the rows below the sliders
    on_screen = notebook.locator(".jp-RenderedMarkdown").evaluate_all(WORDS_BETWEEN_FORMULAS)
    phrases = [letters(phrase) for phrase in on_screen if len(phrase.split()) > 3]
    assert len(phrases) > 20
    assert [phrase for phrase in phrases if phrase not in printed] == []

    choose(page, "Kernel", "Shut Down Kernel")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("No Kernel")
    expect_every_figure(visit(lab, page, f"cmsc678-hw2/{path.name}"), path)


def test_a_link_brings_its_figure_into_view(lab, page):
    page.set_viewport_size({"width": 1300, "height": 600})
    notebook = visit(lab, page, "cmsc678-a2/q3-baseline.ipynb")
    notebook.locator('a[href="#digits"]').first.click()
    expect(notebook.locator(".jp-OutputArea img").first).to_be_in_viewport(ratio=0.95)


def new_notebook(lab, name, *code):
    path = write_notebook(Path(lab["root_dir"], "notebooks", name), "from course_report import show", *code)
    notebook = nbformat.read(path, 4)
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, path)
    return name


def test_an_edit_that_has_not_run_stays_in_view_and_the_export_says_so(lab, page, tmp_path):
    prose = ("%%say if False\nUnsaid.", "%%answer\nIt is <<6 * 7>>.", "%%say\nSo is <<40 + 2>>.")
    name = new_notebook(lab, "edited.ipynb", *prose)
    notebook = visit(lab, page, name)
    choose(page, "Run", "Run All Cells")
    expect(notebook).to_contain_text("So is 42.")
    notebook.locator(".cm-content", has_text="%%answer").click()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.type(" Second thoughts.")
    printed = export(page, tmp_path)
    assert "outofdate" in printed and "Unsaid" not in printed

    notebook = visit(lab, page, name)
    expect(notebook.locator(".cm-content", has_text="Second thoughts.")).to_be_visible()
    expect(notebook.locator(".jp-InputPlaceholder")).to_have_count(2)


def test_a_bad_parameter_leaves_a_short_message_in_view(lab, page):
    notebook = visit(lab, page, "cmsc678-a2/q1-perceptron-by-hand.ipynb")
    notebook.locator(".cm-content", has_text="labels = [").first.click()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.insert_text("\nlabels = [1, 0, 1, 1, 0]")
    choose(page, "Run", "Run All Cells")
    message = notebook.locator('[data-mime-type="application/vnd.jupyter.stderr"]')
    expect(message).to_have_text(re.compile(r"^Check points and labels\..{10,100}$"))
    expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")
    page.wait_for_timeout(3000)  # Run All scrolls away as it ends
    expect(message).to_be_in_viewport()


def test_a_sliders_error_replaces_its_picture(lab, page):
    code = "show.explore(lambda n=1: show.axes(height=1 / n), 'f', 'Words.', n=[0, 1])"
    notebook = visit(lab, page, new_notebook(lab, "slider.ipynb", code))
    choose(page, "Run", "Run All Cells")
    notebook.locator(".noUi-handle").press("Home")
    expect(notebook).to_contain_text("ZeroDivisionError")
    expect(notebook.locator("img.widget-image")).to_be_hidden()
    notebook.locator(".noUi-handle").press("End")
    expect(notebook.locator("img.widget-image")).to_be_visible()
    expect(notebook).not_to_contain_text("ZeroDivisionError")


def test_the_start_page_shows_an_algorithm(lab, page):
    page.set_viewport_size(WHOLE_NOTEBOOK)
    start = visit(lab, page, "start.ipynb")
    choose(page, "Run", "Run All Cells")
    expect(start).to_contain_text("class GDA(")
