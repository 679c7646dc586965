"""Every refusal, with its cause and the next step. The client raises the same classes as the core."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Fault:
    """Where in an object a write went wrong, so that a form can say so beside the field."""

    message: str
    file: str = ""
    # Names and list positions, outermost first. Empty when the file itself is at fault.
    field: tuple[str, ...] = ()
    missing: bool = False


class MemoryTalkError(Exception):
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
    """An agent's change to what a person settled. It was not made, and waits for review."""

    code = "proposed"


class Guarded(MemoryTalkError):
    """A commit would touch what its layer does not own, or change what may not change."""

    code = "guard"


class Busy(MemoryTalkError):
    code = "busy"


class Blocked(MemoryTalkError):
    """The agent shows a dialog that only a person may answer."""

    code = "blocked"


class CutOff(Blocked):
    """A dialog opened after the text was typed and before it was submitted, so typing it again would double it."""


class Gone(MemoryTalkError):
    code = "gone"


class TooLarge(MemoryTalkError):
    code = "too_large"


class Invalid(MemoryTalkError):
    code = "invalid"


class Unsafe(MemoryTalkError):
    """It would put into git what can never be taken out again, such as a secret. A person may insist."""

    code = "unsafe"


class RateLimited(MemoryTalkError):
    code = "rate_limited"


class PlatformFailure(MemoryTalkError):
    """tmux, git, a database or the disk failed: the request itself was fine."""

    code = "platform"


class DatabaseDown(PlatformFailure):
    """PostgreSQL does not answer, or does not let us in."""


class HostUnreachable(MemoryTalkError):
    """The link to a host is down. Its worklets may well be running."""

    code = "host_unreachable"


class NoModel(MemoryTalkError):
    """No language model is set up."""

    code = "no_api_key"


class ModelFailure(MemoryTalkError):
    code = "ai_error"


class UnusableHome(MemoryTalkError):
    """The server will not start on this home."""

    code = "unusable_home"


class HomeInUse(MemoryTalkError):
    code = "home_in_use"


class Unreachable(MemoryTalkError):
    """No answer from the server. Raised by the client alone."""

    code = "unreachable"


def error_from_code(code: str, message: str, hint: str) -> MemoryTalkError:
    known = {kind.code: kind for kind in MemoryTalkError.__subclasses__()} | {Proposed.code: Proposed}
    error = known.get(code, MemoryTalkError)(message, hint=hint)
    error.code = code
    return error


def newer_format(what: object, found: object, known: object) -> UnusableHome:
    return UnusableHome(
        f"{what} has format {found}, written by a newer memory.talk; this one reads up to {known}.",
        hint="Upgrade memory.talk. Nothing was changed.",
    )
