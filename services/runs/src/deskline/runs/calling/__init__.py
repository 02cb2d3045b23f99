"""The tool calls of one step, from the model's request to their results."""
