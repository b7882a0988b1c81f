"""The routes that describe the service."""

from __future__ import annotations

from dataclasses import MISSING, fields
from typing import Any

from ringmill_client._models import Backend, Limits, NamedRing
from ringmill_client._session import Outcome, Request, Session, Steps


def _known_fields(record: type, given: dict[str, Any]) -> dict[str, Any]:
    """A newer service may say more than this client knows of."""
    known = (field for field in fields(record) if field.default is MISSING or field.name in given)
    return {field.name: given[field.name] for field in known}


def limits(session: Session, /) -> Steps[Limits]:
    """Return the service's `Limits`.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     mill.limits().max_batch_items
    1048576
    """
    session.limits = yield from session.fetch(
        Request("/v1/limits"), lambda reply: Limits(**_known_fields(Limits, reply.json()))
    )
    return session.limits


def rings(session: Session, /) -> Steps[list[NamedRing]]:
    """Return a `NamedRing` for each name that the service knows.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     mill.rings()[0]
    NamedRing(name='ml-kem', n=256, q=3329, root=17)
    """

    def read(ring: dict[str, Any]) -> NamedRing:
        root = None if ring["root"] is None else int(ring["root"])
        return NamedRing(ring["name"], ring["n"], int(ring["q"]), root)

    return session.fetch(Request("/v1/rings"), lambda reply: [*map(read, reply.json()["rings"])])


def backends(session: Session, /) -> Steps[list[Backend]]:
    """Return a `Backend` for each of the service's engines.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     mill.backends()[0].state
    'up'
    """
    return session.fetch(
        Request("/v1/backends"),
        lambda reply: [Backend(**_known_fields(Backend, one)) for one in reply.json()["backends"]],
    )


def version(session: Session, /) -> Steps[str]:
    """Return the service's version.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     mill.version().count(".")
    2
    """
    return session.fetch(Request("/v1/backends"), lambda reply: str(reply.json()["version"]))


def metrics(session: Session, /) -> Steps[str]:
    """Return the service's metrics, in Prometheus's text format.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     "ringmill_requests_total" in mill.metrics()
    True
    """
    return session.fetch(Request("/metrics", accept="text/plain"), lambda reply: reply.text)


def _probe(path: str) -> Steps[bool]:
    outcome: Outcome = yield Request(path)
    return not isinstance(outcome, Exception) and outcome.status_code == 200


def healthy(session: Session, /) -> Steps[bool]:
    """Ask once whether the service is alive. Return False if no reply comes.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     mill.healthy()
    True
    """
    return _probe("/healthz")


def ready(session: Session, /) -> Steps[bool]:
    """Ask once whether the service is taking work. Return False if no reply comes.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     mill.ready()
    True
    """
    return _probe("/readyz")
