"""What the chat service's handlers work with."""

from dataclasses import dataclass

from deskline.chassis.bus import Bus
from deskline.chassis.database import Database
from deskline.chassis.facts.outbox import Relay
from deskline.chassis.settings import Settings
from deskline.chat.journal.group_commit import GroupCommit


@dataclass(frozen=True)
class Chat:
    settings: Settings
    bus: Bus
    database: Database
    relay: Relay
    sends: GroupCommit
