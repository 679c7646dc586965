"""The stream of changes that keeps the page and other listeners up to date."""
