"""The server's settings. They come from the environment alone."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from memorytalk.errors import Invalid
from memorytalk.home import POSTGRESQL, Home

PREFIX = "MEMORY_TALK_"


@dataclass(frozen=True)
class Settings:
    environment: Mapping[str, str] = field(default_factory=lambda: dict(os.environ), repr=False)

    def text(self, name: str, default: str = "") -> str:
        return self.environment.get(PREFIX + name, "").strip() or default

    def path(self, name: str, default: Path) -> Path:
        return Path(self.text(name, str(default))).expanduser().absolute()

    def number(self, name: str, default: int, *, least: int = 0) -> int:
        text = self.text(name, str(default))
        if not text.isdecimal() or int(text) < least:
            raise Invalid(f"{PREFIX}{name} is {text!r}.", hint=f"Set it to a whole number, {least} or more.")
        return int(text)

    @property
    def home(self) -> Home:
        return Home(self.path("HOME", Path("~/.memory.talk")))

    @property
    def database_url(self) -> str:
        """Empty for SQLite. It may hold a password, so it is never shown."""
        return self.text("DATABASE_URL")

    @property
    def store(self) -> str | None:
        """Where users and keys are kept; None leaves that to the home."""
        if self.database_url:
            return POSTGRESQL
        store = self.text("STORE").lower()
        if store not in ("", "fs", "sqlite"):
            raise Invalid(f"{PREFIX}STORE is {store!r}.", hint="Set it to `fs` or `sqlite`.")
        return store or None

    @property
    def users_db(self) -> Path:
        return self.path("SQLITE", self.home.path / "memory.sqlite")

    @property
    def works_db(self) -> Path:
        return self.path("WORKS_DB", self.home.path / "works.db")

    @property
    def worktrace_db(self) -> Path:
        return self.path("WORKTRACE_DB", self.home.path / "worktrace.db")

    @property
    def workspace(self) -> Path:
        return self.path("WORKSPACE", Path("~/workspace"))

    @property
    def tmux_socket(self) -> str:
        """A path, or a name in tmux's own folder."""
        return self.text("TMUX_SOCKET") or str(self.home.socket("tmux"))

    @property
    def committer(self) -> tuple[str, str]:
        return self.text("AUTHOR", "memory.talk"), self.text("EMAIL", "memory.talk@localhost")

    @property
    def recall_tokens(self) -> int:
        return self.number("RECALL_TOKENS", 2000, least=50)

    @property
    def note_days(self) -> int:
        return self.number("NOTE_DAYS", 7, least=1)

    @property
    def extracts(self) -> bool:
        """Whether capture may use the language model, if there is one."""
        switch = self.text("LLM_CAPTURE", "on").lower()
        if switch not in ("on", "off"):
            raise Invalid(f"{PREFIX}LLM_CAPTURE is {switch!r}.", hint="Set it to `on` or `off`.")
        return switch == "on"

    @property
    def daily_tokens(self) -> int:
        return self.number("LLM_DAILY_TOKENS", 200_000)

    @property
    def wake_limit(self) -> int:
        return self.number("WAKE_LIMIT", 10)

    @property
    def allowed_hosts(self) -> list[str]:
        return self.text("ALLOWED_HOSTS").lower().replace(",", " ").split()
