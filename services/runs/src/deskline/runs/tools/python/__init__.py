"""Users' Python tools, seen from the worker. Their code runs only in `child`."""
