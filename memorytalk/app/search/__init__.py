"""This package builds a brief on request, and reads the items that a search has found."""
