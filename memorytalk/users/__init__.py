"""Manage user accounts, their passwords and their keys."""
