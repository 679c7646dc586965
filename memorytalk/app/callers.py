"""Find which work (task) a request comes from, and whether a person or an agent sent it.

Each worklet, which is a program that the server runs in a work, has a key of its own for calling the server.
"""

from dataclasses import dataclass, replace

from memorytalk.base.actor import Actor
from memorytalk.users.accounts import Accounts
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.works.tree import Works

_SHELLS = ("bash", "zsh", "fish", "sh")


@dataclass(frozen=True)
class Callers:
    _accounts: Accounts
    _works: Works
    _worklets: Worklets

    def in_work(self, actor: Actor, named_work: str) -> Actor:
        """Return the actor with its work set: the one that the request names, or else the one that its key belongs to.

        A shell worklet's key counts as a person's. Any other program may be an agent that we do not know.
        """
        if actor.work and actor.worklet:
            scheme = self._worklets.record(actor.work, actor.worklet, closed_too=True).scheme
            actor = replace(actor, in_shell=True) if scheme in _SHELLS else replace(actor, program=scheme)
        work = actor.work if named_work in ("", actor.work) else self._works.get(named_work).id
        return self._accounts.in_work(actor, work)
