"""`--help` lists the commands of a large group under these headings. Put each new command under one of them."""

UNSORTED = "Commands"

_METAS = {
    "Everyday": "tree read write edit act",
    "Move and remove": "mv rm",
    "Look back and undo": "recent log diff revert",
    "Edit the files by hand": "status commit check",
    "Have a work follow a folder": "manager managed",
    "Set up and share": "layers sync",
}

SECTIONS = {
    "memory.talk": {
        "Everyday": "connect status search why decide",
        "See what agents know and did": "recall read conversation report open",
        "Write and correct knowledge": "memory meta review wrong fallout check import erase",
        "Run agents": "work run project host notify",
        "Manage people and access": "user login logout key setup",
        "Look after the installation": "server doctor disconnect backup restore completion version",
        "Started by agents, not by you": "hook mcp",
    },
    "work": {
        "Everyday": "create attach list show merge",
        "Plan and delegate": "set spawn claim handoff manager",
        "Drive an agent or a shell": "enter send key screen wait resume detach worklets servers",
        "Check and deliver changes": "diff check resolve push pr setup",
        "Leave and read messages": "note tell inbox",
        "See what happened": "rounds recall receipts trace",
        "Arrange the web page": "columns move users touch leave",
    },
    "meta": _METAS,
    "metas": _METAS,
}
