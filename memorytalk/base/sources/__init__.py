"""Reading a project's documents and history, on whichever machine has the clone."""
