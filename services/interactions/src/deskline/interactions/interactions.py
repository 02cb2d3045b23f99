"""What the interactions service's handlers work with."""

from dataclasses import dataclass

from deskline.chassis.database import Database
from deskline.chassis.facts.outbox import Relay
from deskline.chassis.settings import Settings


@dataclass(frozen=True)
class Interactions:
    settings: Settings
    database: Database
    relay: Relay
