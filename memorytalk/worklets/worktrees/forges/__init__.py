"""A repository's remotes, and pull requests on them through the user's own `gh` or `glab`."""
