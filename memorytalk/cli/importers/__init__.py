"""Reading what other tools wrote.

A reader runs where the files are, so it imports no server code. It yields records as it goes, with a `Problem` for
each that it cannot read, and raises `Invalid` when the whole source is not of its kind.
"""
