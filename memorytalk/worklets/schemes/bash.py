from memorytalk.worklets.schemes import Opening, Program


class Bash:
    protocols: tuple[str, ...] = ("bash",)
    description = "A bash shell, in a directory"

    def open(self, opening: Opening) -> Program:
        return Program(["bash"], opening.uri.directory(opening.workspace))
