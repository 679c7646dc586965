"""Edit an agent's settings files without disturbing the user's own entries, comments or layout."""
