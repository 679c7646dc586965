"""Turn text into vectors with an embedding model that runs in a separate process."""

from memorytalk.knowledge.recall.embedding.embedder import Embedder

__all__ = ["Embedder"]
