"""`deskline up`: starts everything on one machine, and keeps it running."""
