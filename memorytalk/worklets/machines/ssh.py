"""Build command lines for the system's OpenSSH, which uses the user's own config, keys and host-key checks."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from memorytalk.base.text import printable, shorten
from memorytalk.errors import Invalid

# The pattern is strict because ssh can pass parts of a destination to a shell, for example in a ProxyCommand.
_DESTINATION = re.compile(r"(\w[\w.@-]{0,99}@)?[\w:][\w.:-]{0,252}", re.ASCII)
_OPTION = re.compile(r"[A-Za-z0-9]+=.{1,2000}")
# ssh uses the first value of an option. The user's options come after the fixed ones and before the defaults.
_FIXED = ("BatchMode=yes", "ClearAllForwardings=yes", "ControlMaster=no", "EscapeChar=none", "RemoteCommand=none")
_DEFAULTS = ("ConnectTimeout=10", "ServerAliveInterval=5", "ServerAliveCountMax=3", "LogLevel=ERROR")


@dataclass(frozen=True)
class Ssh:
    destination: str
    port: int | None = None
    config: str | None = None
    options: Sequence[str] = ()

    def check(self) -> None:
        if not _DESTINATION.fullmatch(self.destination):
            raise Invalid(
                f"{shorten(printable(self.destination))!r} is not an ssh destination.",
                hint="Write it as user@box, or as a name from your ssh config.",
            )
        if self.port is not None and not 0 < self.port < 2**16:
            raise Invalid(f"{self.port} is not a port.", hint="Give one from 1 to 65535.")
        if self.config is not None and not (self.config.isprintable() and Path(self.config).is_absolute()):
            raise Invalid("The ssh config's path is not a plain, absolute one.", hint="Name a file on the server.")
        for option in self.options:
            if not (_OPTION.fullmatch(option) and option.isprintable()):
                raise Invalid(f"{shorten(printable(option))!r} is not an ssh option.", hint="Write it as Name=value.")

    def command(self, argv: Sequence[str], *, terminal: bool = False) -> list[str]:
        return [
            *("ssh", "-tt" if terminal else "-T"),
            *(("-F", self.config) if self.config else ()),
            *(("-p", str(self.port)) if self.port else ()),
            *(f"-o{option}" for option in (*_FIXED, *self.options, *_DEFAULTS)),
            *("--", self.destination, shlex.join(argv)),
        ]
