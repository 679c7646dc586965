"""People, their passwords and their keys."""
