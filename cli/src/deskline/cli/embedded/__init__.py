"""A real PostgreSQL and a real NATS, run as child processes on loopback."""
