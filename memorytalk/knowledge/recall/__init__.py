"""Index cards, memories, works and rounds, and rank them for a search or a brief."""
