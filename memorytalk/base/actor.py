"""Who is asking. Every change takes one."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from memorytalk.base.values.users import KeyKind

if TYPE_CHECKING:
    from memorytalk.base.repositories import Identity

ADMIN = "admin"


@dataclass(frozen=True)
class Actor:
    name: str
    email: str = ""
    proof: KeyKind | Literal["owner"] = "owner"
    key: str | None = None
    work: str | None = None
    worklet: str | None = None
    # Whatever its proof, the call shows that a program makes it, as one through MCP does.
    through_agent: bool = False
    through_omp: bool = False
    # Which agent, where that is known.
    program: str = "agent"
    # Its key is that of a worklet in which a person types.
    in_shell: bool = False
    # Where it stands, if that is on the server's machine.
    directory: str | None = None
    # Where it stands, as its own machine tells it.
    repository: "Identity | None" = field(default=None, hash=False)
    # The id of the process that calls, if it came by the home's socket.
    pid: int | None = field(default=None, compare=False)
    # The home's owner has named no user.
    is_unnamed: bool = False
    # Its user has allowed that, or has no teammate. `Accounts.in_work` says.
    private_in_works: bool = False

    @property
    def git_email(self) -> str:
        """A commit must have one."""
        return self.email or f"{self.name}@memory.talk"

    @property
    def is_agent(self) -> bool:
        """It settles nothing, its text is masked, and it cannot insist on what was refused as unsafe."""
        return self.through_agent or not (self.proof in ("owner", "session", "personal") or self.in_shell)

    @property
    def credit(self) -> str:
        return credit(self.name, self.program if self.is_agent else None)

    @property
    def private_owner(self) -> str | None:
        """Whose private memories and conversations it may be shown. In a work, the team reads what an agent repeats."""
        return None if self.overheard_in and not self.private_in_works else self.name

    @property
    def overheard_in(self) -> str | None:
        """The work whose conversation or screen will show what it is told."""
        return self.work if self.is_agent or self.in_shell else None

    @property
    def is_rate_limited(self) -> bool:
        return self.proof == "tool"

    def masked(self, text: str) -> str:
        """Its text as it is stored. A person may mean to keep a secret; an agent only repeats one that it has seen."""
        from memorytalk.base.masking import mask  # Slow to import, and the CLI needs this module only for `credit`.

        return mask(text) if self.is_agent else text


def credit(user: str, program: str | None) -> str:
    return f"{user}'s {program}" if program else user


SYSTEM = Actor("memory.talk", "memory.talk@localhost")
