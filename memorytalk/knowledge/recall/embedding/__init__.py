"""Text as vectors, from a model that runs in a process of its own."""

from memorytalk.knowledge.recall.embedding.embedder import Embedder

__all__ = ["Embedder"]
