"""A running app and a visitor who uses it in Chromium, for the tests and the benchmark."""

import json
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# Long enough for a cold compilation on a busy machine.
PATIENCE_SECONDS = 300
expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@dataclass
class Server:
    address: str
    process: subprocess.Popen

    def health(self):
        with build_opener(ProxyHandler({})).open(f"{self.address}health") as response:
            return json.load(response)

    def wait_until(self, **wanted):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not wanted.items() <= (found := self.health()).items():
            assert time.monotonic() < deadline, f"wanted {wanted}, but the server says {found}"
            time.sleep(0.05)


@contextmanager
def served(log, *options, env=None):
    """`holdsup app` on a free port. What it prints goes to the file `log`."""
    line = [sys.executable, "-m", "holdsup", "app", "--port", "0", "--no-browser", *map(str, options)]
    with log.open("w") as stream, subprocess.Popen(line, stderr=stream, env=env) as process:
        try:
            while not (address := re.search(r"(http://\S+) ", log.read_text())):
                assert process.poll() is None, log.read_text()
                time.sleep(0.05)
            yield Server(address[1], process)
        finally:
            process.kill()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])


class Visitor:
    """`mishaps` collects script errors, dialogs, refused content and requests to other origins."""

    def __init__(self, context, address, tool="plan"):
        self.address, self.mishaps = address, []
        self.page = page = context.new_page()
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.on("pageerror", lambda error: self.mishaps.append(error))
        page.on("dialog", lambda dialog: (self.mishaps.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security" in line.text and self.mishaps.append(line.text))
        page.on("request", lambda request: address in request.url or self.mishaps.append(request.url))
        self.go(tool)

    def go(self, tool):
        self.page.goto(f"{self.address}#{tool}")
        self.view, self.result = (self.page.locator(f"#{tool}-{part}") for part in ("page", "result"))
        expect(self.view).to_be_visible()
        return self

    def field(self, label):
        """The control with this label, after opening its fold."""
        control = self.view.get_by_label(label, exact=True).and_(
            self.view.locator(":is(input, select, textarea):not([type=radio]):not([hidden] *)")
        )
        control.evaluate("control => control.closest('details')?.setAttribute('open', '')")
        return control

    def fill(self, values):
        for label, value in values.items():
            control = self.field(label)
            is_menu = control.evaluate("control => control.tagName") == "SELECT"
            (control.select_option if is_menu else control.fill)(str(value))
        return self

    def choose(self, label):
        self.view.get_by_role("radio", name=label, exact=True).first.check()

    def paste(self, text, label="Data"):
        self.choose("Paste")
        self.field(f"{label}: pasted cells").fill(text)

    def upload(self, name, content, label="Data"):
        self.choose("Upload")
        self.field(f"{label}: file").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})

    def press(self, name):
        self.view.get_by_role("button", name=name, exact=True).first.click()

    def wait(self, state="done", panel=None):
        """Any other end than the wanted one fails at once."""
        panel = panel or self.result
        expect(panel).to_have_attribute("data-state", re.compile(f"{state}|error|done"))
        assert panel.get_attribute("data-state") == state, panel.inner_text()[:500]
        return self

    def lead(self):
        return self.wait().result.locator(".tone-lead").first.text_content()

    def download(self, label, panel=None):
        """The name and the bytes of a file that the result offers."""
        panel = panel or self.result
        self.wait(panel=panel)
        panel.locator(".downloads details").evaluate("fold => fold.open = true")
        with self.page.expect_download() as started:
            panel.get_by_role("link", name=label, exact=True).first.click()
        return started.value.suggested_filename, Path(started.value.path()).read_bytes()
