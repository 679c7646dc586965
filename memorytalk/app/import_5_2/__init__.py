"""This package imports a home of `memorytalk` 5.2, which is a different project, into this home."""
