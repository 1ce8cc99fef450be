"""Real JupyterLab, started by `ascientist lab` and driven in Chromium."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from tests.waiting import eventually

expect.set_options(timeout=90_000)


@contextmanager
def lab(folder, *more, **variables):
    """The address of the study's workbench notebook. The user's own Jupyter settings are left alone.

    With no `more` options, jupyter-server-mcp is off, since tests side by side would all want its port.
    """
    with tempfile.TemporaryDirectory() as home:
        own = {name: f"{home}/{name}" for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")}
        own["JUPYTER_RUNTIME_DIR"] = home
        options = ["--no-browser", "--ip=127.0.0.1", "--port=0", "--LabApp.expose_app_in_browser=True"]
        options += [*more, f"--ServerApp.jpserver_extensions=jupyter_server_mcp={bool(more)}"]
        command = [sys.executable, "-m", "ascientist", "lab", "--study", str(folder), *options]
        with subprocess.Popen(command, env=os.environ | own | variables) as process:
            try:
                assert eventually(lambda: list(Path(home).glob("jpserver-*-open.html")))
                server = json.loads(next(Path(home).glob("jpserver-*.json")).read_text())
                yield f"{server['url']}?token={server['token']}"
            finally:
                process.terminate()


@contextmanager
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--no-sandbox"])


def open_workbench(browser, address, width=1400, height=900):
    """A page, whose `strays` lists script errors and requests to other hosts. Such requests are not sent."""
    page = browser.new_page(viewport={"width": width, "height": height})
    page.set_default_timeout(90_000)
    page.strays = []

    def refuse(route):
        page.strays.append(route.request.url)
        route.abort()

    page.route(lambda url: url.startswith("http") and urlsplit(url).hostname != "127.0.0.1", refuse)
    page.on("pageerror", lambda error: "data:text" in (error.stack or "") and page.strays.append(error.message))
    page.goto(address)
    run_first_cell(page)
    return page


def wait_for_kernel(page):
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'")


def run_first_cell(page):
    wait_for_kernel(page)
    page.locator(".jp-Cell .cm-content").first.click()
    page.keyboard.press("Control+Enter")
    expect(page.locator(".as-view:not(.as-lost) .as-tabs")).to_be_visible()


def command(page, name, **arguments):
    page.evaluate("([name, values]) => jupyterapp.commands.execute(name, values).then(() => {})", [name, arguments])


def restart_kernel(page):
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")


def tab(page, name):
    page.locator(".as-tabs").get_by_role("tab", name=name).click()
    return page.get_by_role("region", name=name, exact=True)


def execute(page, code):
    """In the notebook's kernel, but in no cell."""
    kernel = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
    page.evaluate(f"(code) => {kernel}.requestExecute({{code}}).done.then(() => {{}})", code)
