import pytest

from memorytalk.base.actor import Actor
from memorytalk.base.permissions import Permission, may, require
from memorytalk.errors import Forbidden

CALLERS = {
    "owner": Actor("alice"),
    "owner's agent": Actor("alice", through_agent=True),
    "admin": Actor("admin", proof="session"),
    "teammate": Actor("bob", proof="personal"),
    "person in a shell": Actor("admin", proof="worklet", in_shell=True),
    "agent in a worklet": Actor("admin", proof="worklet"),
    "tool": Actor("admin", proof="tool"),
}


@pytest.mark.parametrize(
    ("permission", "holders"),
    [
        (Permission.READ_WORKS, set(CALLERS) - {"tool"}),
        (Permission.SETTLE, {"owner", "admin", "teammate", "person in a shell"}),
        (Permission.MANAGE_KEYS, {"owner", "owner's agent", "admin", "teammate"}),
        (Permission.MANAGE_USERS, {"owner", "owner's agent", "admin"}),
        (Permission.NAME_SYNC_REMOTE, {"owner", "admin"}),
        (Permission.SET_UP_ADMIN, {"owner", "owner's agent"}),
    ],
)
def test_who_holds_a_permission(permission, holders):
    assert {name for name, caller in CALLERS.items() if may(caller, permission)} == holders


@pytest.mark.parametrize("permission", Permission)
def test_a_tool_is_refused_everything_with_the_action_and_a_next_step(permission):
    with pytest.raises(Forbidden) as refused:
        require(CALLERS["tool"], permission)
    assert permission.action in refused.value.message
    assert refused.value.hint
