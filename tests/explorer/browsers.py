"""Start the browsers, and give Chromium and Firefox the same few controls."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
lazy from marionette_driver.keys import Keys
lazy from marionette_driver.marionette import Marionette
lazy from playwright import sync_api

PATIENCE = 20  # Seconds.
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
_SKIPPED = "browser test skipped: "


def pytest_terminal_summary(terminalreporter):
    """Say what was not tested, where a count of skips is easy to miss."""
    reasons = [str(report.longrepr[2]) for report in terminalreporter.stats.get("skipped", [])]
    if missing := [reason.partition(_SKIPPED)[2] for reason in reasons if _SKIPPED in reason]:
        terminalreporter.section(f"{len(missing)} BROWSER TESTS WERE SKIPPED", yellow=True)
        for advice in sorted(set(missing)):
            terminalreporter.line(advice)


def program(package, *names):
    """Return a program's path, or skip the test."""
    variable = f"HYPERGEO_{names[0].upper()}"
    for name in [os.environ[variable]] if variable in os.environ else names:
        if path := shutil.which(name):
            return path
    return pytest.skip(f"{_SKIPPED}Install {package}, or give its path in {variable}.")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


def expect(target):
    sync_api.expect.set_options(timeout=PATIENCE * 1000)
    return sync_api.expect(target)


def search(page, text):
    page.fill("#query", text)
    page.press("#query", "Enter")
    return settled(page)


def settled(page):
    page.wait_for_selector("#panel[aria-busy=false]")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page


@contextmanager
def chromium():
    path = program("chromium", "chromium")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


class Tab:
    """Subclasses give `go`, `back`, `run`, `_click` and `type`, in which a newline is Enter."""

    def open(self, url):
        self.go("about:blank")
        self.go(url)
        self.until("document.querySelector('#panel[aria-busy=false]')")

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not self.run(f"Boolean({condition})"):
            assert time.monotonic() < deadline, (condition, self.run("document.body.innerText"))
            time.sleep(0.03)

    def shows(self, selector, text=""):
        self.until(f"{self._first(selector, text)} && document.querySelector('[aria-busy=false]')")

    def click(self, selector, text=""):
        self.shows(selector, text)
        self._click(self._first(selector, text))

    def texts(self, selector):
        return self.run(f"[...document.querySelectorAll({selector!r})].map((e) => e.textContent)")

    @staticmethod
    def _first(selector, text):
        found = f"[...document.querySelectorAll({selector!r})]"
        wanted = json.dumps(text.lower())
        return f"{found}.find((element) => element.textContent.toLowerCase().includes({wanted}))"


class ChromiumTab(Tab):
    def __init__(self, page):
        self.page = page
        self.go, self.back, self.run = page.goto, page.go_back, page.evaluate

    def _click(self, element):
        self.page.evaluate_handle(element).click()

    def type(self, selector, keys):
        self.page.locator(selector).press_sequentially(keys)


class FirefoxTab(Tab):
    """Playwright drives only its own build of Firefox, so this speaks Mozilla's protocol."""

    def __init__(self, session):
        self.session = session
        self.go, self.back = session.navigate, session.go_back

    def run(self, expression):
        return self.session.execute_script(f"return {expression}", sandbox=None)

    def _click(self, element):
        self.run(element).click()

    def type(self, selector, keys):
        field = self.session.find_element("css selector", selector)
        field.send_keys(keys.replace("\n", Keys.ENTER))


@contextmanager
def chromium_tab(_profile):
    with chromium() as browser:
        yield ChromiumTab(browser.new_page(reduced_motion="reduce"))


@contextmanager
def firefox_tab(profile):
    path, port = program("firefox-esr", "firefox", "firefox-esr"), free_port()
    preferences = {"marionette.port": port, "ui.prefersReducedMotion": 1}
    lines = (f'user_pref("{name}", {value});\n' for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = path, "--headless", "--marionette", "--no-remote", "--profile", profile
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as firefox:
        try:
            session = Marionette(port=port)
            session.start_session(timeout=3 * PATIENCE)
            session.set_window_rect(width=1280, height=800)
            yield FirefoxTab(session)
            session.delete_session()
        finally:
            firefox.terminate()
