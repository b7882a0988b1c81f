"""schemathesis against the OpenAPI document: no 500, and no reply that it does not describe."""

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.specs.openapi import checks

from ringmill_service.api.app import ROUTES
from ringmill_service.problems import STATUS_OF
from service.harness import npy_bytes

CHECKS = [
    checks.status_code_conformance,  # the document lists no 500
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(scope="module")
def document(service):
    loaded = schemathesis.openapi.from_url(f"{service.url}/openapi.json")
    loaded.validate()
    return loaded


@schemathesis.serializer("application/x-npy")
def _as_bytes(_, value):
    value = getattr(value, "data", value)
    return value if isinstance(value, bytes) else str(value).encode(errors="replace")


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
@pytest.mark.parametrize("route", ROUTES, ids=lambda route: route.path)
@pytest.mark.slow
def test_replies_match_the_document(document, route, mode):
    operation = document[route.path][route.methods[0]]
    if not route.takes:
        operation.Case(path_parameters={"id": "0" * 64}).call_and_validate(checks=CHECKS)
        return

    @given(operation.as_strategy(generation_mode=mode))
    @settings(max_examples=settings().max_examples // 3, suppress_health_check=list(HealthCheck))
    def check(case):
        case.call_and_validate(checks=CHECKS)

    check()


@pytest.mark.parametrize("route", [r for r in ROUTES if r.takes], ids=lambda route: route.path)
def test_successes_match_the_document(document, route):
    """Random bodies are seldom valid, so these make sure that a 200 is compared too."""
    ((media_type, body),) = route.examples.items()
    case = document[route.path][route.methods[0]].Case(
        body=body, media_type=media_type, path_parameters={"algorithm": "swifftx-256"}
    )
    assert case.call_and_validate(checks=CHECKS).status_code == 200


def test_a_npy_success_matches_the_document(document):
    query, body = {"n": 4, "q": "17"}, npy_bytes([1, 2, 3, 4])
    case = document["/v1/ntt"]["POST"].Case(body=body, media_type="application/x-npy", query=query)
    assert case.call_and_validate(checks=CHECKS).status_code == 200


@pytest.mark.parametrize("route", ROUTES, ids=lambda route: route.path)
def test_the_example_of_a_reply_is_what_the_example_request_gets(service, route):
    method = route.methods[0]
    operation = service.http.get("/openapi.json").json()["paths"][route.path][method.lower()]
    content = {status: x["content"] for status, x in operation["responses"].items()}
    example = next(iter(content.pop("200").values()))["example"]
    for status, problem in content.items():
        shown = problem["application/problem+json"]["example"]
        assert int(status) == shown["status"] == STATUS_OF[shown["code"]]

    body = next(iter(route.examples.values()), None)
    path = route.path.format(algorithm="swifftx-256", id="0" * 64)
    reply = service.http.request(method, path, **{"content" if type(body) is str else "json": body})
    if route.path == "/metrics":
        assert example in reply.text
    elif route.path == "/v1/rings":
        assert example["rings"][0] in reply.json()["rings"]
    elif route.path == "/v1/backends":  # its rates and kernels are the machine's
        assert example["backends"][0].keys() == reply.json()["backends"][0].keys()
    else:
        assert example == reply.json()
