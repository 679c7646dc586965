from memorytalk.worklets.schemes import Opening, Program


class Kimi:
    protocols: tuple[str, ...] = ("kimi",)
    description = "Kimi Code, in a directory"

    def open(self, opening: Opening) -> Program:
        return Program(["kimi"], opening.uri.directory(opening.workspace))
