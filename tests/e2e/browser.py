"""Headless Chromium, for pages in local files. It can resolve no host name.

`browser.py PAGE TAB` prints how long the page takes to load and draw that tab."""

import shutil
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = ["--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
         "--window-size=1280,860"]
FLAME_ROW = 20


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        for flag in FLAGS:
            options.add_argument(flag)
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)

    def open(self, file):
        self.driver.get("about:blank")
        self.driver.get(file.as_uri())

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def column(self, view, title):
        index = self.texts(f"[data-view={view}] th").index(title) + 1
        return self.texts(f"[data-view={view}] td:nth-child({index})")

    def click(self, selector, text):
        """Clicks the first match that has this text, and lets the page draw the outcome."""
        self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".find(e => e.textContent === arguments[1])", selector, text).click()
        self.settle()

    def settle(self):
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def tab(self, title):
        self.click("nav a", title)
        WebDriverWait(self.driver, 20, 0.02).until(
            lambda _: self.texts("nav [aria-current=page]") == [title])

    def go(self, title):
        """Like `tab`, but quicker, since no pointer moves."""
        self.driver.execute_async_script("""
            const [title, done] = arguments;
            const link = [...document.querySelectorAll("nav a")].find(a => a.text === title);
            addEventListener("hashchange", () => done(), {once: true});
            link.click();""", title)

    def click_flame(self, x, row):
        """`x` is in pixels from the left."""
        box = self.driver.execute_script("return arguments[0].getBoundingClientRect()",
                                         self.find("canvas"))
        actions = webdriver.ActionChains(self.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(
            box["left"] + x, box["top"] + (row + 0.5) * FLAME_ROW).click()
        actions.perform()

    def complaints(self):
        """Script errors and refusals by the page's policy, since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["level"] == "SEVERE"]


def print_opening_time(page, tab):
    browser = Browser()
    with browser.driver as driver:
        driver.get(f"{Path(page).resolve().as_uri()}#{tab}")
        browser.settle()
        seconds = driver.execute_script("return performance.now()") / 1000
        assert browser.find("nav [aria-current=page]").get_property("hash") == f"#{tab}"
        assert not browser.complaints()
        print(f"{seconds:.3f} s")


if __name__ == "__main__":
    print_opening_time(*sys.argv[1:])
