"""This package has summaries for people: what happened, what needs their attention, and whether recall is helping."""
