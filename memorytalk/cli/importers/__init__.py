"""These readers parse what other tools wrote, for `memory.talk import`.

A reader runs where the files are, so it imports no server code. It yields records as it goes, with a `SkippedRecord`
for each that it cannot read, and raises `Invalid` when the whole source is of the wrong kind.
"""
