from memorytalk.worklets.schemes import Opening, Program


class Claude:
    protocols: tuple[str, ...] = ("claude",)
    description = "Claude Code, in a directory"

    def open(self, opening: Opening) -> Program:
        return Program(["claude"], opening.uri.directory(opening.workspace))
