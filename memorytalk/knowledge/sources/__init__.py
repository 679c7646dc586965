"""Index a project's documents, commit messages and conversations, and recall passages from them."""
