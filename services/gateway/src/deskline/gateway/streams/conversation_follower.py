"""One reader of one conversation. Events come from the journal; a signal only says when to look."""

from collections.abc import AsyncGenerator

from deskline.chassis.bus import signal_subject
from deskline.contracts.chat import ConversationChanged, ConversationEvent, JournalPage, ReadJournal
from deskline.contracts.identity import Principal
from deskline.gateway.gateway import Gateway
from deskline.gateway.streams.patience import CHECK_SECONDS, Patience


async def follow_conversation(
    gateway: Gateway, caller: Principal, conversation_id: str, after: int
) -> AsyncGenerator[list[ConversationEvent], None]:
    """The first batch, even if empty, comes as soon as `chat` has allowed the read."""
    patience = Patience()
    async with gateway.hub.listen(signal_subject(ConversationChanged, conversation_id)) as inbox:
        page = await gateway.bus.insist(ReadJournal(conversation_id, after), caller)
        yield page.events
        while True:
            after = page.events[-1].sequence if page.events else after
            if not page.more:
                await inbox.take(patience.seconds)
            page = JournalPage([], more=False)
            with patience.checking():
                request = ReadJournal(conversation_id, after)
                page = await gateway.bus.call(request, caller, CHECK_SECONDS)
            if page.events:
                patience.note_events()
                yield page.events
