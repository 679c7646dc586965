"""What runs on a host, where this package is not installed. It is copied there, with `hook.py` and `files.py`.

So it keeps to Python 3.8 and the standard library.
"""
