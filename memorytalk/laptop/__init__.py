"""This package runs on a "laptop", which here means any machine whose agents use a server on another machine.

It answers the agents' hooks by asking that server. It also sends the server what the server cannot read for itself:
transcripts, and the documents and history of the laptop's clones.
"""
