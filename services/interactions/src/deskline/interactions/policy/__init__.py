"""Which calls need a person: the company's policy, and each person's grants."""
