"""The HTTP API. A route parses its request, calls a store or a service, and wraps the result with `ok`.

A route receives those stores and services through its `Part[...]` parameters, which `memorytalk.server.parts` explains.

A route's docstring appears at /docs: its first paragraph as the summary, and the rest as the description.
"""
