"""An actor identifies the caller of an operation. Every change takes one, for permissions and for authorship.

A work is one task that the whole team can watch, and a worklet is an agent or a shell that runs in a work. The owner is
the operating-system account that owns the server's data folder, its home.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from memorytalk.base.values.users import KeyKind

if TYPE_CHECKING:
    from memorytalk.base.repositories import Identity

ADMIN = "admin"


@dataclass(frozen=True)
class Actor:
    """An actor is a user, together with how the call was authenticated (`proof`) and where it came from."""

    name: str
    email: str = ""
    proof: KeyKind | Literal["owner"] = "owner"
    # The id of the key that the call used.
    key: str | None = None
    work: str | None = None
    worklet: str | None = None
    # True if the call is known to come from an agent whichever key it used, for example because it came through MCP.
    through_agent: bool = False
    # The call came through the Open Memory Protocol's API.
    through_omp: bool = False
    # The agent's name, if it is known.
    program: str = "agent"
    # The key belongs to a shell worklet, in which a person types.
    in_shell: bool = False
    # The caller's working directory, if it is on the server's machine.
    directory: str | None = None
    # The caller's repository, as reported by the caller's own machine.
    repository: "Identity | None" = field(default=None, hash=False)
    # The id of the calling process, if it connected through the home's Unix socket.
    pid: int | None = field(default=None, compare=False)
    # The caller is the home's owner, and did not say which user to act as.
    is_unnamed: bool = False
    # Private items may be shown in a work, because the user allowed it or has no teammate.
    # See `Accounts.actor_in_work`.
    private_in_works: bool = False

    @property
    def git_email(self) -> str:
        """Return the email for commits. Git requires one, so a user who has none gets a placeholder."""
        return self.email or f"{self.name}@memory.talk"

    @property
    def is_agent(self) -> bool:
        """Tell whether an agent is calling. A call with a tool's key or a hook's key counts as an agent's too.

        An agent cannot settle knowledge or override an `Unsafe` error, and its text is masked.
        """
        return self.through_agent or not (self.proof in ("owner", "session", "personal") or self.in_shell)

    @property
    def credit(self) -> str:
        return credit(self.name, self.program if self.is_agent else None)

    @property
    def private_owner(self) -> str | None:
        """Return the user whose private memories and conversations the caller may see, if any.

        By default this is None in a work, because the team can read whatever an agent repeats there.
        """
        return None if self.visible_in_work and not self.private_in_works else self.name

    @property
    def visible_in_work(self) -> str | None:
        """Return the work whose conversation or screen will show the response to the team, if there is one."""
        return self.work if self.is_agent or self.in_shell else None

    @property
    def is_rate_limited(self) -> bool:
        return self.proof == "tool"

    def masked(self, text: str) -> str:
        """Mask secrets in an agent's text. A person's text is left alone, because they may mean to store the secret."""
        from memorytalk.base.masking import mask  # Slow to import, and the CLI needs this module only for `credit`.

        return mask(text) if self.is_agent else text


def credit(user: str, program: str | None) -> str:
    """Name an author for display: `ann`, or `ann's claude` if her agent acted."""
    return f"{user}'s {program}" if program else user


SYSTEM = Actor("memory.talk", "memory.talk@localhost")
