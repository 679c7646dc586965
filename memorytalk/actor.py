"""Who is asking. Every change takes one."""

from dataclasses import dataclass
from typing import Literal

from memorytalk.models.users import KeyKind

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

    @property
    def git_email(self) -> str:
        """A commit must have one."""
        return self.email or f"{self.name}@memory.talk"

    @property
    def is_person(self) -> bool:
        """False for the keys that programs hold."""
        return self.proof in ("owner", "session", "personal")

    @property
    def is_agent(self) -> bool:
        """Its text is masked, and it cannot insist on what was refused as unsafe."""
        return self.through_agent or not self.is_person

    @property
    def manages_accounts(self) -> bool:
        return self.proof == "owner" or (self.name == ADMIN and self.is_person)


SYSTEM = Actor("memory.talk", "memory.talk@localhost")
