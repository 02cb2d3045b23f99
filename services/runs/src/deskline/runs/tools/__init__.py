"""Where tools come from, and how one is called."""
