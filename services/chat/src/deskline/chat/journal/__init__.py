"""The company's journal: every change to a conversation, numbered in commit order."""
