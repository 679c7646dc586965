"""One table lists who may take each action. Use cases check it with `may` and `require`.

The owner is the operating-system account that owns the server's data folder, its home. A tool's key is a restricted
token for another application, and a worklet's key is issued to an agent or a shell that the server runs.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum

from memorytalk.base.actor import ADMIN, Actor
from memorytalk.base.phrases import Phrase
from memorytalk.errors import Forbidden


@dataclass(frozen=True)
class _Holders:
    """The holders of a permission are the callers who have it. Anyone else gets the `refusal` as an error."""

    includes: Callable[[Actor], bool]
    refusal: Callable[[Phrase], Phrase]
    hint: str


_ALL_BUT_TOOLS = _Holders(
    lambda actor: actor.proof != "tool",
    lambda action: Phrase("permission.not_for_tools", "A tool's key may not {}.", action),
    "Use a key made without --tool.",
)
_PEOPLE = _Holders(
    lambda actor: not actor.is_agent,
    lambda action: Phrase("permission.people_only", "Only a person may {}.", action),
    "Ask one to do it.",
)
# These callers have signed in or own the home, and are not using a key that was issued to a program.
_ACCOUNT_HOLDERS = _Holders(
    lambda actor: actor.proof in ("owner", "session", "personal"),
    lambda action: Phrase("permission.not_for_worklets", "A worklet's key may not {}.", action),
    "Run this in your own terminal.",
)
_OWNER = _Holders(
    lambda actor: actor.proof == "owner",
    lambda action: Phrase("permission.owner_only", "Only the home's owner may {}.", action),
    "Run this beside the server.",
)
_ADMINS = _Holders(
    lambda actor: _OWNER.includes(actor) or (actor.name == ADMIN and _ACCOUNT_HOLDERS.includes(actor)),
    lambda action: Phrase("permission.admins_only", "Only admin and the home's owner may {}.", action),
    "Ask one of them.",
)
_ADMINS_IN_PERSON = replace(_ADMINS, includes=lambda actor: _ADMINS.includes(actor) and _PEOPLE.includes(actor))


class Permission(Enum):
    """Each action lists who may take it, how an error message names it, and optionally a hint of its own.

    To settle knowledge is to give it a person's approval. To insist is to override an `Unsafe` error.
    """

    READ_WORKS = _ALL_BUT_TOOLS, Phrase("action.read_works", "reach works or their conversations")
    ADD_PROJECTS = _ALL_BUT_TOOLS, Phrase("action.add_projects", "add projects")

    SETTLE = _PEOPLE, Phrase("action.settle", "settle knowledge")
    REVIEW = _PEOPLE, Phrase("action.review", "review"), "Ask one to run `memory.talk review`."
    INSIST = _PEOPLE, Phrase("action.insist", "insist on what was refused as unsafe")
    MARK_WRONG = _PEOPLE, Phrase("action.mark_wrong", "mark something as wrong"), "Use the `dispute` tool."
    EDIT_OTHERS_MEMORIES = _PEOPLE, Phrase("action.edit_others_memories", "change a teammate's memory")
    EDIT_SETTLED_MEMORIES = _PEOPLE, Phrase("action.edit_settled_memories", "change a settled memory")
    ERASE = _PEOPLE, Phrase("action.erase", "erase a text"), "Ask one to run `memory.talk erase`."
    BLANK_ROUND = _PEOPLE, Phrase("action.blank_round", "blank a round"), "Delete the memory without --with-round."
    SHARE_CONVERSATIONS = (
        _PEOPLE,
        Phrase("action.share_conversations", "share a conversation"),
        "Import it without --share.",
    )
    SHARE_PRIVATE_MEMORIES = _PEOPLE, Phrase("action.share_private_memories", "decide where private memories go")
    SWITCH_NOTICES = _PEOPLE, Phrase("action.switch_notices", "turn notices on or off")
    CHOOSE_SOURCES = _PEOPLE, Phrase("action.choose_sources", "change what is recalled")
    # An agent could otherwise send any text, and it would be trusted as the project's own documentation.
    SEND_SOURCES = _PEOPLE, Phrase("action.send_sources", "send a repository's documents")
    CHANGE_PROJECTS = _PEOPLE, Phrase("action.change_projects", "change a project")
    MERGE_ANYWHERE = _PEOPLE, Phrase("action.merge_anywhere", "merge into any branch")
    FINISH_UNCHECKED = _PEOPLE, Phrase("action.finish_unchecked", "finish a work without its check")
    GET_NOTIFICATIONS = _PEOPLE, Phrase("action.get_notifications", "have notifications")

    MANAGE_KEYS = _ACCOUNT_HOLDERS, Phrase("action.manage_keys", "make or revoke keys")
    MAKE_SIGN_IN_LINK = _ACCOUNT_HOLDERS, Phrase("action.make_sign_in_link", "make a sign-in link")
    CHANGE_OWN_ACCOUNT = _ACCOUNT_HOLDERS, Phrase("action.change_own_account", "change an account")
    SYNC = _ACCOUNT_HOLDERS, Phrase("action.sync", "sync")

    MANAGE_USERS = _ADMINS, Phrase("action.manage_users", "manage users")
    MANAGE_HOSTS = _ADMINS, Phrase("action.manage_hosts", "add and remove hosts")
    BACK_UP = _ADMINS, Phrase("action.back_up", "take backups")
    CHECK_STORAGE = _ADMINS, Phrase("action.check_storage", "check or rebuild what is stored")
    IMPORT_HOME = _ADMINS, Phrase("action.import_home", "import a home")
    NAME_SYNC_REMOTE = _ADMINS_IN_PERSON, Phrase("action.name_sync_remote", "name the remote to sync with")

    SET_UP_ADMIN = _OWNER, Phrase("action.set_up_admin", "set up admin"), "Run `memory.talk setup` beside the server."

    def __init__(self, holders: _Holders, action: Phrase, hint: str = "") -> None:
        self.holders, self.action, self.hint = holders, action, hint or holders.hint


def may(actor: Actor, permission: Permission) -> bool:
    return permission.holders.includes(actor)


def require(actor: Actor, permission: Permission) -> None:
    """Raise `Forbidden`, with the cause and the next step, unless the actor has the permission."""
    if not may(actor, permission):
        raise Forbidden(permission.holders.refusal(permission.action), hint=permission.hint)
