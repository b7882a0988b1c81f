"""The status page and /docs, in a real browser."""

import re
import signal

import numpy as np
import pytest
from playwright.sync_api import expect

import ringmill
from service.harness import serving
from system.browser import chromium
from system.programs import free_port

KEY = "open-sesame"
POLL_MS = 2000

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def node():
    with serving() as running:
        yield running


@pytest.fixture(scope="module")
def keyed_node(tmp_path_factory):
    keys = tmp_path_factory.mktemp("keys") / "keys"
    keys.write_text(KEY)
    with serving("--api-keys-file", keys) as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens a page that may raise no error, break no policy and ask nothing of another host."""
    contexts, faults = [], []

    def open_page(service, path="/", **options):
        def on_request(request):
            if not request.url.startswith((service.url, "data:", "blob:")):
                faults.append(request.url)

        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("request", on_request)
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.goto(service.url + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


def hash_text(page, text):
    page.get_by_label("Message").fill(text)
    page.get_by_role("button", name="Hash text").click()
    return page.locator("#digests li").first


def enter_key(page, key):
    page.get_by_label("API key").fill(key)
    page.get_by_role("button", name="Use key").click()


def legend(page, title):
    return page.locator(".chart", has_text=title).locator(".legend li")


def test_files_carry_a_policy_and_stay_out_of_the_api(node):
    documented = node.http.get("/openapi.json").json()["paths"]
    for path in ("/", "/static/page.js", "/static/page.css", "/static/icon.svg"):
        reply = node.http.get(path)
        assert reply.status_code == node.http.head(path).status_code == 200
        assert reply.headers["content-security-policy"].startswith("default-src 'none';")
        assert "unsafe" not in reply.headers["content-security-policy"]
        assert path not in documented
    assert node.http.get("/static/index.html").json()["code"] == "not_found"


def test_text_is_hashed_as_typed_and_shown_as_text(visit, node):
    page = visit(node)
    for text in ("abc", "", " Grüße 🙂\n", "<img src=x><b>bold</b>"):
        row = hash_text(page, text)
        expect(row.locator("code")).to_have_text(ringmill.digest(text.encode()).hex())
    expect(row).to_contain_text("<img src=x><b>bold</b>")

    page.get_by_label("Algorithm").select_option("swifftx-512")
    page.locator("#pin").select_option("cpu")
    page.get_by_label("Salt").fill(" 0123456789ABCDEF ")
    salted = ringmill.digest(b"abc", "swifftx-512", salt=bytes.fromhex("0123456789abcdef"))
    expect(hash_text(page, "abc").locator("code")).to_have_text(salted.hex())

    page.get_by_label("Salt").fill("pepper")
    expect(hash_text(page, "abc").locator(".error")).to_contain_text("salt")


def test_chosen_and_dropped_files_are_hashed_byte_for_byte(visit, node):
    page = visit(node)
    contents = {"<i>big</i>.mht": np.random.default_rng(1).bytes(3 << 20), "empty": b""}
    page.locator("#files").set_input_files(
        [
            {"name": name, "mimeType": "multipart/related", "buffer": content}
            for name, content in contents.items()
        ]
    )
    for name, content in contents.items():
        row = page.locator("#digests li", has_text=name)
        expect(row.locator("code")).to_have_text(ringmill.digest(content).hex())

    transfer = page.evaluate_handle("""() => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array([0, 255, 13, 10])], "dropped"));
        return transfer;
    }""")
    page.dispatch_event("h1", "drop", {"dataTransfer": transfer})
    row = page.locator("#digests li", has_text="dropped")
    expect(row.locator("code")).to_have_text(ringmill.digest(b"\0\xff\r\n").hex())


def test_charts_show_the_load_that_was_sent(visit):
    with serving() as service:
        page = visit(service, "/healthz")
        page.clock.install(time=0)
        page.clock.pause_at(1)  # the page's time now moves only when told to
        page.goto(service.url)
        expect(page.locator("#node-state")).to_have_text("ready")

        for _ in range(4):
            service.http.post("/v1/hash/swifftx-256", content=bytes(750_000))
        operand = np.ones((50, 256), np.int16)
        service.post_npy("/v1/multiply", operand, operand, ring="ml-kem")
        service.post_npy("/v1/ntt", operand, ring="ml-kem")
        service.http.post("/v1/hash/md5")
        page.clock.run_for(POLL_MS)

        expect(legend(page, "Hashed")).to_have_text(["cpu 1.5 MB/s"])
        expect(legend(page, "Products")).to_have_text(["cpu 25/s"])
        expect(legend(page, "Requests")).to_have_text(["answered 3/s", "failed 0.5/s"])
        expect(legend(page, "Latency")).to_have_text([re.compile(r"p\d\d [\d.]+ [µm]?s")] * 2)
        expect(page.locator("#engine-cpu")).to_contain_text("3 MB hashed, 50 products")
        expect(page.locator(".chart g path").first).to_have_attribute("d", "M100 25h0")

        page.clock.run_for(POLL_MS)
        expect(legend(page, "Hashed")).to_have_text(["cpu 0 B/s"])
        expect(legend(page, "Latency")).to_have_text(["p50 –", "p99 –"])  # noqa: RUF001


def test_figures(visit, node):
    figures = visit(node).evaluate("""async () => {
        const { withPrefix, duration, quantile } = await import("./static/page.js");
        const buckets = [[1, 10], [2, 30], [Infinity, 40]];
        return [
            [0, 0.25, 999, 999.6, 1234567].map((value) => withPrefix(value, "B")),
            [0.00025, 0.0009996, 0.0421, 12].map(duration),
            [0.125, 0.5, 0.99].map((share) => quantile(share, buckets)),
        ];
    }""")
    assert figures == [
        ["0 B", "0.25 B", "999 B", "1 kB", "1.23 MB"],
        ["250 µs", "1 ms", "42.1 ms", "12 s"],
        [0.5, 1.5, 2],
    ]


def test_a_node_is_followed_through_a_restart_that_loses_its_overlay(visit, tmp_path):
    port = free_port()
    with serving("--port", port, "--drain-seconds", 600) as service:
        page = visit(service)
        state = page.locator("#node-state")
        expect(page.locator("#engine-cpu .state")).to_have_text("up")
        service.process.send_signal(signal.SIGTERM)
        expect(state).to_have_text("draining")
        service.process.kill()
        expect(state).to_have_text("not answering")
        expect(hash_text(page, "abc")).to_contain_text("the node did not answer")
    with serving("--port", port, "--overlay", tmp_path) as service:
        expect(state).to_have_text("ready")
        expect(page.locator("#engine-fpga .state")).to_have_text("unavailable")
        expect(page.locator("#engine-fpga")).to_contain_text(service.backend("fpga")["last_error"])


def test_keys(visit, keyed_node):
    refused = keyed_node.metric("rejected_total", reason="unauthorized")
    page = visit(keyed_node)
    expect(page.locator("#key-note")).to_contain_text("need a key")
    expect(legend(page, "Hashed")).to_have_count(1)  # so it has polled twice, with no key
    assert keyed_node.metric("rejected_total", reason="unauthorized") == refused + 1
    expect(hash_text(page, "abc")).to_contain_text("Enter a key")

    for wrong in ("wrong", "schlüssel🙂"):
        page.reload()
        enter_key(page, wrong)
        expect(page.locator("#key-note")).to_contain_text("does not know that key")

    enter_key(page, f" {KEY} ")
    expect(page.locator("#key-form")).to_be_hidden()
    page.reload()
    expect(hash_text(page, "abc").locator("code")).to_have_text(ringmill.digest(b"abc").hex())
    assert KEY not in page.url + page.content()

    page.get_by_role("button", name="Forget key").click()
    assert page.evaluate("sessionStorage.length + localStorage.length") == 0
    expect(hash_text(page, "abc")).to_contain_text("Enter a key")


def luminance(colour):
    channels = np.array(re.findall(r"\d+", colour)[:3], float) / 255
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_phone_shows_it_all_legibly(visit, node, scheme):
    page = visit(node, color_scheme=scheme, viewport={"width": 320, "height": 640})
    page.get_by_label("Algorithm").select_option("swifftx-512")
    expect(hash_text(page, "x" * 200).locator("code")).not_to_be_empty()
    expect(page.locator("#engine-cpu")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320

    paper = luminance(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert (paper < 0.1) == (scheme == "dark")
    texts = page.locator("h1, h2, h3, a, dt, dd, code, .quiet, .state, .error")
    for colour in set(texts.evaluate_all("all => all.map((e) => getComputedStyle(e).color)")):
        darker, lighter = sorted([paper + 0.05, luminance(colour) + 0.05])
        assert lighter / darker >= 4.5, f"{colour} fails WCAG AA"


def test_docs_make_a_call_with_a_key_and_no_network(visit, keyed_node):
    page = visit(keyed_node)
    page.get_by_role("link", name="API").click()
    page.locator("button.authorize").click()
    page.locator(".modal-ux input").fill(KEY)
    page.locator(".modal-ux button.authorize").click()
    page.locator(".btn-done").click()

    operation = page.locator(".opblock-post").first
    operation.locator(".opblock-summary-control").click()
    operation.get_by_role("button", name="Execute").click()
    expect(operation.locator(".live-responses-table")).to_contain_text(
        ringmill.digest(b"abc").hex()
    )
