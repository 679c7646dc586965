"""HTTP: parsing requests and wrapping replies. The rules are in the core."""
