"""Finding things again: the search index, ranking, and briefs for agents."""
