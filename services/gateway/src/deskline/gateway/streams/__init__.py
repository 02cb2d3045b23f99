"""Following a run or a conversation, and writing it out as server-sent events."""
