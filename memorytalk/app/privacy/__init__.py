"""Checking what leaves the home, and erasing text that should not have been stored."""
