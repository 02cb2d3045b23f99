"""Conversations, their messages and the company journal."""
