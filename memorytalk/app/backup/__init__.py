"""Backing a home up, restoring one, and checking what it stores."""
