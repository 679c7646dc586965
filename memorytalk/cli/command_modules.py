"""Record which module defines each command, so that a run imports only the module that it needs.

The outer keys are parent commands. Each inner key has the form MODULE.GROUP: a module of `cli.commands`, and the name
of a `Group` variable in that module. Its value lists the subcommands that the variable holds. For example, `work spawn`
is in the variable `commands` of `cli/commands/agents.py`. A command that is defined in the same module as its parent
needs no entry.
"""

COMMAND_MODULES = {
    "memory.talk": {
        "attention.commands": "status notify",
        "backup.commands": "backup restore",
        "connect.commands": "connect disconnect run hook doctor",
        "conversations.commands": "conversation",
        "decide.commands": "decide",
        "erase.commands": "erase",
        "hosts.commands": "host",
        "imports.commands": "import",
        "mcp.commands": "mcp",
        "memories.commands": "memory",
        "meta_alias.commands": "metas",
        "metas.commands": "meta",
        "recall.commands": "search read recall project",
        "report.commands": "report",
        "review.commands": "review",
        "rules.commands": "check fallout wrong",
        "server.commands": "server",
        "users.commands": "setup login open logout user key",
        "why.commands": "why",
        "works.commands": "work",
    },
    "work": {
        "agents.commands": "spawn wait rounds receipts",
        "delivery.commands": "setup check diff merge resolve push pr",
        "handoff.commands": "handoff",
        "inboxes.commands": "inbox tell manager",
        "memories.work_commands": "note",
        "worklets.commands": "attach worklets enter resume send key screen move detach servers",
    },
    "meta": {
        "meta_history.commands": "recent log diff revert status commit check",
        "meta_sync.commands": "sync",
    },
    "memory": {"review.memory_commands": "review"},
    "project": {"projects.commands": "learn show set rename merge remove read mute keep"},
}
