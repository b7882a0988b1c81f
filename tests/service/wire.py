"""HTTP by hand, for what no well-behaved client would send."""

import http.client
import json
from types import SimpleNamespace

HASH = "/v1/hash/swifftx-256"


def head(path, *lines, method="POST"):
    return "\r\n".join([f"{method} {path} HTTP/1.1", "Host: test", *lines, "", ""]).encode()


def read_reply(connection):
    reply = http.client.HTTPResponse(connection)
    reply.begin()
    content = reply.read()
    return SimpleNamespace(
        status_code=reply.status,
        headers=reply.headers,
        content=content,
        text=content.decode(errors="replace"),
        json=lambda: json.loads(content),
    )


def exchange(service, request):
    with service.connect() as connection:
        connection.sendall(request)
        return read_reply(connection)


def assert_problem(response, status, code, *phrases):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert (problem["status"], problem["code"]) == (status, code), problem
    assert problem["request_id"] == response.headers["x-request-id"]
    for phrase in phrases:
        assert phrase in problem["detail"]
