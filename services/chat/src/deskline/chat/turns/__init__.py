"""A turn: the message is stored, handed to `runs`, and its reply copied back."""
