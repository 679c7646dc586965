"""Every error has a class here, and carries its cause and the next step. The client raises the same classes."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Fault:
    """A fault locates one validation error in an object, so that a form can show it beside the field."""

    message: str
    file: str = ""
    # Names and list positions, outermost first. Empty when the file itself is at fault.
    field: tuple[str, ...] = ()
    missing: bool = False


class MemoryTalkError(Exception):
    """This is the root of all errors. `code` names the kind in the API, and `hint` tells the user what to do next."""

    code = "internal"

    def __init__(self, message: str, *, hint: str = "", faults: Sequence[Fault] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.faults = faults


class BadUri(MemoryTalkError):
    code = "bad_uri"


class CommandNotFound(MemoryTalkError):
    code = "cmd_not_found"


class BadPath(MemoryTalkError):
    code = "bad_path"


class Unauthorized(MemoryTalkError):
    code = "unauthorized"


class Forbidden(MemoryTalkError):
    code = "forbidden"


class NotFound(MemoryTalkError):
    code = "not_found"


class NoLayer(MemoryTalkError):
    code = "no_layer"


class Exists(MemoryTalkError):
    code = "exists"


class Conflict(MemoryTalkError):
    code = "conflict"


class Proposed(Conflict):
    """An agent tried to change something settled. The change was stored as a proposal, and waits for review."""

    code = "proposed"


class Guarded(MemoryTalkError):
    """A commit to the team's knowledge would change files outside its layer (object type), or protected files."""

    code = "guard"


class Busy(MemoryTalkError):
    code = "busy"


class Blocked(MemoryTalkError):
    """The agent shows a dialog that only a person may answer."""

    code = "blocked"


class CutOff(Blocked):
    """A dialog opened after the text was typed but before it was submitted. A retry would type the text twice."""


class Gone(MemoryTalkError):
    code = "gone"


class TooLarge(MemoryTalkError):
    code = "too_large"


class Invalid(MemoryTalkError):
    code = "invalid"


class Unsafe(MemoryTalkError):
    """The write would put something into git that can never be removed, such as a secret.

    A person may override this.
    """

    code = "unsafe"


class RateLimited(MemoryTalkError):
    code = "rate_limited"


class PlatformFailure(MemoryTalkError):
    """tmux, git, a database or the disk failed: the request itself was fine."""

    code = "platform"


class DatabaseDown(PlatformFailure):
    """PostgreSQL is unreachable, or has refused the connection."""


class HostUnreachable(MemoryTalkError):
    """The SSH connection to a host is down. The agents and shells there may still be running."""

    code = "host_unreachable"


class NoModel(MemoryTalkError):
    """No language model is set up."""

    code = "no_api_key"


class ModelFailure(MemoryTalkError):
    code = "ai_error"


class UnusableHome(MemoryTalkError):
    """The server refuses to start on this home, which is its data folder."""

    code = "unusable_home"


class HomeInUse(MemoryTalkError):
    code = "home_in_use"


class Unreachable(MemoryTalkError):
    """The server did not answer. Only the client raises this."""

    code = "unreachable"


def error_from_code(code: str, message: str, hint: str) -> MemoryTalkError:
    """Rebuild the exception that an API error response describes."""
    known = {kind.code: kind for kind in MemoryTalkError.__subclasses__()} | {Proposed.code: Proposed}
    error = known.get(code, MemoryTalkError)(message, hint=hint)
    error.code = code
    return error


def newer_format(what: object, found: object, known: object) -> UnusableHome:
    """Build the error for stored data whose format is newer than this version can read."""
    return UnusableHome(
        f"{what} has format {found}, written by a newer memory.talk; this one reads up to {known}.",
        hint="Upgrade memory.talk. Nothing was changed.",
    )
