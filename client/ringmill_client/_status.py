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
    """Return the limits in force."""
    session.limits = yield from session.fetch(
        Request("/v1/limits"), lambda reply: Limits(**_known_fields(Limits, reply.json()))
    )
    return session.limits


def rings(session: Session, /) -> Steps[list[NamedRing]]:
    """Return the named rings."""

    def read(ring: dict[str, Any]) -> NamedRing:
        root = None if ring["root"] is None else int(ring["root"])
        return NamedRing(ring["name"], ring["n"], int(ring["q"]), root)

    return session.fetch(Request("/v1/rings"), lambda reply: [*map(read, reply.json()["rings"])])


def backends(session: Session, /) -> Steps[list[Backend]]:
    """Return each engine's state, abilities and measured rates."""
    return session.fetch(
        Request("/v1/backends"),
        lambda reply: [Backend(**_known_fields(Backend, one)) for one in reply.json()["backends"]],
    )


def version(session: Session, /) -> Steps[str]:
    """Return the service's version."""
    return session.fetch(Request("/v1/backends"), lambda reply: str(reply.json()["version"]))


def metrics(session: Session, /) -> Steps[str]:
    """Return the metrics, in Prometheus's text format."""
    return session.fetch(Request("/metrics", accept="text/plain"), lambda reply: reply.text)


def _probe(path: str) -> Steps[bool]:
    outcome: Outcome = yield Request(path)
    return not isinstance(outcome, Exception) and outcome.status_code == 200


def healthy(session: Session, /) -> Steps[bool]:
    """Ask once whether the service is alive. No reply is False."""
    return _probe("/healthz")


def ready(session: Session, /) -> Steps[bool]:
    """Ask once whether the service is taking work. No reply is False."""
    return _probe("/readyz")
