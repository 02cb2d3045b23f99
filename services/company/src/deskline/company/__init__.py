"""Companies, people and API keys."""
