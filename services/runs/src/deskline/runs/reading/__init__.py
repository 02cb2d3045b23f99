"""Runs, their replies and their logs, as others read them."""
