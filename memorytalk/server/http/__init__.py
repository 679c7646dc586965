"""The HTTP API. A route parses its request, calls the part of the workbench that it names, and wraps the reply.

A route's docstring appears at /docs: its first paragraph as the summary, and the rest as the description.
"""
