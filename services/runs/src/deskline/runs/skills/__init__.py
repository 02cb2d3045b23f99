"""Skills: SKILL.md documents that an agent reads when it needs them."""
