"""Turning conversations into notes and memories, in the background. Nothing here writes to git."""
