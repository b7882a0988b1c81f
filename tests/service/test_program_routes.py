"""Programs and kept operands as curl would send them: forms, refusals, limits and the cache."""

import copy
import io
import json
import time
from contextlib import ExitStack

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from ringmill import Ring
from ringmill_service.api.program_schemas import EXAMPLE
from service.harness import npy_bytes, serving, wait_until
from service.wire import assert_problem, exchange, head, read_reply

NPY = {"Content-Type": "application/x-npy"}
SMALL = {"n": 4, "q": 17}
MIB = 1 << 20
EVERY_KIND = {
    "rings": {"r": SMALL, "wide": {"q": str(2**64)}},
    "inputs": {"a": [[1, 2, 3, 4], [5, 6, 7, 8]], "k": -1},
    "steps": [
        {"name": "b", "op": "index", "a": "a", "index": ["::-1", None, "..."]},
        {"name": "c", "op": "shift", "ring": "r", "a": "b", "k": "k"},
        {"name": "d", "op": "shift", "ring": SMALL, "a": "c", "k": 3},
        {"name": "e", "op": "reshape", "a": "d", "shape": [None, -1]},
        {"name": "f", "op": "stack", "arrays": ["a", "e"], "axis": 1},
        {"name": "g", "op": "sum", "ring": "r", "a": "f", "axis": 1, "dtype": "uint8"},
        {"name": "h", "op": "convert", "ring": "r", "a": "g", "to": "wide"},
    ],
    "outputs": ["g", "h", "k"],
}


def chain(op, count, ring="ml-dsa", **fields):
    """Return a program that applies one operation to its input so many times."""
    steps = [
        {"name": f"v{i + 1}", "op": op, "ring": ring, "a": f"v{i}", **fields} for i in range(count)
    ]
    return {"inputs": {"v0": None}, "steps": steps, "outputs": [f"v{count}"]}


def binary(program, *arrays):
    return json.dumps(program).encode() + npy_bytes(*arrays)


def post(service, program, *arrays, **options):
    return service.http.post(
        "/v1/program", content=binary(program, *arrays), headers=NPY, **options
    )


def test_the_example(service):
    response = service.http.post("/v1/program", json=EXAMPLE)
    assert response.json() == {"results": [[12, 16, 1, 9]]}
    assert response.headers["ringmill-backend"] == "cpu"


def test_every_kind_of_step_in_both_forms(service):
    ring, a = Ring(4, 17), np.array(EVERY_KIND["inputs"]["a"])
    g = ring.add(a, ring.shift(a[::-1], 2), np.uint8)
    expected = [g, ring.convert(g, Ring(4, 2**64)), np.array(-1)]
    listed = service.http.post("/v1/program", json=EVERY_KIND).json()["results"]
    assert listed == [x.astype(str).tolist() for x in expected]
    program = EVERY_KIND | {"inputs": {"a": None, "k": -1}}
    reply = io.BytesIO(post(service, program, np.asfortranarray(a.astype(">i8"))).content)
    for array in expected:
        found = np.load(reply)
        assert (found.dtype, found.tolist()) == (array.dtype, array.tolist())
    assert reply.read() == b""


@pytest.mark.parametrize(
    ("step", "fields", "code", "words"),
    [
        (1, {"a": "d"}, "invalid_field", "steps[1] (shift): No input or earlier step is named 'd'"),
        (1, {"a": "c"}, "invalid_field", "is named 'c'"),
        (1, {"name": "a"}, "invalid_field", "already taken"),
        (1, {"name": "x y"}, "invalid_field", "not a name"),
        (1, {"op": "eval"}, "invalid_field", "steps[1]: A step is an object whose op is one of"),
        (1, {"domain": "ntt"}, "invalid_field", "'domain' is not a field here"),
        (1, {"ring": "ml-kem"}, "invalid_operand", "ring ml-kem needs 256"),
        (1, {"ring": "p"}, "invalid_ring", "No ring is named 'p'"),
        (0, {"index": [2]}, "invalid_operand", "out of bounds"),
        (0, {"index": [2**63]}, "invalid_operand", "steps[0] (index)"),
        (0, {"index": ["::0"]}, "invalid_operand", "step cannot be zero"),
        (0, {"index": [[0]]}, "invalid_field", "not an integer"),
        (0, {"index": [None] * 23}, "invalid_operand", "more than 24 axes"),
        (3, {"shape": [None] * 5}, "invalid_operand", "steps[3] (reshape)"),
        (3, {"shape": [2**62, 2**62, 0]}, "invalid_operand", "steps[3] (reshape)"),
        (4, {"arrays": ["a", "b"]}, "invalid_operand", "same shape"),
        (4, {"axis": 3}, "invalid_operand", "axis 3 is out of bounds"),
    ],
)
def test_a_faulty_step_is_named(service, step, fields, code, words):
    program = copy.deepcopy(EVERY_KIND)
    program["steps"][step] |= fields
    response = service.http.post("/v1/program", json=program)
    assert_problem(response, 422, code)
    assert (words in response.json()["detail"], response.json()["step"]) == (True, step)


json_values = st.recursive(
    st.sampled_from([None, True, 0, -1, 2**63, 1.5, "", "a", "r", "f", ":", "...", "id", "keep"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("anq"), inner),
    max_leaves=6,
)


@settings(max_examples=4 * settings().max_examples)
@given(data=st.data(), value=json_values, route=st.sampled_from(["", "/check"]))
def test_no_damage_to_a_program_gives_a_500(service, data, value, route):
    holder = program = copy.deepcopy(EVERY_KIND)
    while True:
        key = data.draw(
            st.sampled_from([*holder] if isinstance(holder, dict) else range(len(holder)))
        )
        if not isinstance(holder[key], dict | list) or not data.draw(st.integers(0, 4)):
            break
        holder = holder[key]
    holder[key] = value
    assert service.http.post(f"/v1/program{route}", json=program).status_code in (200, 400, 422)


@pytest.mark.parametrize(
    "body",
    [
        b'{"inputs": {"a": ' + b"[" * 900 + b"]" * 900 + b'}, "steps": [], "outputs": ["a"]}',
        b'{"inputs": {}, "outputs": ["a"], "steps": ' + b"[" * 5000 + b"]" * 5000 + b"}",
        b'{"inputs": {}, "steps": [' + b"[1]," * 99999 + b'1], "outputs": ["a"]}',
        b'{"inputs": [' + b"1," * 200000 + b'1], "steps": [], "outputs": ["a"]}',
        npy_bytes([1]),
        binary(chain("negate", 1)),
        binary(chain("negate", 1), [0] * 256, [0]),
    ],
    ids=["deep input", "deep steps", "many steps", "long list", "no text", "no array", "two"],
)
@pytest.mark.parametrize("headers", [{}, NPY], ids=["json", "npy"])
def test_a_malformed_body_gets_a_4xx(service, body, headers):
    assert service.http.post("/v1/program", content=body, headers=headers).status_code in (
        400,
        413,
        422,
    )


def test_long_json_is_read_in_pieces(service):
    a = np.random.default_rng(0).integers(0, 8380417, (300, 256))
    program = chain("negate", 5000) | {"inputs": {"v0": a[0].tolist(), "b": a.tolist()}}
    response = service.http.post("/v1/program", json=program | {"outputs": ["v5000", "b"]})
    assert response.json()["results"] == [a[0].tolist(), a.tolist()]


def outer_sums(count):
    """Each step squares the number of polynomials, until the last takes one of them."""
    steps = []
    for i in range(count):
        steps += [
            {"name": f"c{i}", "op": "index", "a": f"v{i}", "index": [":", None]},
            {"name": f"s{i}", "op": "add", "ring": "ml-dsa", "a": f"c{i}", "b": f"v{i}"},
            {"name": f"v{i + 1}", "op": "reshape", "a": f"s{i}", "shape": [-1, 256]},
        ]
    steps.append({"name": "one", "op": "index", "a": f"v{count}", "index": [0]})
    return {"inputs": {"v0": None}, "steps": steps, "outputs": ["one"]}


@pytest.mark.parametrize(
    ("program", "rows", "limit"),
    [
        (chain("negate", 8193), 1, "max_program_steps"),
        (chain("ntt", 8000, dtype="int32"), 60_000, "max_program_seconds"),
        (chain("negate", 1), 40_000, "max_body_bytes"),
        (outer_sums(2), 100, "max_batch_items"),
        (outer_sums(1), 1000, "max_queue_bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_program_past_a_limit_computes_nothing(service, program, rows, limit):
    before = service.metric("engine_busy_seconds_total")
    response = post(service, program, np.zeros((rows, 256), np.int8))
    assert_problem(response, 413, "too_large")
    assert limit in response.json()["detail"]
    assert service.metric("engine_busy_seconds_total") == before


def test_a_broadcast_beyond_any_memory_is_refused(service):
    assert post(service, outer_sums(9), np.zeros((9, 256), np.int8)).status_code == 422


def test_a_check_says_how_to_split(service):
    program = chain("negate", 2) | {"inputs": {"v0": {"shape": [3, 2**16, 256], "dtype": "int8"}}}
    assert service.http.post("/v1/program/check", json=program).json() == {
        "outputs": [{"shape": [3, 2**16, 256], "dtype": "int64"}],
        "split": {"length": 2**16, "most": 2**13, "axes": {"v0": 1, "v1": 1, "v2": 1}},
    }


@pytest.mark.slow
def test_dead_values_are_freed_and_steps_are_counted():
    program, a = chain("negate", 60), np.ones((2, 4096, 256), np.int8)
    # The sum keeps the batch whole, and each value before it has 16 MiB.
    program["steps"] += [
        {"name": f"s{i + 1}", "op": "sum", "ring": "ml-dsa", "a": f"s{i}" if i else "v60"}
        for i in range(2)
    ]
    with serving() as service:
        before = service.memory()
        reply = post(service, program | {"outputs": ["s2"]}, a)
        assert_array_equal(np.load(io.BytesIO(reply.content)), [8192] * 256)
        assert service.memory() - before < 100 * MIB
        assert service.metric("items_total", operation="negate") == 60 * 8192


@pytest.mark.slow
def test_a_long_program_is_sliced_and_stops_when_its_caller_leaves():
    body = binary(chain("ntt", 3000), np.ones((20_000, 256), np.int8))
    with serving("--threads", "1", "--max-program-seconds", "600") as service:
        with service.connect() as connection:
            fields = "Content-Type: application/x-npy", f"Content-Length: {len(body)}"
            connection.sendall(head("/v1/program", *fields) + body)
            wait_until(lambda: service.metric("items_total", operation="ntt") > 0)
            other = service.post_npy("/v1/intt", np.ones((999, 256), np.int8), ring="ml-dsa")
            assert other.status_code == 200
        wait_until(lambda: service.metric("queue_bytes") == 0)
        time.sleep(0.1)
        done = service.metric("items_total", operation="ntt")
        time.sleep(0.3)
        assert service.metric("items_total", operation="ntt") == done < 3000 * 20_000 / 2


def test_equal_programs_share_a_batch():
    body = binary(chain("ntt", 2), [1] * 256)
    request = head("/v1/program", "Content-Type: application/x-npy", f"Content-Length: {len(body)}")
    with serving() as service, ExitStack() as stack:
        connections = [stack.enter_context(service.connect()) for _ in range(8)]
        assert exchange(service, request + body).status_code == 200  # builds the tables
        with service.paused():
            for connection in connections:
                connection.sendall(request + body)
        assert {read_reply(connection).status_code for connection in connections} == {200}
        batches = service.metric("batch_size_count", operation="program")
        assert 0 < batches < service.metric("batch_size_sum", operation="program") == 8


def keep(service, array, **options):
    headers = NPY | options.pop("headers", {})
    return service.http.put("/v1/operands", content=npy_bytes(array), headers=headers).json()["id"]


def use(service, its_id, **options):
    program = chain("negate", 1, SMALL) | {"inputs": {"v0": {"id": its_id}}}
    return service.http.post("/v1/program", json=program, **options)


def test_an_id_is_a_hash_of_the_content(service):
    a = np.arange(8).reshape(2, 4)
    listed = service.http.put("/v1/operands", json={"operand": a.tolist()}).json()["id"]
    assert listed == keep(service, a) == keep(service, np.asfortranarray(a.astype(">i8")))
    assert len({listed, *(keep(service, x) for x in (a + 1, a.reshape(4, 2), a.view("u8")))}) == 4
    assert use(service, listed).json() == {"results": [(-a % 17).tolist()]}


def test_each_key_has_its_own_operands(tmp_path):
    (tmp_path / "keys").write_text("first\nsecond\n")
    first, second = ({"headers": {"Authorization": f"Bearer {key}"}} for key in ("first", "second"))
    with serving("--api-keys-file", tmp_path / "keys") as service:
        its_id, absent = keep(service, [1, 2, 3, 4], **first), "0" * 64
        seen = []
        for each in (its_id, absent):
            refusal = use(service, each, **second)
            assert_problem(refusal, 409, "unknown_operand")
            dropped = service.http.delete(f"/v1/operands/{each}", **second)
            seen.append((refusal.json()["detail"].replace(each, ""), dropped.content))
        assert seen[0] == seen[1]
        assert use(service, its_id, **first).status_code == 200
        assert keep(service, [1, 2, 3, 4], **second) == its_id
        assert service.metric("operands") == 2


def test_the_least_recently_used_is_evicted_and_an_unused_one_expires():
    with serving("--max-operand-bytes", "3500", "--operand-seconds", "2") as service:
        ids = [keep(service, [i] * 4) for i in range(3)]
        use(service, ids[0])
        ids.append(keep(service, [3] * 4))
        assert [use(service, each).status_code for each in ids] == [200, 409, 200, 200]
        assert service.metric("operand_removals_total", reason="evicted") == 1
        wait_until(lambda: service.metric("operand_removals_total", reason="expired") == 3)
        assert service.metric("operands") == service.metric("operand_bytes") == 0


def test_a_kept_operand_is_transformed_once_for_each_ring():
    a, b = np.random.default_rng(0).integers(0, 3329, (2, 50, 256), np.int16)
    with serving() as service:
        program, sizes = chain("multiply", 1, b="b"), []
        program["inputs"] = {"v0": {"id": keep(service, a)}, "b": None}
        for name in ("ml-dsa", "ml-dsa", "saber", "ml-dsa"):
            sizes.append(service.metric("operand_bytes"))
            program["steps"][0]["ring"] = name
            found = np.load(io.BytesIO(post(service, program, b).content))
            assert_array_equal(found, Ring.named(name).multiply(a, b))
        assert sizes[0] + 2 * a.nbytes < sizes[1] == sizes[2] < sizes[3]
