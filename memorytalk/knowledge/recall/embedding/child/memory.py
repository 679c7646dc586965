import ctypes


def return_free_memory() -> None:
    """Loading a model frees hundreds of megabytes, which glibc keeps unless it is asked to give them back."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
