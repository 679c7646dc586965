"""Text as vectors, from a model that runs in a process of its own."""

from memorytalk.embedding.embedder import Embedder

__all__ = ["Embedder"]
