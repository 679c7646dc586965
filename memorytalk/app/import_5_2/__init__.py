"""Merging a home of `memorytalk` 5.2, another project, into this instance."""
