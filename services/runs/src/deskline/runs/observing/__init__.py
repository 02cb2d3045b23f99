"""What a run did, step by step, and the raw bodies behind its steps: the deep trace."""
