"""JupyterLab in a real browser: run a notebook, move a slider, export from the menu."""

import json
import os
import secrets
import shutil
import subprocess
import time

import pytest
from playwright.sync_api import expect, sync_playwright
from support import BIN, ROOT, pdf_text, require

pytestmark = pytest.mark.slow


@pytest.fixture
def lab(tmp_path):
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    private = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "RUNTIME", "DATA")}
    command = [
        *(BIN / "jupyter-lab", "--no-browser", "--allow-root", "--ip=127.0.0.1"),
        f"--IdentityProvider.token={secrets.token_hex()}",
        # Nothing may reach for the network.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    with subprocess.Popen(command, cwd=tmp_path / "notebooks", env=os.environ | private) as server:
        try:
            deadline = time.monotonic() + 60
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


def test_run_slide_and_export(lab, tmp_path):
    browser_path = shutil.which("chromium")
    require(browser_path, "chromium on the PATH")
    expect.set_options(timeout=40_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser_path).new_page(
            viewport={"width": 1300, "height": 4200}
        )
        page.goto(f"{lab['url']}lab/tree/start.ipynb?token={lab['token']}")
        page.get_by_role("link", name="A perceptron trace with a bias").click()
        notebook = page.locator(
            ".jp-NotebookPanel:not(.lm-mod-hidden)", has_text="Question 1: A perceptron trace"
        )
        expect(notebook.locator(".jp-Toolbar-kernelName")).to_contain_text("Python 3")
        status = page.locator("#jp-main-statusbar")
        expect(status).to_contain_text("q1-perceptron-trace.ipynb")
        expect(status).to_contain_text("| Idle")  # Run is ignored until the kernel has connected
        choose(page, "Run", "Run All Cells")
        picture = notebook.locator("img.widget-image")
        expect(picture).to_be_visible()
        still = picture.get_attribute("src")
        notebook.locator(".noUi-base").click()
        expect(picture).not_to_have_attribute("src", still)
        expect(picture).not_to_have_js_property("naturalWidth", 0)
        page.screenshot(path=tmp_path / "lab.png")
        with page.context.expect_event("download") as download:
            choose(page, "File", "Save and Export Notebook As", "Typst-pdf")
        download.value.save_as(tmp_path / "exported.pdf")
    text = pdf_text(tmp_path / "exported.pdf")
    assert "after21updates" in text and "Figure2.Thefinalboundary" in text
