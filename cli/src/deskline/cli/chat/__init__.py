"""`deskline chat`: a terminal client, which uses only the public API."""
