from pathlib import Path

from memorytalk.worklets.schemes import Opening, Program

_RC_FILE = Path(__file__).with_name("bash.rc")


class Bash:
    protocols: tuple[str, ...] = ("bash",)
    description = "A bash shell, in a directory"

    def open(self, opening: Opening) -> Program:
        # All shells share one folder, so that the server has one place to look however many there are.
        spool = opening.folder.parent / "commands" / opening.folder.name
        directory = opening.uri.directory(opening.workspace)
        return Program(["bash", "--rcfile", str(_RC_FILE)], directory, {"MEMORY_TALK_SPOOL": str(spool)})
