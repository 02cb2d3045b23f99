"""Agents, their immutable versions, and the models that they run on."""
