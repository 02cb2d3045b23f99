"""Questions, approvals, grants and the approval policy."""
