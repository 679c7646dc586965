"""memory.talk: a workbench for coding agents, with memory as the by-product."""

__all__ = ["Client", "MemoryTalkError", "__version__"]
__version__ = "0.5.0"

TYPE_CHECKING = False  # Importing `typing` would slow every command's start.
if TYPE_CHECKING:
    from memorytalk.client import Client
    from memorytalk.errors import MemoryTalkError
else:

    def __getattr__(name: str) -> object:
        modules = {"Client": "memorytalk.client", "MemoryTalkError": "memorytalk.errors"}
        if name not in modules:
            raise AttributeError(f"module 'memorytalk' has no attribute {name!r}")
        return getattr(__import__(modules[name], fromlist=[name]), name)
