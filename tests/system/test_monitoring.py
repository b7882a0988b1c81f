"""The shipped Prometheus settings, rules and dashboard queries, on nodes under a known load."""

import contextlib
import math
import re
import shutil
import time
from dataclasses import dataclass

import httpx2
import numpy as np
import pytest
import yaml

from service.harness import serving, wait_until
from system.dashboard import DASHBOARD, PANELS
from system.pretend_board import CLOCK_MHZ, CYCLES_PER_BATCH, pretend_board
from system.programs import DEPLOY, REPOSITORY, free_port, run, running

ROUNDS = 12
# A round's query, message bytes and products. The simulator's share is too small to be sliced, so
# one engine answers each request whole.
SHARES = [({"backend": "cpu"}, 40_000, 30), ({}, 100, 1)]
BYSTANDER_BYTES = 500_000


@dataclass
class Scene:
    """Prometheus after the load, and a window that holds all of it."""

    http: httpx2.Client
    nodes: dict
    sent: dict  # (panel's title, backend): the amount
    window: int = 0
    end: float = 0.0
    mismatches: float = 0.0

    def ask(self, path, **parameters):
        reply = self.http.get(f"/api/v1/{path}", params=parameters).json()
        assert reply["status"] == "success", reply
        return reply["data"]

    def query(self, expression, *nodes):
        """Fills in the variables as Grafana does."""
        chosen = "|".join(self.nodes[node] for node in nodes or self.nodes).replace(".", r"\\.")
        filled = expression.replace("$node", f"({chosen})")
        filled = filled.replace("$__rate_interval", f"{self.window}s")
        found = self.ask("query", query=filled, time=self.end or time.time())["result"]
        return [(series["metric"], float(series["value"][1])) for series in found]

    def panel(self, title, *nodes):
        """The panel's values by their names in its legend."""
        values = {}
        for target in PANELS[title]["targets"]:
            found = self.query(target["expr"], *nodes)
            assert found, f"{title}: no data for {target['expr']}"
            legend = target.get("legendFormat", "").replace("{{", "{").replace("}}", "}")
            for labels, value in found:
                assert legend.format(**labels) not in values, f"{title}: two series have one name"
                values[legend.format(**labels)] = value
        return values

    def wait_for_scrapes(self, seconds):
        """Until each live node has been scraped `seconds` from now."""
        then = time.time() + seconds
        wait_until(lambda: time.time() > then)
        fresh = f"timestamp(ringmill_build_info) > {then}"
        wait_until(lambda: time.sleep(0.2) or len(self.query(fresh)) == 3)


def send_mixed_load(service, sent):
    def note(title, reply, amount):
        assert reply.status_code == 200, reply.text
        key = (title, reply.headers["ringmill-backend"])
        sent[key] = sent.get(key, 0) + amount

    post = service.http.post
    for _ in range(ROUNDS):
        wait_until(lambda: service.backend("sim")["state"] == "up")
        for pin, size, products in SHARES:
            reply = post("/v1/hash/swifftx-256", content=bytes(size), params=pin)
            note("Hashed bytes by backend", reply, size)
            operand = np.ones((products, 256), np.int32)
            reply = service.post_npy("/v1/multiply", operand, operand, ring="ml-dsa", **pin)
            note("Products by backend", reply, products)
        assert service.post_npy("/v1/ntt", operand, ring="ml-dsa").status_code == 200
        assert post("/v1/multiply", content=b" " * 2000).status_code == 413
        time.sleep(0.2)


@contextlib.contextmanager
def prometheus(folder, addresses):
    """The shipped settings, but for the nodes' addresses and the pace."""
    shutil.copytree(DEPLOY / "prometheus", folder, dirs_exist_ok=True)
    (folder / "nodes/nodes.yml").write_text(yaml.safe_dump([{"targets": addresses}]))
    settings = folder / "prometheus.yml"
    settings.write_text(settings.read_text().replace("15s", "1s"))
    address = f"127.0.0.1:{free_port()}"
    with (
        running("prometheus", f"--config.file={settings}", f"--web.listen-address={address}",
                f"--storage.tsdb.path={folder}/data", "--log.level=warn"),
        httpx2.Client(base_url=f"http://{address}", timeout=60, trust_env=False) as http,
    ):  # fmt: skip

        def ready():
            with contextlib.suppress(httpx2.TransportError):
                return http.get("/-/ready").is_success

        wait_until(ready)
        yield http


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    faulty = ("--backend=sim", "--sim-fault=corrupt:7", "--audit=1", "--max-json-bytes=1000")
    no_overlay = ("--overlay", tmp_path_factory.mktemp("empty"))
    with (
        serving(*faulty) as loaded,
        serving(*no_overlay) as bystander,
        pretend_board(tmp_path_factory.mktemp("board") / "fault") as board,
    ):
        ports = {"loaded": loaded.port, "bystander": bystander.port, "board": board.port}
        ports["dead"] = free_port()
        nodes = {name: f"127.0.0.1:{port}" for name, port in ports.items()}
        with prometheus(tmp_path_factory.mktemp("prometheus"), list(nodes.values())) as http:
            scene = Scene(http, nodes, {})
            scene.wait_for_scrapes(0)
            start = time.time()
            scene.wait_for_scrapes(1.5)
            bystander.http.post("/v1/hash/swifftx-256", content=bytes(BYSTANDER_BYTES))
            for backend in ("fpga", "fpga", "fpga", "cpu"):
                board.http.post("/v1/compress", content=bytes(256), params={"backend": backend})
            board.http.put("/v1/operands", json={"operand": [1] * 1000})
            send_mixed_load(loaded, scene.sent)
            scene.wait_for_scrapes(max(1.5, start + 12 - time.time()))
            scene.end = time.time()
            scene.window = math.floor(scene.end - start)
            scene.mismatches = loaded.metric("audit_mismatches_total")
            yield scene


@pytest.mark.parametrize("title", PANELS)
def test_every_query_of_a_panel_has_data(scene, title):
    assert all(math.isfinite(value) for value in scene.panel(title).values())


def amounts(scene, title, node):
    """A panel's rates, each times the seconds between the node's first and last scrape."""
    scrapes = f'ringmill_build_info{{instance="{scene.nodes[node]}"}}[{scene.window}s]'
    [series] = scene.ask("query", query=scrapes, time=scene.end)["result"]
    seconds = series["values"][-1][0] - series["values"][0][0]
    return {name: rate * seconds for name, rate in scene.panel(title, node).items()}


def about(amount):
    """rate() scales a counter that starts at zero down by as much as a scrape in the window."""
    return pytest.approx(amount, rel=0.15)


@pytest.mark.parametrize("title", ["Hashed bytes by backend", "Products by backend"])
def test_throughput_is_the_load_that_was_sent(scene, title):
    sent = {backend: scene.sent[title, backend] for backend in ("cpu", "sim")}
    assert amounts(scene, title, "loaded") == about(sent)


def test_the_selector_tells_nodes_apart(scene):
    hashed = ROUNDS * sum(size for _, size, _ in SHARES)
    assert amounts(scene, "Hashed", "loaded") == about({"": hashed})
    assert amounts(scene, "Hashed", "bystander") == about({"": BYSTANDER_BYTES})
    variable = next(entry for entry in DASHBOARD["templating"]["list"] if entry["name"] == "node")
    series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
    assert {labels[label] for labels, _ in scene.query(series)} == set(scene.nodes.values())


def test_what_a_board_gains_and_keeps(scene):
    board, busy_seconds = scene.nodes["board"], 3 * CYCLES_PER_BATCH / (1e6 * CLOCK_MHZ)
    assert scene.panel("Fabric busy").keys() == {board}  # and not the simulator
    assert amounts(scene, "Fabric busy", "board") == about({board: busy_seconds})
    shares = {"compress on fpga": 0.75, "compress on cpu": 0.25}
    assert scene.panel("Share of the work by engine", "board") == about(shares)
    assert scene.panel("Operand cache")[board] >= 8000


def test_trouble_shows(scene):
    assert scene.panel("Outages")[f"{scene.nodes['loaded']} sim"] >= 1
    assert scene.mismatches >= 1
    assert scene.panel("Audit mismatches") == {"": scene.mismatches}
    assert amounts(scene, "Fallbacks by reason", "loaded")["audit"] == about(scene.mismatches)
    assert amounts(scene, "Refusals by reason", "loaded")["too_large"] == about(ROUNDS)
    assert scene.panel("Errors by status")["413"] > 0
    assert scene.panel("Nodes down") == {"": 1}
    assert scene.panel("Overlays out", "bystander") == {"": 1}
    assert scene.panel("Mean batch size", "loaded")["multiply on sim"] == pytest.approx(1)
    assert 0 < scene.panel("Engine utilisation")[f"{scene.nodes['loaded']} sim"] < 1


def test_rules_work_on_the_real_metrics(scene):
    rules = [rule for group in scene.ask("rules")["groups"] for rule in group["rules"]]
    assert {rule["health"] for rule in rules} == {"ok"}
    for rule in rules:
        assert rule["type"] == "alerting" or scene.query(rule["name"]), rule["name"]
    raised = {(labels["alertname"], labels["instance"]) for labels, _ in scene.query("ALERTS")}
    assert raised == {
        ("RingmillNodeDown", scene.nodes["dead"]),
        ("RingmillOverlayOut", scene.nodes["bystander"]),
        ("RingmillAuditMismatch", scene.nodes["loaded"]),
        ("RingmillOverlayFaulting", scene.nodes["loaded"]),
    }


def test_the_manual_lists_every_metric_and_rule(scene):
    manual = (REPOSITORY / "docs/monitoring.md").read_text()
    families = {name for name in scene.ask("metadata") if name.startswith("ringmill_")}
    assert set(re.findall(r"^\| `(ringmill_\w+)`", manual, re.MULTILINE)) == families
    for group in scene.ask("rules")["groups"]:
        for rule in group["rules"]:
            assert f"`{rule['name']}`" in manual


def test_promtool_passes_the_settings_and_the_rules_cases():
    folder = DEPLOY / "prometheus"
    run("promtool", "check", "config", "prometheus.yml", cwd=folder)
    run("promtool", "test", "rules", "rules.test.yml", cwd=folder)
