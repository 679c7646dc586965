"""Read-only summaries for people: what happened, what needs them, and whether recall is helping."""
