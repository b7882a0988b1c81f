"""Addresses, keys, pins, the descriptive routes, and sharing a client."""

import asyncio
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

import ringmill
import ringmill_client
from ringmill_client import AsyncClient, AuthenticationError, Client, RingmillError, TransportError
from service.harness import serving

ABC = ringmill.digest(b"abc")


def test_the_public_names():
    public = {name for name in vars(ringmill_client) if not name.startswith("_")}
    assert public == set(ringmill_client.__all__)

    def methods(client):
        return {name for name in dir(client) if not name.startswith("_")}

    assert methods(Client) ^ methods(AsyncClient) == {"close", "aclose"}


def test_the_descriptive_routes(mill, cramped):
    assert mill.healthy()
    assert mill.ready()
    assert (cramped.limits().max_batch_items, cramped.limits().max_message_bytes) == (7, None)
    assert "cpu" in [backend.name for backend in mill.backends()]
    assert f'version="{mill.version()}"' in mill.metrics()


def test_forms_of_an_address(connect, url, monkeypatch):
    monkeypatch.setenv("RINGMILL_URL", url)
    for address in (None, url + "/", url.removeprefix("http://")):
        assert connect(address).url == url
        assert connect(address).hash(b"abc") == ABC
    with pytest.raises(RingmillError) as raised:
        connect(url + "/elsewhere").hash(b"abc")
    assert raised.value.status == 404


@pytest.mark.parametrize(
    "options",
    [
        {"url": "ftp://127.0.0.1"},
        {"url": "http://127.0.0.1:port"},
        {"url": "http://127.0.0.1:80000"},
        {"url": "http://"},
        {"api_key": "secret\nX: y"},
        {"backend": "gpu"},
        {"timeout": 0},
        {"retries": -1},
    ],
    ids=str,
)
def test_a_bad_setting_is_refused_at_once(url, options):
    with pytest.raises(ValueError, match=r"URL|API key|backend|timeout|retries") as raised:
        Client(**{"url": url} | options)
    assert "secret" not in str(raised.value)


def test_a_pin_answers_or_fails(connect, url):
    pinned = connect(url, backend="cpu")
    assert pinned.last_answer is None
    pinned.hash(b"abc")
    assert (pinned.last_answer.backends, len(pinned.last_answer.request_ids)) == (("cpu",), 1)
    with pytest.raises(RingmillError, match="sim"):
        connect(url, backend="sim", retries=0).ring("ml-kem").ntt([0] * 256)


def test_keys_over_tls(tmp_path, monkeypatch):
    key, certificate, keys = tmp_path / "key.pem", tmp_path / "certificate.pem", tmp_path / "keys"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext"
    subprocess.run(
        [*request.split(), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate],
        check=True,
    )
    keys.write_text("a-key-that-is-long-enough\n")
    options = ["--api-keys-file", keys, "--ssl-certfile", certificate, "--ssl-keyfile", key]
    with serving(*options) as service:
        with (
            Client(service.url, retries=0) as mill,
            pytest.raises(TransportError, match=r"(?i)certificate"),
        ):
            mill.hash(b"abc")
        with (
            Client(service.url, "wrong", verify=certificate) as mill,
            pytest.raises(AuthenticationError),
        ):
            mill.hash(b"abc")
        monkeypatch.setenv("RINGMILL_API_KEY", keys.read_text())
        with Client(service.url, verify=certificate) as mill:
            assert mill.hash(b"abc") == ABC


def test_threads_share_a_client_and_each_sees_its_own_answer(cramped_url):
    def work(requests):
        messages = [b"%d" % requests] * 7 * requests
        assert mill.hash_many(messages) == ringmill.hash_many(messages)
        return len(mill.last_answer.request_ids)

    with Client(cramped_url) as mill, ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(12))) == list(range(12))
        assert mill.last_answer is None


def test_tasks_share_a_client_and_each_sees_its_own_answer(cramped_url):
    async def work(mill, requests):
        await mill.ring("ml-kem").ntt([[0] * 256] * 4 * 2**requests)
        await asyncio.sleep(0.05)
        return len(mill.last_answer.request_ids)

    async def main():
        async with AsyncClient(cramped_url) as mill:
            return await asyncio.gather(*(work(mill, requests) for requests in range(4)))

    assert asyncio.run(main()) == [1, 2, 4, 8]
