"""What every service that has a database answers about itself."""

from datetime import datetime

from msgspec import Struct

from deskline.contracts.identity import Access
from deskline.contracts.wire import Id, Json, Reply, Request, request


class SetAsideFact(Struct, frozen=True):
    id: Id
    subject: str
    fact: Json
    error: str
    set_aside_at: datetime


class ServiceRequest(Request[Reply]):
    """A request that several services answer, sent to one of them."""

    service: str

    @property
    def route(self) -> str:
        return f"{self.service}.{self.name}"


@request("ping", Access.SERVICES)
class Ping(ServiceRequest[None]):
    """Fails with the reason if the service is not ready."""


@request("list-set-aside", Access.PLATFORM)
class ListSetAside(ServiceRequest[list[SetAsideFact]]):
    first: int


@request("replay-set-aside", Access.PLATFORM)
class ReplaySetAside(ServiceRequest[None]):
    id: str
