"""The metas are the team's agreed knowledge: origin files, issues, cards and custom layers, in one git repository.

Start with `store.Metas`, through which objects are read and written. A write is staged in a `change.Transaction`,
validated by `guard`, and committed by `repository`. The `catalog` indexes history and links.
"""
