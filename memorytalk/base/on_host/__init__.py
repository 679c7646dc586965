"""This code runs on hosts, where memory.talk is not installed.

It is copied there with `hook.py` and `files.py`, so it must use only Python 3.8 and the standard library.
"""
