"""A work's own git branch, and landing it."""
