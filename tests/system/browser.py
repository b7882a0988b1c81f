"""Headless Chromium and Firefox, kept off the network."""

import contextlib
import os

from playwright.sync_api import sync_playwright

from system.programs import locate

BROWSERS = ("chromium", "firefox-esr")

_CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextlib.contextmanager
def launched(name):
    program = locate(name)
    with sync_playwright() as playwright:
        if name == "chromium":
            # Playwright turns the sandbox off unless told otherwise. Only root cannot have it.
            browser = playwright.chromium.launch(
                executable_path=program, args=_CHROMIUM_FLAGS, chromium_sandbox=os.geteuid() != 0
            )
        else:
            # This channel drives Mozilla's own build, over WebDriver BiDi.
            browser = playwright.firefox.launch(
                executable_path=program,
                channel="moz-firefox",
                firefox_user_prefs={"network.dns.disabled": True},
            )
        with contextlib.closing(browser):
            yield browser
