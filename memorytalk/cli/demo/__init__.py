"""Create an example project through the API, so that a new user has something to look at.

`scripts/start --demo` puts the example in a throwaway home, which is the folder that holds all of a server's data.
"""
