"""Providers with protocols of their own, through pydantic-ai. Imported only when one is called."""
