"""Reduce the memory that a child process holds after loading a model."""

import ctypes


def return_free_memory() -> None:
    """Ask glibc to return freed memory to the system.

    Loading a model frees hundreds of megabytes, which glibc would otherwise retain.
    """
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
