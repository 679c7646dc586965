"""Exchanging commits with other homes through a git remote."""
