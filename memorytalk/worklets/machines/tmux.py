"""Control our own tmux server, which has one session for each worklet (an agent, a shell or another program).

Users' text is passed to tmux in files, never on its command line, where tmux would interpret it.
"""

import os
import re
import secrets
import signal
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from memorytalk.base.on_host.system import HERE, System
from memorytalk.base.phrases import Phrase, combined
from memorytalk.base.stored_phrases import start_sentence
from memorytalk.base.text import one_line, shorten
from memorytalk.errors import Gone, Invalid, PlatformFailure, TooLarge

_CONFIG = """\
set -g remain-on-exit on
set -gq remain-on-exit-format ""
set -g history-limit 20000
set -g status off
set -g mouse on
set -g assume-paste-time 0
set -g window-size latest
set -s escape-time 10
set -s focus-events on
set -sq extended-keys on
"""
_NO_SERVER = re.compile(
    "no server running|No such file or directory|Connection refused|server exited|no current target"
)
# This maps our name for each fact about a pane to the tmux format that prints it.
_PANE_FORMATS = {
    "session": "@worklet",
    "id": "pane_id",
    "pid": "pane_pid",
    "tty": "pane_tty",
    "dead": "pane_dead",
    "status": "pane_dead_status",
    "signal": "pane_dead_signal",
    # tmux 3.2 does not report when a pane died, so use the time of its last output.
    "died": "?pane_dead_time,#{pane_dead_time},#{window_activity}",
    "started": "session_created",
    "printed": "window_activity",
    "person": "?session_attached,#{session_activity},",
    "command": "s/[|]/ /:pane_current_command",
    "title": "pane_title",  # This comes last, because a title may contain the separator.
}
# Allow only the keys that every terminal can send. tmux drops keys such as C-Enter, and types out S-Enter as text.
_KEY = re.compile(
    r"([CMS]-)*(Up|Down|Left|Right|Home|End|IC|Insert|DC|Delete|NPage|PageDown|PgDn|PPage|PageUp|PgUp|F[1-9]|F1[0-2])"
    r"|(M-)?(Enter|Escape|Tab|Space|BSpace|[!-~])|BTab"
    r"|(C-|C-M-|M-C-)(Space|[a-z@\[\\\]^_/?])",
    re.IGNORECASE | re.ASCII,
)
_KEY_ALIASES = {"esc": "Escape", "return": "Enter", "backspace": "BSpace", "s-tab": "BTab"}
# A terminal in line mode silently drops what does not fit in one line.
_LINE_MODE_BYTES = 1023 if sys.platform == "darwin" else 4095
# A browser's viewer sends this sequence, which no keyboard does, to make tmux leave copy mode (its scrollback view). It
# travels in the same stream as the viewer's keys, so copy mode ends before the next key arrives.
TO_BOTTOM = b"\x1b[9000~"
_CTRL_B = b"\x02"


@dataclass(frozen=True)
class Pane:
    """A pane is tmux's report, at one moment, on the terminal in which a worklet's program was started."""

    id: str
    pid: int
    tty: str
    title: str
    command: str
    dead: bool
    exit_code: int | None
    started_at: int  # All times are Unix times, in whole seconds.
    printed_at: int  # The program last printed something at this time.
    died_at: int | None
    person_at: int | None  # An attached person last pressed a key at this time. It is None if nobody is attached.

    def seems_alive(self) -> bool:
        """Return whether a local pane's process and terminal both still exist, without asking tmux."""
        try:
            os.kill(self.pid, 0)
        except OSError:
            return False
        return os.access(self.tty, os.F_OK)


class Tmux:
    def __init__(
        self, socket: str, folder: Path, *, hide: Iterable[str], system: System = HERE, program: str = "tmux"
    ) -> None:
        """Write tmux's config. `hide` names environment variables to remove from windows that people open in tmux."""
        self.socket, self._folder, self._system = socket, folder, system
        self._config = str(folder / "tmux.conf")
        unset = "".join(f"set-environment -gu {name}\n" for name in hide if name.isidentifier())
        system.write(Path(self._config), _CONFIG + unset)
        self._command = [program, "-u", "-S" if "/" in socket else "-L", socket]

    def start(self, session: str, script: Path) -> None:
        # tmux's own environment dates from its first start, so the script begins from an empty one.
        run_in_empty_environment = 'exec env -i TERM="$TERM" TMUX="$TMUX" TMUX_PANE="$TMUX_PANE" /bin/sh "$0"'
        new_session = ["new-session", "-d", "-s", session, "-x", "160", "-y", "48", "-c", "/"]
        new_session += ["/bin/sh", "-c", run_in_empty_environment, str(script)]
        label_pane = ["set-option", "-p", "-t", f"={session}:", "@worklet", session]
        try:
            self._run(*new_session, ";", *label_pane)
        except Gone:  # The tmux server was shutting down, because its last session had ended.
            self._run(*new_session, ";", *label_pane)

    def panes(self) -> dict[str, Pane]:
        """Return the worklets' panes, alive or dead, by session name, which is the worklet's id."""
        panes = self._list_panes()
        if any(pane.dead and pane.exit_code is None for pane in panes.values()):
            # Some builds of tmux miss SIGCHLD for a child that exits at once. Running another child makes tmux reap
            # both children.
            self._run("run-shell", "true", missing_ok=True)
            panes = self._list_panes()
        return panes

    def kill(self, session: str) -> None:
        self._run("kill-session", "-t", f"={session}", missing_ok=True)

    def stop(self) -> None:
        self._run("kill-server", missing_ok=True)

    def enter_command(self, session: str) -> list[str]:
        """Return the command that a person runs in their own terminal to attach to the session."""
        return self.on_terminal(["attach", "-t", f"={session}"])

    def attach_command(self, session: str) -> list[str]:
        """Return the command that attaches a browser's viewer to the session.

        The command uses UTF-8 whatever the locale is, and exits when the session ends.
        """
        arguments = [
            *("-N", "-T", "RGB"),
            # These are not in the config file, because a tmux server that is already running does not reread it.
            *("set-option", "-s", "user-keys[0]", TO_BOTTOM.decode(), ";"),
            *("bind-key", "-n", "User0", "copy-mode", "-q", ";"),
            *("set-option", "-t", f"={session}:", "detach-on-destroy", "on", ";"),
            *("attach-session", "-E", "-t", f"={session}"),
        ]
        return self.on_terminal(arguments)

    def on_terminal(self, arguments: Sequence[str]) -> list[str]:
        """Return the command line, to run on the server's machine, for a tmux command that takes over the terminal."""
        return [*self._command, *arguments]

    def screen(self, pane: Pane, *, history: int = 0) -> str:
        lines = self._run("capture-pane", "-p", "-J", "-S", str(-history), "-t", pane.id)
        return "\n".join(line.rstrip() for line in lines).strip("\n")

    def paste(self, pane: Pane, text: str, *, bracketed: bool) -> None:
        if max(map(len, text.encode().split(b"\n"))) > _LINE_MODE_BYTES and self._in_line_mode(pane):
            raise TooLarge(
                Phrase(
                    "input.line_too_long",
                    "The program reads lines of at most {:,} bytes, and would lose the rest.",
                    _LINE_MODE_BYTES,
                ),
                hint="Send shorter lines, or put the text in a file.",
            )
        buffer = f"input-{secrets.token_hex(8)}"
        self._system.write(file := self._folder / buffer, text)
        try:
            # tmux expands `#` in a path as a format, unless it is doubled.
            self._run("load-buffer", "-b", buffer, str(file).replace("#", "##"))
        finally:
            self._system.remove(file)
        # Pasting into a dead pane crashes tmux before 3.4, so tmux itself checks the pane in the same command. It
        # prints something only if the pane is dead.
        paste_command = f"paste-buffer -d -r {'-p' if bracketed else ''} -b {buffer} -t {pane.id}"
        refuse_command = f"delete-buffer -b {buffer} ; display-message -p dead"
        if self._run(
            *_leave_copy_mode(pane), "if-shell", "-F", "-t", pane.id, "#{pane_dead}", refuse_command, paste_command
        ):
            raise _gone()

    def press(self, pane: Pane, keys: Sequence[str]) -> None:
        names = [_KEY_ALIASES.get(key.lower(), key) for key in keys]
        for name in names:
            if not _KEY.fullmatch(name):  # tmux would type an unknown name out, letter by letter.
                raise Invalid(
                    Phrase("input.unknown_key", "{!r} is not a key.", shorten(name)),
                    hint="Use names such as Enter, Escape, Up, C-c or y.",
                )
        # tmux takes an unescaped `;` for the end of the command.
        self._run(*_leave_copy_mode(pane), "send-keys", "-t", pane.id, "--", *(n.replace(";", "\\;") for n in names))

    def _list_panes(self) -> dict[str, Pane]:
        line_format = "|".join(f"#{{{name}}}" for name in _PANE_FORMATS.values())
        lines = (
            line.split("|", len(_PANE_FORMATS) - 1)
            for line in self._run("list-panes", "-a", "-F", line_format, missing_ok=True)
        )
        return {
            values["session"]: Pane(
                id=values["id"],
                pid=int(values["pid"]),
                tty=values["tty"],
                title=values["title"],
                command=values["command"],
                dead=values["dead"] == "1",
                exit_code=_exit_code(values["status"], values["signal"]),
                started_at=int(values["started"]),
                printed_at=int(values["printed"]),
                died_at=int(values["died"]) if values["dead"] == "1" else None,
                person_at=int(values["person"]) if values["person"] else None,
            )
            for values in (dict(zip(_PANE_FORMATS, line, strict=False)) for line in lines)
            # Skip panes that belong to no worklet, and lines that lack some of the fields.
            if values["session"] and "title" in values
        }

    def _in_line_mode(self, pane: Pane) -> bool:
        try:
            return self._system.reads_by_line(pane.tty)
        except OSError as error:
            raise _gone() from error

    def _run(self, *arguments: str, missing_ok: bool = False) -> list[str]:
        """Run a tmux command and return its lines. A missing server or target raises `Gone`, unless `missing_ok`."""
        try:
            exit_code, output, stderr = self._system.run([*self._command, "-f", self._config, *arguments])
        except FileNotFoundError as error:
            raise PlatformFailure(_not_installed(), hint="Install tmux 3.2 or later.") from error
        except TimeoutError as error:
            hint = f"Try again. If it stays so, the tmux server on {self.socket} is stopped or stuck."
            raise PlatformFailure(combined("{}.", error.strerror), hint=hint) from error
        if not exit_code:
            return output.rstrip("\n").split("\n") if output.strip("\n") else []
        if not _NO_SERVER.search(stderr) and "can't find" not in stderr:
            raise PlatformFailure(_failed(one_line(stderr)), hint="See `memory.talk server logs`.")
        if missing_ok:
            return []
        raise _gone()


def escape_prefix(keys: bytes) -> bytes:
    """Double each Ctrl-B in a viewer's input, so that it reaches the program.

    tmux would otherwise take it as its prefix key, which gives access to other sessions.
    """
    return keys.replace(_CTRL_B, _CTRL_B * 2)


def _exit_code(status: str, killed_by: str) -> int | None:
    """Return the exit code as a shell would report it. tmux gives a signal by number, or by name on some systems."""
    if status:
        return int(status)
    number = int(killed_by) if killed_by.isdigit() else getattr(signal, f"SIG{killed_by.upper()}", None)
    return 128 + number if number else None


def _gone() -> Gone:
    return Gone(
        Phrase("terminal.program_ended", "The worklet's program has ended."),
        hint="See its last screen with `memory.talk work screen`.",
    )


def _leave_copy_mode(pane: Pane) -> list[str]:
    """Return the command that leaves copy mode. A pane in which someone has scrolled back swallows input."""
    return ["copy-mode", "-q", "-t", pane.id, ";"]


@start_sentence
def _not_installed() -> Phrase:
    return Phrase("terminal.no_tmux", "tmux is not installed.")


@start_sentence
def _failed(output: str) -> Phrase:
    return Phrase("terminal.tmux_failed", "tmux failed: {}", output)
