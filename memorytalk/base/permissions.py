"""Who may do what: one table of named actions, and the functions that check it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum

from memorytalk.base.actor import ADMIN, Actor
from memorytalk.base.phrases import Phrase
from memorytalk.errors import Forbidden


@dataclass(frozen=True)
class _Holders:
    """A group of callers, and what the others are told."""

    includes: Callable[[Actor], bool]
    refusal: Callable[[Phrase], Phrase]
    hint: str


_ALL_BUT_TOOLS = _Holders(
    lambda actor: actor.proof != "tool",
    lambda action: Phrase("A tool's key may not {}.", action),
    "Use a key made without --tool.",
)
_PEOPLE = _Holders(
    lambda actor: not actor.is_agent,
    lambda action: Phrase("Only a person may {}.", action),
    "Ask one to do it.",
)
# They have signed in or own the home, and are not using a key that was issued to a program.
_ACCOUNT_HOLDERS = _Holders(
    lambda actor: actor.proof in ("owner", "session", "personal"),
    lambda action: Phrase("A worklet's key may not {}.", action),
    "Run this in your own terminal.",
)
_OWNER = _Holders(
    lambda actor: actor.proof == "owner",
    lambda action: Phrase("Only the home's owner may {}.", action),
    "Run this beside the server.",
)
_ADMINS = _Holders(
    lambda actor: _OWNER.includes(actor) or (actor.name == ADMIN and _ACCOUNT_HOLDERS.includes(actor)),
    lambda action: Phrase("Only admin and the home's owner may {}.", action),
    "Ask one of them.",
)
_ADMINS_IN_PERSON = replace(_ADMINS, includes=lambda actor: _ADMINS.includes(actor) and _PEOPLE.includes(actor))


class Permission(Enum):
    """Each action has the callers who may take it, its words in a refusal, and sometimes a next step of its own."""

    READ_WORKS = _ALL_BUT_TOOLS, Phrase("reach works or their conversations")
    ADD_PROJECTS = _ALL_BUT_TOOLS, Phrase("add projects")

    SETTLE = _PEOPLE, Phrase("settle knowledge")
    REVIEW = _PEOPLE, Phrase("review"), "Ask one to run `memory.talk review`."
    INSIST = _PEOPLE, Phrase("insist on what was refused as unsafe")
    MARK_WRONG = _PEOPLE, Phrase("mark something as wrong"), "Use the `dispute` tool."
    EDIT_OTHERS_MEMORIES = _PEOPLE, Phrase("change a teammate's memory")
    EDIT_SETTLED_MEMORIES = _PEOPLE, Phrase("change a settled memory")
    ERASE = _PEOPLE, Phrase("erase a text"), "Ask one to run `memory.talk erase`."
    BLANK_ROUND = _PEOPLE, Phrase("blank a round"), "Delete the memory without --with-round."
    SHARE_CONVERSATIONS = _PEOPLE, Phrase("share a conversation"), "Import it without --share."
    SHARE_PRIVATE_MEMORIES = _PEOPLE, Phrase("decide where private memories go")
    SWITCH_NOTICES = _PEOPLE, Phrase("turn notices on or off")
    CHOOSE_SOURCES = _PEOPLE, Phrase("change what is recalled")
    # An agent could pass off anything as documented.
    SEND_SOURCES = _PEOPLE, Phrase("send a repository's documents")
    CHANGE_PROJECTS = _PEOPLE, Phrase("change a project")
    MERGE_ANYWHERE = _PEOPLE, Phrase("merge into any branch")
    FINISH_UNCHECKED = _PEOPLE, Phrase("finish a work without its check")
    GET_NOTIFICATIONS = _PEOPLE, Phrase("have notifications")

    MANAGE_KEYS = _ACCOUNT_HOLDERS, Phrase("make or revoke keys")
    MAKE_SIGN_IN_LINK = _ACCOUNT_HOLDERS, Phrase("make a sign-in link")
    CHANGE_OWN_ACCOUNT = _ACCOUNT_HOLDERS, Phrase("change an account")
    SYNC = _ACCOUNT_HOLDERS, Phrase("sync")

    MANAGE_USERS = _ADMINS, Phrase("manage users")
    MANAGE_HOSTS = _ADMINS, Phrase("add and remove hosts")
    BACK_UP = _ADMINS, Phrase("take backups")
    CHECK_STORAGE = _ADMINS, Phrase("check or rebuild what is stored")
    IMPORT_HOME = _ADMINS, Phrase("import a home")
    NAME_SYNC_REMOTE = _ADMINS_IN_PERSON, Phrase("name the remote to sync with")

    SET_UP_ADMIN = _OWNER, Phrase("set up admin"), "Run `memory.talk setup` beside the server."

    def __init__(self, holders: _Holders, action: Phrase, hint: str = "") -> None:
        self.holders, self.action, self.hint = holders, action, hint or holders.hint


def may(actor: Actor, permission: Permission) -> bool:
    return permission.holders.includes(actor)


def require(actor: Actor, permission: Permission) -> None:
    """Raise `Forbidden`, with the cause and the next step, unless the actor has the permission."""
    if not may(actor, permission):
        raise Forbidden(permission.holders.refusal(permission.action), hint=permission.hint)
