"""Model providers. Their own types and wire formats go no further than this package."""
