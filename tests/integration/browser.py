"""Debian's Chromium, driven as a person would: by labels and texts, waiting for each."""

import os
import re
import shutil
import time

import pytest
from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.select import Select

from harness import PATIENCE

DESK = (1280, 800)
PHONE = (390, 800)
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--disable-dev-shm-usage", "--disable-extensions", "--lang=en-US",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]
REDRAWN = (exceptions.StaleElementReferenceException, exceptions.ElementNotInteractableException,
           exceptions.ElementClickInterceptedException, exceptions.JavascriptException,
           exceptions.NoSuchElementException)

# While a dialog is open, nothing else can be reached.
SHOWN = """const shown = css => [...document.querySelectorAll(css)].filter(
               each => each.checkVisibility());
           const inside = (within, css) => shown(shown("dialog").length ? "dialog" : within)
               .flatMap(each => [...each.querySelectorAll(css)])
               .filter(each => each.checkVisibility());"""


class Browser:
    def __init__(self, folder):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in [*FLAGS, f"--user-data-dir={folder}", *["--no-sandbox"] * (os.geteuid() == 0)]:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        service = Service(shutil.which("chromedriver"), env={**os.environ, "HOME": str(folder)})
        self.driver = webdriver.Chrome(service=service, options=options)
        self.size(DESK)

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def wait(self, condition, what="the page"):
        """Returns the first true value of condition(), which may meet a page being redrawn."""
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                if value := condition():
                    return value
            except REDRAWN:
                pass
            assert time.monotonic() < deadline, (
                f"timed out waiting for {what} at {self.driver.current_url}:\n"
                f"{self.text('body')}\n{self.driver.get_log('browser')}")
            time.sleep(0.1)

    def all(self, css):
        """The elements that are shown now."""
        return self.script(SHOWN + "return shown(arguments[0])", css)

    def find(self, css):
        return self.wait(lambda: self.all(css), css)[0]

    def texts(self, css):
        return self.script(SHOWN + "return shown(arguments[0]).map(each => each.innerText)", css)

    def text(self, css="main"):
        return "\n".join(self.texts(css))

    def wait_text(self, text, css="main"):
        self.wait(lambda: text in self.text(css), f"'{text}' in {css}")

    def press(self, label, within="body", row=""):
        """Clicks a button or link; with `row`, the one in the table row that has this text."""
        def click():
            found = self.script(SHOWN + """
                const [within, label, row] = arguments;
                const found = inside(within, "button, a").find(each =>
                    each.textContent === label && !each.matches(":disabled, [aria-busy]") &&
                    (!row || each.closest("tr")?.textContent.includes(row)));
                found?.scrollIntoView({block: "center"});
                return found;""", within, label, row)
            return found and not found.click()
        self.wait(click, f"the button '{label}'")

    def control(self, label, within="body"):
        return self.wait(lambda: self.script(SHOWN + """
            return inside(arguments[0], "input, select").find(each => arguments[1] ===
                (each.ariaLabel ?? each.labels[0]?.querySelector("span")?.textContent));""",
                                             within, label), f"the field '{label}'")

    def fill(self, label, text, within="body"):
        control = self.control(label, within)
        if control.tag_name == "select":
            Select(control).select_by_visible_text(text)
        else:
            control.clear()
            control.send_keys(text)

    def wait_loaded(self):
        self.wait(lambda: self.script("""const main = document.querySelector("main");
            return main?.ariaBusy === "false" && main.dataset.fragment === location.hash"""))

    def log_in(self, link):
        self.driver.get("about:blank")
        self.driver.get(link)
        self.wait_loaded()

    def visit(self, page):
        self.script("location.hash = arguments[0]", f"#/{page}")
        self.wait_loaded()

    def size(self, size):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False})

    def screenshot(self, path):
        assert self.driver.save_screenshot(str(path))

    def check_console(self, *expected):
        """Fails on any error since the last call that matches none of these patterns."""
        errors = [entry["message"] for entry in self.driver.get_log("browser")
                  if not any(re.search(pattern, entry["message"]) for pattern in expected)]
        assert not errors, "\n".join(errors)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    made = Browser(tmp_path_factory.mktemp("chromium"))
    yield made
    made.driver.quit()
