def hook_command(home: str, agent: str, *, connected: bool = False) -> str:
    return "true"
