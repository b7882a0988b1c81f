"""The Python client of a ringmill service."""

from ringmill_client._asynchronous import AsyncClient, AsyncRemoteRing
from ringmill_client._blocking import Client, RemoteRing
from ringmill_client._errors import (
    AuthenticationError,
    BadReplyError,
    InvalidRequestError,
    RingmillError,
    ServiceError,
    TimedOutError,
    TooLargeError,
    TransportError,
    UnavailableError,
)
from ringmill_client._models import Answer, Backend, Limits, NamedRing
from ringmill_client._stand_ins import Kept

__version__ = "0.2.0"

__all__ = [
    "Answer",
    "AsyncClient",
    "AsyncRemoteRing",
    "AuthenticationError",
    "Backend",
    "BadReplyError",
    "Client",
    "InvalidRequestError",
    "Kept",
    "Limits",
    "NamedRing",
    "RemoteRing",
    "RingmillError",
    "ServiceError",
    "TimedOutError",
    "TooLargeError",
    "TransportError",
    "UnavailableError",
]
