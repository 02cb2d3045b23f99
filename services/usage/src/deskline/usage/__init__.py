"""The ledger of model calls and its rollups."""
