from memorytalk.worklets.schemes import Opening, Program


class Codex:
    protocols: tuple[str, ...] = ("codex",)
    description = "Codex, in a directory"

    def open(self, opening: Opening) -> Program:
        return Program(["codex"], opening.uri.directory(opening.workspace))
