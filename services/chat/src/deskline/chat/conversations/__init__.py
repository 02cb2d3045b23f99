"""Creating, listing, renaming, archiving and deleting conversations."""
