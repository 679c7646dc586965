"""Open a bash shell for a `bash://` URI. Its rc file, `bash.rc`, logs each command for the server to record."""

from memorytalk.worklets.schemes import Opening, Program


class Bash:
    protocols: tuple[str, ...] = ("bash",)
    description = "A bash shell, in a directory"

    def open(self, opening: Opening) -> Program:
        # All shells log their commands to one folder, so that the server has only one to scan.
        spool = opening.folder.parent / "commands" / opening.folder.name
        directory = opening.uri.directory(opening.workspace)
        rc_file = opening.package / "worklets/schemes/bash.rc"
        return Program(["bash", "--rcfile", str(rc_file)], directory, {"MEMORY_TALK_SPOOL": str(spool)})
