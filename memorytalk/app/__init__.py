"""This package builds the product from its parts, and has the use cases that need several parts at once."""
