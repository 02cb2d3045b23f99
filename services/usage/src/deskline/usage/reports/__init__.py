"""`usageReport`."""
