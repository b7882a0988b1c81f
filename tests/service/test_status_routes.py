"""The GET routes, the metrics and the API page."""

import re
from importlib.metadata import version

import pytest

import ringmill
from service.harness import serving
from service.wire import HASH, exchange, head, read_reply

FAMILIES = {
    "requests_total": {"route", "status"},
    "request_duration_seconds_count": {"route"},
    "items_total": {"operation", "backend"},
    "batch_size_count": {"operation", "backend"},
    "queue_wait_seconds_count": {"operation", "backend"},
    "hashed_bytes_total": {"backend"},
    "engine_busy_seconds_total": {"backend"},
    "engine_threads": {"backend"},
    "backend_up": {"backend"},
    "fallbacks_total": {"reason"},
    "rejected_total": {"reason"},
    "build_info": {"version", "simd", "overlay"},
    "queue_bytes": set(),
    "audit_mismatches_total": set(),
    "overlay_cycles_total": set(),
}


def test_metrics_are_there_from_the_start_and_count_the_work():
    with serving("--threads", 3) as service:
        assert service.metric("engine_threads", backend="cpu") == 3
        labels = {sample.name: set(sample.labels) for sample in service.samples()}
        assert {name: labels[f"ringmill_{name}"] for name in FAMILIES} == FAMILIES

        service.http.post(HASH, content=bytes(3_000_000))
        service.http.post(f"{HASH}/batch", json={"messages": ["YWJj", "YQ=="]})
        service.http.post("/v1/ntt", json={"ring": {"n": 2, "q": 5}, "a": [[1, 2]] * 7})
        service.http.post("/v1/hash/private-name")
        service.http.get("/private-path")
        assert service.metric("hashed_bytes_total", backend="cpu") == 3_000_004
        assert service.metric("items_total", operation="hash") == 3
        assert service.metric("items_total", operation="ntt") == 7
        assert service.metric("requests_total", route="/v1/hash/{algorithm}", status="404") == 1
        assert service.metric("requests_total", route="other", status="404") == 1
        assert service.metric("engine_busy_seconds_total") > 0
        assert service.metric("queue_bytes") == 0
        assert "private" not in service.http.get("/metrics").text
        assert service.backend("cpu")["rates"]["hash"]["bytes_per_second"] > 0


def test_concurrent_requests_share_batches_and_keep_their_own_answers(service):
    before = service.metric("batch_size_count", operation="hash")
    connections = [service.connect() for _ in range(64)]
    messages = [b"%064d" % index for index in range(64)]
    for connection in connections:  # so that each has been accepted
        connection.sendall(head("/healthz", method="GET"))
        read_reply(connection)
    with service.paused():
        for connection, message in zip(connections, messages, strict=True):
            connection.sendall(head(HASH, "Content-Length: 64") + message)
    for connection, message in zip(connections, messages, strict=True):
        with connection:
            assert (
                read_reply(connection).json()["digest"] == ringmill.swifftx256(message).hexdigest()
            )
    assert service.metric("batch_size_count", operation="hash") - before <= 16


def test_rings_limits_backends_and_probes(service):
    rings = {ring["name"]: ring for ring in service.http.get("/v1/rings").json()["rings"]}
    assert len(rings) == 11
    assert rings["ml-dsa"] == {"name": "ml-dsa", "n": 256, "q": 8380417, "root": 1753}
    assert rings["saber"]["root"] is None
    assert rings["cryptonets"]["q"] == str(2**60 - 2**14 + 1)
    assert service.http.get("/v1/limits").json() == {
        "max_message_bytes": None,
        "max_json_bytes": 8 << 20,
        "max_body_bytes": 64 << 20,
        "max_batch_items": 1 << 20,
        "max_queue_bytes": 256 << 20,
        "max_table_bytes": 64 << 20,
        "idle_seconds": 30,
        "max_program_steps": 8192,
        "max_program_seconds": 10,
        "max_operand_bytes": 128 << 20,
        "operand_seconds": 600,
    }
    report = service.http.get("/v1/backends").json()
    assert report["version"] == version("ringmill")
    assert [(entry["name"], entry["state"]) for entry in report["backends"]] == [("cpu", "up")]
    assert service.http.get("/healthz").status_code == 200
    assert service.http.head("/readyz").status_code == 200


def test_api_page_needs_no_other_host(service):
    links = re.findall(r'(?:src|href)="([^"]+)"', service.http.get("/docs").text)
    assert len(links) >= 2
    for link in links:
        assert re.match("/[^/]", link)
        assert service.http.get(link).status_code == 200


def test_every_reference_on_the_api_page_has_its_schema(service):
    reply = service.http.get("/openapi.json")
    schemas = reply.json()["components"]["schemas"]
    references = set(re.findall(r'"\$ref":"([^"]*)"', reply.text))
    assert references == {f"#/components/schemas/{name}" for name in schemas}
    assert {"n", "q"} <= schemas["RingFields"]["properties"].keys()


def test_every_example_on_the_api_page_works(service):
    tried = 0
    for path, methods in service.http.get("/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            defaults = {
                parameter["name"]: parameter["schema"]["default"]
                for parameter in operation["parameters"]
                if "default" in parameter["schema"]
            }
            url = path.format(
                algorithm=defaults.pop("algorithm", None), id=defaults.pop("id", None)
            )
            body = {}
            if "requestBody" in operation:
                example = next(iter(operation["requestBody"]["content"].values()))["example"]
                body = {"content" if isinstance(example, str) else "json": example}
            response = service.http.request(method, url, params=defaults, **body)
            assert response.status_code == 200, (path, response.text)
            tried += 1
    assert tried >= 16


@pytest.mark.parametrize(
    ("offered", "kept"), [("job-7.a", True), ("a b\tc", False), ("<b>", False), ("x" * 200, False)]
)
def test_request_id_is_the_callers_only_if_plain(service, offered, kept):
    response = exchange(service, head("/healthz", f"X-Request-ID: {offered}", method="GET"))
    assert (response.headers["x-request-id"] == offered) == kept
    assert re.fullmatch(r"[\w.-]+", response.headers["x-request-id"])
