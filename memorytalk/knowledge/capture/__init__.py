"""Turn conversations into working notes and memories, in the background. Nothing here writes to git."""
