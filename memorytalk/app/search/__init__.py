"""Briefs on request, and reading whatever a search has found."""
