"""Agents, models, the run queue, the run engine and event logs."""
