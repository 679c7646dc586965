"""This code runs on hosts, which are machines that the server reaches over SSH. memory.talk is not installed there.

The package is copied there with `hook.py` and a few other files, which `worklets/machines/link.py` lists. It must
therefore use only Python 3.8 and the standard library.
"""
