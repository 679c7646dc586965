"""One queue of all that waits for a person. `queue.py` lists and acts; each other module supplies a kind of item."""
