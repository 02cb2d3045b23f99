"""What the services say to each other and to clients. No I/O."""
