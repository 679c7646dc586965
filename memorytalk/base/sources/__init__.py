"""Read a project's documents and commit messages, on whichever machine has the clone."""
