"""Questions and approvals, from being opened to being resolved."""
