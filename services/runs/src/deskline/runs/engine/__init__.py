"""One claimed run, from its last checkpoint to its end."""
