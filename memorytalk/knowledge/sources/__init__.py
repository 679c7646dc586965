"""A project's own documents, commit messages and conversations, read where they lie and recalled as passages."""
