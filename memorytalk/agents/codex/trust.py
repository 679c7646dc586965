"""Mark our hooks as trusted in Codex's settings, since Codex runs only trusted hooks."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from memorytalk.agents.common import hook_filter
from memorytalk.agents.settings.edits import handlers_in, set_grouped_hooks
from memorytalk.agents.settings.link import is_our_hook
from memorytalk.agents.settings.settings_file import SettingsFile


def hook_trust(source: str, event: str, group: int, handler: Mapping[str, Any]) -> tuple[str, dict[str, str]]:
    """Return the key and value that Codex saves in `hooks.state` when a person trusts this one hook.

    `source` is the path of the file that defines the hook, and `group` is the index of the hook's group among those of
    the event. The key is for the first handler in that group.
    """
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", event).lower()
    identity = {"event_name": name, **hook_filter(event), "hooks": [{"async": False, **handler}]}
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"{source}:{name}:{group}:0", {"trusted_hash": f"sha256:{hashlib.sha256(canonical.encode()).hexdigest()}"}


def set_trusted_hooks(file: SettingsFile, config: SettingsFile, events: Sequence[str], command: str | None) -> None:
    """Install and trust our hooks, or remove them if there is no command.

    Codex stores trust by a hook's position, so the user's trust entries are moved when their hooks shift.
    """

    def trust_entries() -> list[tuple[str, dict[str, str], Any]]:
        """Return, for each hook, its key in `hooks.state`, the value that would make it trusted, and its handler."""
        entries = []
        for event, group, index, handler in handlers_in(file):
            key, trust = hook_trust(str(file.path), event, group, handler)
            entries.append((f"{key.removesuffix(':0')}:{index}", trust, handler))
        return entries

    old_entries = trust_entries()
    set_grouped_hooks(file, events, command)
    our_old_trust = [trust for _, trust, handler in old_entries if is_our_hook(handler)]
    with config.editing(config.data, "hooks", dict) as hooks, config.editing(hooks, "state", dict) as state:
        decisions = {id(handler): state.pop(key) for key, _, handler in old_entries if key in state}
        # Remove our entries that are keyed by another path, which remain if Codex's folder has been moved.
        for key in [key for key, trust in state.items() if trust in our_old_trust]:
            del state[key]
        for key, trust, handler in trust_entries():
            decision = trust if is_our_hook(handler) else decisions.get(id(handler))
            if decision:
                state[key] = decision
