"""Pages in Chromium or Firefox, from file:// and with no network."""

import base64
import io
import shutil
import unicodedata
from contextlib import contextmanager

import pytest
from pypdf import PdfReader
from selenium import webdriver
from selenium.webdriver.common.print_page_options import PrintOptions
from selenium.webdriver.support.wait import WebDriverWait
from selenium_axe_python import Axe

_FLAGS = [
    *("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--disable-gpu", "--disable-quic"),
    *("--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"),
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
_SHOWN = "[...document.querySelectorAll(arguments[0])].filter((each) => each.checkVisibility())"


@contextmanager
def chromium():
    if not shutil.which("chromedriver"):
        pytest.skip("needs Chromium and its driver")
    options = webdriver.ChromeOptions()
    for flag in _FLAGS:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield Browser(driver)


@contextmanager
def firefox():
    program = shutil.which("firefox") or shutil.which("firefox-esr")
    if not (program and shutil.which("geckodriver")):
        pytest.skip("needs Firefox and geckodriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)
    with webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver"))) as driver:
        yield Firefox(driver)


class Browser:
    def __init__(self, driver):
        self.driver, self.run, self.command = driver, driver.execute_script, driver.execute_cdp_cmd

    def open(self, path, view="", *, width=1200, scheme="light"):
        self.driver.get("about:blank")
        self.resize(width)
        self.set_scheme(scheme)
        self.driver.get(f"{path.as_uri()}#{view}")
        return self

    def resize(self, width):
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.command("Emulation.setDeviceMetricsOverride", size)

    def set_scheme(self, scheme):
        feature = {"name": "prefers-color-scheme", "value": scheme}
        self.command("Emulation.setEmulatedMedia", {"features": [feature]})

    def shown(self, selector):
        return self.run(f"return {_SHOWN}", selector)

    def texts(self, selector):
        return [
            " ".join(text.split())
            for text in self.run(f"return {_SHOWN}.map((each) => each.innerText)", selector)
        ]

    def text(self, selector):
        return self.texts(selector)[0]

    def click(self, selector, place=0):
        element = self.shown(selector)[place]
        # The driver would scroll it to the top, under the header.
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()
        self.settle()

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()
        self.settle()

    def search(self, query):
        box = self.shown("#search")[0]
        box.clear()
        box.send_keys(query)

    def settle(self):
        """A new address is acted on in a later task."""
        self.driver.execute_async_script("setTimeout(() => setTimeout(arguments[0]))")

    def wait_for(self, condition):
        return WebDriverWait(self.driver, 30, 0.05).until(lambda _: condition())

    def charts(self):
        """The traces of each chart on show, once it is drawn."""
        self.wait_for(lambda: not self.shown(".chart:empty"))
        return self.run(f"return {_SHOWN}.map((each) => each.data)", ".chart")

    def sheets(self):
        """The text of each, without its spaces, on paper as narrow as A4 and as short as US Letter."""
        paper = PrintOptions()
        paper.page_width, paper.page_height = 21, 27.94
        pages = PdfReader(io.BytesIO(base64.b64decode(self.driver.print_page(paper)))).pages
        # NFKC parts the ligatures.
        return ["".join(unicodedata.normalize("NFKC", page.extract_text()).split()) for page in pages]

    def printed(self):
        return "".join(self.sheets())

    def spilling_charts(self):
        """How far each chart's drawing reaches past its place on paper, in pixels."""
        self.charts()
        self.run("dispatchEvent(new Event('beforeprint'))")
        self.charts()
        self.command("Emulation.setEmulatedMedia", {"media": "print"})
        return self.run(
            f"""return {_SHOWN}.map((each) => {{
                const place = each.getBoundingClientRect();
                const drawn = each.querySelector("svg").getBoundingClientRect();
                return Math.floor(Math.max(drawn.bottom - place.bottom, drawn.right - place.right, 0));
            }})""",
            ".chart",
        )

    def accessibility_faults(self):
        self.charts()
        axe = Axe(self.driver)
        axe.inject()
        faults = axe.run(options={"resultTypes": ["violations"]})["violations"]
        return [(fault["id"], fault["nodes"][0]["html"]) for fault in faults]

    def overflowing(self):
        """What makes the page scroll sideways, or scrolls by itself."""
        return self.run(
            f"""return {_SHOWN}.filter((each) => each.getBoundingClientRect().right > innerWidth + 1
                || /auto|scroll/.test(getComputedStyle(each).overflow))
                .map((each) => each.outerHTML.slice(0, 80))""",
            "html, body *:not(.chart *, .tile *)",
        )

    def complaints(self):
        """Errors of scripts, and anything that a page tried to fetch."""
        fetched = self.run("return performance.getEntriesByType('resource').map((each) => each.name)")
        return self.driver.get_log("browser") + fetched


class Firefox(Browser):
    """Its driver has neither Chromium's emulation nor its log."""

    def resize(self, width):
        self.driver.set_window_size(width, 900)

    def set_scheme(self, scheme):
        assert scheme == "light"

    def complaints(self):
        return self.run("return performance.getEntriesByType('resource').map((each) => each.name)")
