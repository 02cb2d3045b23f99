"""Facts: committed with the change that they report, relayed to JetStream, consumed in batches."""
