"""This package is the review queue. `queue.py` lists items and acts on them, and most other modules supply one kind."""
