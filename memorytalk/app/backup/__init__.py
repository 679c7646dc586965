"""This package backs up a home, restores one from an archive, and checks a home's storage for damage."""
