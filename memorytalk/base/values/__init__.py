"""The values that the core returns, the API sends and the client gives back. Standard library only."""
