"""Which run goes when, and on which worker."""
