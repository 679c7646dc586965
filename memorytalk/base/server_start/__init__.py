"""Start a home's server in the background: when a person asks, and again when an agent's hook finds it down.

The hook imports this package without the installed libraries, so it may use only the standard library.
"""
