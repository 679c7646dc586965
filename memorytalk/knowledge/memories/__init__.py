"""Memories are things that were noticed but not agreed on. Unlike the metas, they can expire and be erased."""
