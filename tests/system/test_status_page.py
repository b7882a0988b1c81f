"""The status page and /docs, in real browsers."""

import re
import signal

import numpy as np
import pytest
from playwright.sync_api import expect

import ringmill
from service.harness import serving, wait_until
from system.browser import BROWSERS, launched
from system.pretend_board import pretend_board
from system.programs import free_port

KEY = "open-sesame"
POLL_MS = 2000
MEDIA = {"light": "not all", "dark": "all"}

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request):
    with launched(request.param) as running:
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
        page.on("pageerror", lambda error: faults.append(error))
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


def visit_with_a_stopped_clock(visit, service):
    """The page then reads the metrics only when `poll` tells it to."""
    page = visit(service, "/static/icon.svg")
    page.clock.install(time=0)
    page.clock.pause_at(1)
    page.goto(service.url)
    expect(page.locator("#node-state")).to_have_text("ready")
    return page


def poll(page, milliseconds=POLL_MS):
    page.clock.fast_forward(milliseconds)


def work_table(page):
    return page.locator("#work tr > *")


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
        page = visit_with_a_stopped_clock(visit, service)
        for _ in range(4):
            service.http.post("/v1/hash/swifftx-256", content=bytes(750_000))
        operand = np.ones((50, 256), np.int16)
        service.post_npy("/v1/multiply", operand, operand, ring="ml-kem")
        service.post_npy("/v1/ntt", operand, ring="ml-kem")
        service.http.post("/v1/hash/md5")
        poll(page)

        expect(legend(page, "Bytes hashed")).to_have_text(["cpu 1.5 MB/s"])
        expect(legend(page, "Polynomials")).to_have_text(["cpu 50/s"])
        expect(legend(page, "Requests")).to_have_text(["answered 3/s", "failed 0.5/s"])
        expect(legend(page, "Latency")).to_have_text([re.compile(r"\w+ [\d.]+ [µm]?s")] * 2)
        expect(work_table(page)).to_contain_text(["3 MB", "4", "of multiply", "50", "ntt", "50"])
        expect(page.locator(".chart:visible .times")).to_have_text(["2 min ago1 min agonow"] * 4)
        expect(page.locator(".chart g path").first).to_have_attribute("d", "M100 25h0")

        poll(page)
        expect(legend(page, "Bytes hashed")).to_have_text(["cpu 0 B/s"])
        expect(legend(page, "Latency")).to_have_text(["median \u2013", "99th percentile \u2013"])


def test_figures(visit, node):
    figures = visit(node).evaluate("""async () => {
        const { withPrefix, duration, counted } = await import("/static/figures.js");
        const { quantile } = await import("/static/metrics.js");
        const buckets = [[1, 10], [2, 30], [Infinity, 40]];
        return [
            [0, 0.25, 999, 999.6, 1234567].map((value) => withPrefix(value, "B")),
            [0.00025, 0.0009996, 0.0421, 12].map(duration),
            [0.125, 0.5, 0.99].map((share) => quantile(share, buckets)),
            [0, 1, 1200].map((count) => counted(count, "batch", "batches")),
        ];
    }""")
    assert figures == [
        ["0 B", "0.25 B", "999 B", "1 kB", "1.23 MB"],
        ["250 µs", "1 ms", "42.1 ms", "12 s"],
        [0.5, 1.5, 2],
        ["0 batches", "1 batch", "1,200 batches"],
    ]


def test_a_digest_is_in_view_and_can_be_copied(visit, node):
    page = visit(node, viewport={"width": 1024, "height": 500})
    row, digest = hash_text(page, "abc"), ringmill.digest(b"abc").hex()
    expect(row.locator("code")).to_have_text(digest)
    expect(row).to_be_in_viewport(ratio=1)
    row.get_by_role("button", name="Copy").click()
    page.get_by_label("Message").fill("")
    page.keyboard.press("Control+v")
    expect(page.get_by_label("Message")).to_have_value(digest)


def test_every_result_stays_until_it_is_cleared(visit, node):
    page = visit(node)
    files = [{"name": f"{i}", "mimeType": "text/plain", "buffer": b"%d" % i} for i in range(25)]
    page.locator("#files").set_input_files(files)
    hash_text(page, "abc")
    messages = [b"abc", *(file["buffer"] for file in files)]
    expect(page.locator("#digests code")).to_have_text([ringmill.digest(x).hex() for x in messages])
    page.get_by_role("button", name="Clear results").click()
    expect(page.locator("#digests li")).to_have_count(0)


def test_an_upload_can_be_cancelled_and_the_next_goes_on(visit, node, tmp_path):
    with (tmp_path / "long").open("wb") as long:
        long.truncate(1 << 36)
    (tmp_path / "short").write_bytes(b"abc")
    page, before = visit(node), node.metric("hashed_bytes_total")
    page.locator("#files").set_input_files([tmp_path / "long", tmp_path / "short"])
    wait_until(lambda: node.metric("hashed_bytes_total") > before)
    long, short = page.locator("#digests li").all()
    long.get_by_role("button", name="Cancel").click()
    expect(long).to_contain_text("Cancelled")
    expect(short.locator("code")).to_have_text(ringmill.digest(b"abc").hex())
    wait_until(lambda: node.metric("queue_bytes") == 0)


def test_a_node_is_followed_as_it_stops_and_restarts_with_other_engines(visit, tmp_path):
    port = free_port()
    with serving("--port", port, "--drain-seconds", 600, "--overlay", tmp_path) as service:
        page = visit(service)
        state, engines = page.locator("#node-state"), page.locator(".engine .state")
        expect(state).to_have_text("fpga is unavailable")
        expect(engines).to_have_text(["up", "unavailable"])
        expect(page.locator("#engine-fpga")).to_contain_text(service.backend("fpga")["last_error"])
        expect(page.locator("#pin option")).to_have_text(["any", "cpu", "fpga"])
        service.process.send_signal(signal.SIGTERM)
        expect(state).to_contain_text("draining")
        service.process.kill()
        expect(state).to_have_text("not answering")
        expect(page.locator("#silence")).to_contain_text("The service has stopped")
        expect(engines).to_have_text(["unknown"] * 2)
        grey = page.locator("#version").evaluate("(e) => getComputedStyle(e).color")
        expect(engines.first).to_have_css("color", grey)
        expect(hash_text(page, "abc")).to_contain_text("The node did not answer")
    with serving("--port", port):
        expect(state).to_have_text("ready")
        expect(page.locator("#silence")).to_be_hidden()
        expect(engines).to_have_text(["up"])
        expect(page.locator("#pin option")).to_have_text(["any", "cpu"])
        expect(page.locator(".legend [data-series=fpga]")).to_have_count(0)


def test_an_fpga_shows_its_busy_share_and_its_part_of_the_work(visit, tmp_path):
    with pretend_board(tmp_path / "fault") as board:
        page = visit_with_a_stopped_clock(visit, board)
        for backend in ("fpga", "fpga", "fpga", "cpu"):
            board.http.post("/v1/compress", content=bytes(256), params={"backend": backend})
        poll(page)
        card = page.locator("#engine-fpga")
        # Three batches of ten million cycles each, in two seconds at 100 MHz.
        expect(card.locator(".share", has_text="Fabric")).to_contain_text("15% busy")
        expect(legend(page, "Fabric busy")).to_have_text(["fpga 15%"])
        expect(card).to_contain_text("at 100 MHz")
        texts = ["cpu", "fpga", "256 B (25%)", "768 B (75%)", "Compressed", "1 (25%)", "3 (75%)"]
        expect(work_table(page)).to_contain_text(texts)

        (tmp_path / "fault").touch()
        board.http.post("/v1/compress", content=bytes(256), params={"backend": "fpga"})
        poll(page)
        expect(page.locator("#node-state")).to_have_text(re.compile("fpga is (out|recovering)"))
        expect(page.locator("#node-state")).to_have_attribute("data-tone", "warning")


@pytest.mark.parametrize(
    ("fault", "summary", "tone"),
    [
        ("hang:1", "sim failed in the last two minutes", "warning"),
        ("corrupt:1", "an audit has failed; sim failed in the last two minutes", "bad"),
    ],
)
def test_an_outage_between_two_readings_shows(visit, fault, summary, tone):
    with serving("--backend", "sim", "--sim-fault", fault, "--audit", 1) as service:
        page = visit_with_a_stopped_clock(visit, service)
        service.http.post("/v1/hash/swifftx-256", content=bytes(20_000))
        wait_until(lambda: service.backend("sim")["state"] == "up")
        poll(page)
        expect(page.locator("#node-state")).to_have_text(summary)
        expect(page.locator("#node-state")).to_have_attribute("data-tone", tone)
        expect(legend(page, "Outages")).to_have_text(["sim 1"])
        card = page.locator("#engine-sim")
        expect(card).to_contain_text("1 outage, ")
        expect(card.locator(".error")).to_have_text(re.compile(r"^Last error, at .*\d:\d\d:\d\d"))
        expect(card.get_by_text("Fabric", exact=True)).to_be_hidden()
        expect(legend(page, "Fabric busy")).to_have_count(0)


def test_a_frozen_node_is_not_shown_as_up(visit, node):
    page = visit_with_a_stopped_clock(visit, node)
    with node.paused():
        page.clock.run_for(POLL_MS + 3100)
        expect(page.locator(".engine .state")).to_have_text("unknown", timeout=3000)
    expect(page.locator("#node-state")).to_have_text("ready")


def test_an_outage_before_the_page_was_opened_shows_without_a_key(visit, tmp_path):
    (tmp_path / "keys").write_text(KEY)
    with pretend_board(tmp_path / "fault", "--api-keys-file", tmp_path / "keys") as board:
        board.http.headers["Authorization"] = f"Bearer {KEY}"
        (tmp_path / "fault").touch()
        board.http.post("/v1/hash/swifftx-256", params={"backend": "fpga"})
        (tmp_path / "fault").unlink()
        wait_until(lambda: board.backend("fpga")["state"] == "up")
        state = visit(board).locator("#node-state")
        expect(state).to_have_text("fpga failed in the last two minutes")


def test_keys(visit, keyed_node):
    refused = keyed_node.metric("rejected_total", reason="unauthorized")
    page = visit(keyed_node)
    expect(page.locator("#key-note")).to_contain_text("need a key")
    row = hash_text(page, "abc")
    expect(row).to_contain_text("waiting for a key")
    expect(legend(page, "Requests")).to_have_text(["answered 0/s", "failed 0/s"])
    assert keyed_node.metric("rejected_total", reason="unauthorized") == refused

    for wrong in ("schlüssel🙂", "wrong"):
        enter_key(page, wrong)
        expect(page.locator("#key-note")).to_contain_text("does not know that key")

    enter_key(page, f" {KEY} ")
    expect(row.locator("code")).to_have_text(ringmill.digest(b"abc").hex())
    expect(page.locator("#key-form")).to_be_hidden()
    expect(page.locator(".error:visible")).to_have_count(0)
    page.reload()
    expect(hash_text(page, "abc").locator("code")).to_have_text(ringmill.digest(b"abc").hex())
    assert KEY not in page.url + page.content()

    page.get_by_role("button", name="Forget key").click()
    assert page.evaluate("sessionStorage.length + localStorage.length") == 0
    expect(page.locator("#key-note")).to_contain_text("need a key")
    expect(hash_text(page, "abc")).to_contain_text("waiting for a key")


def luminance(colour):
    channels = np.array(re.findall(r"\d+", colour)[:3], float) / 255
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_phone_shows_it_all_legibly(browser, visit, node, scheme):
    page = visit(node, color_scheme=scheme, viewport={"width": 320, "height": 640})
    if browser.browser_type.name == "firefox":  # which cannot be told to prefer a scheme
        page.evaluate(f"document.styleSheets[0].cssRules[1].media.mediaText = '{MEDIA[scheme]}'")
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
    page.locator(".modal-ux input").press_sequentially(KEY)
    page.locator(".modal-ux button.authorize").click()
    page.locator(".btn-done").click()

    operation = page.locator(".opblock-post").first
    operation.locator(".opblock-summary-control").click()
    operation.get_by_role("button", name="Execute").click()
    expect(operation.locator(".live-responses-table")).to_contain_text(
        ringmill.digest(b"abc").hex()
    )


def test_docs_show_a_true_reply_and_ask_for_no_key_that_is_not_needed(visit, node):
    page = visit(node, "/docs")
    operation = page.locator(".opblock-post").first
    operation.locator(".opblock-summary-control").click()
    expect(operation.locator(".responses-table")).to_contain_text(ringmill.digest(b"abc").hex())
    expect(page.locator("button.authorize")).to_have_count(0)
