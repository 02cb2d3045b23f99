"""What runs in a tool's own process. The worker imports none of it."""
