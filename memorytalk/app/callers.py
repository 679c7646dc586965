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

    def identify(self, actor: Actor, named_work: str) -> Actor:
        """Return a copy of the actor with its work set and, if it used a worklet's key, that worklet's program.

        `actor.work` is the work that the key belongs to, if any. `named_work` is the work that the request names, which
        takes precedence, or "" if the request names none.
        """
        if actor.work and actor.worklet:
            # A worklet is opened by a URI such as `claude://` or `bash://`, whose scheme is the program's name.
            program = self._worklets.record(actor.work, actor.worklet, closed_too=True).scheme
            # A person types in a shell. Every other program counts as an agent, even one that we have no support for,
            # so that it never gets a person's permissions.
            actor = replace(actor, in_shell=True) if program in _SHELLS else replace(actor, program=program)
        names_another_work = named_work not in ("", actor.work)
        work = self._works.get(named_work).id if names_another_work else actor.work
        # Besides setting the work, this decides whether the user's private memories may be used in it.
        return self._accounts.actor_in_work(actor, work)
