"""These are the values that the core returns, the API sends and the client decodes.

They use only the standard library, and their docstrings are the descriptions in the API's schema.
"""
