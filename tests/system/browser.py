"""Headless Chromium, kept off the network."""

import contextlib
import os

from playwright.sync_api import sync_playwright

from system.programs import locate

_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextlib.contextmanager
def chromium():
    program = locate("chromium")
    with sync_playwright() as playwright:
        # Playwright turns the sandbox off unless told otherwise. Only root cannot have it.
        browser = playwright.chromium.launch(
            executable_path=program, args=_FLAGS, chromium_sandbox=os.geteuid() != 0
        )
        with contextlib.closing(browser):
            yield browser
