"""Read the server's settings, which come only from environment variables."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import ip_network
from pathlib import Path

from memorytalk.base.home import POSTGRESQL, Home
from memorytalk.errors import Invalid

PREFIX = "MEMORY_TALK_"


@dataclass(frozen=True)
class Settings:
    """Each property reads and validates its `MEMORY_TALK_*` variable when it is used."""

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
        """Return the PostgreSQL URL, or "" for SQLite. It may contain a password, so never show it."""
        return self.text("DATABASE_URL")

    @property
    def store(self) -> str | None:
        """Return the kind of store for users and keys, or None to use whichever the home already has."""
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
    def sqlite_files(self) -> dict[str, Path]:
        """Return each store's SQLite file, whether or not this home uses it."""
        memories = self.home.path / "memories.db"
        return {"users": self.users_db, "works": self.works_db, "trace": self.worktrace_db, "memories": memories}

    @property
    def workspace(self) -> Path:
        return self.path("WORKSPACE", Path("~/workspace"))

    @property
    def tmux_socket(self) -> str:
        """Return the tmux socket's path, or its name in tmux's own folder.

        A home that was restored from a backup must not use the original home's socket, so a number is added if needed.
        """
        preferred = self.text("TMUX_SOCKET") or str(self.home.socket("tmux"))
        taken = self.home.foreign_tmux_sockets()
        numbered = [f"{preferred}.{number}" for number in range(2, len(taken) + 2)]
        return next(name for name in (preferred, *numbered) if name not in taken)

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
        """Tell whether the language model, if there is one, may be used to find memories in conversations."""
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
        return f"{self.text('ALLOWED_HOSTS')} {self.public_url}".lower().replace(",", " ").split()

    @property
    def public_url(self) -> str:
        """Return the URL at which browsers reach the server, or "" if they use the address that it listens on."""
        url = self.text("PUBLIC_URL").rstrip("/")
        if url and not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?", url, re.ASCII):
            hint = "Write it like https://talk.example.com, with no path."
            raise Invalid(f"{PREFIX}PUBLIC_URL is not the address of a site.", hint=hint)
        return url

    @property
    def trusted_proxies(self) -> list[str]:
        """Return the networks whose `X-Forwarded-For` header is trusted."""
        try:
            return [str(ip_network(each)) for each in self.text("TRUSTED_PROXIES").replace(",", " ").split()]
        except ValueError as error:
            hint = "List addresses or networks, like 127.0.0.1 or 172.17.0.0/16."
            raise Invalid(f"In {PREFIX}TRUSTED_PROXIES, {error}.", hint=hint) from None

    @property
    def trace_days(self) -> int:
        """Return how many days the trace (the log of agents' activity) is retained, where 0 means for ever."""
        return self.number("TRACE_DAYS", 0)
