"""The OpenAI chat completions protocol, read with as little work per token as Python allows."""
