"""The homes that are measured. Each is prepared once, and every run works on a copy."""

import json
import os
import random
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

from benchmarks.everyday.texts import Edit, edits_of, paragraphs_of, phrase_in, subjects_of, with_narrow_vocabulary
from benchmarks.servers import Server, card_path
from memorytalk.base.git import Git

GOAL = "Measure the server"
_FEW_CARDS, _SPARE_TEXTS = 100, 1500


@dataclass(frozen=True)
class Recipe:
    name: str
    has_many_cards: bool = False
    has_narrow_vocabulary: bool = False
    has_model: bool = False
    # The position, among the repositories given, of the one that the home learns.
    repository: int | None = None


SMALL = Recipe("small", repository=-1)
NATURAL = Recipe("natural", has_many_cards=True)
NARROW = Recipe("narrow", has_many_cards=True, has_narrow_vocabulary=True)
LARGE = Recipe("large", has_many_cards=True, repository=0)
MODEL = Recipe("model", has_model=True, repository=-1)
RECIPES = (SMALL, NATURAL, NARROW, LARGE, MODEL)


@dataclass(frozen=True)
class Sample:
    """The arguments for one call of any operation."""

    card: str
    phrase: str
    new_card: str
    new_text: str
    prompt: str
    work: str
    project: str
    directory: Path
    edit: Edit | None

    @property
    def folder(self) -> str:
        return self.card.rpartition("/")[0]

    @property
    def line(self) -> str:
        assert self.edit
        return f"{self.edit.file}:{self.edit.line}"


class Home:
    """A running copy of a prepared home, and the texts to call it with."""

    def __init__(self, server: Server, cards: list[str], spare_texts: list[str], clone: Path | None) -> None:
        self.server, self.cards, self.spare_texts, self.clone = server, cards, spare_texts, clone
        self.directory = clone or server.folder
        self._subjects = subjects_of(Git(clone)) if clone else []
        self._edits = edits_of(Git(clone)) if clone else []
        self._project = server.client.sources.learn(str(clone)).project if clone else ""
        self._random, self._written = random.Random(4), count()
        self._work = server.client.works.create(GOAL).id
        for text in spare_texts[:20]:
            server.client.works.tell(self._work, text)

    def sample(self) -> Sample:
        """Two prompts in three are a commit's subject, and the third is a paragraph that no card holds."""
        pick, written = self._random, next(self._written)
        number, is_subject = pick.randrange(len(self.cards)), self._subjects and pick.random() < 2 / 3
        return Sample(
            card=card_path(number),
            phrase=phrase_in(self.cards[number]),
            new_card=card_path(len(self.cards) + written),
            new_text=self.spare_texts[written % len(self.spare_texts)],
            prompt=pick.choice(self._subjects if is_subject else self.spare_texts).lstrip("-@"),
            work=self._work,
            project=self._project,
            directory=self.directory,
            edit=pick.choice(self._edits) if self._edits else None,
        )


@dataclass
class Stock:
    """The folder that keeps whatever is slow to prepare."""

    folder: Path
    repositories: Sequence[Path]
    many_cards: int

    def prepared(self, name: str, make: Callable[[Path], object]) -> Path:
        """Return a kept folder. If it is not there yet, or was left half made, `make` fills it first."""
        folder, finished = self.folder / name, self.folder / f"{name}.ready"
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            make(folder)
            finished.touch()
        return folder

    @cached_property
    def paragraphs(self) -> list[str]:
        def make(folder: Path) -> None:
            found = paragraphs_of(self.repositories, self.many_cards + _SPARE_TEXTS)
            (folder / "paragraphs.json").write_text(json.dumps(found))

        return list(json.loads((self.prepared("texts", make) / "paragraphs.json").read_text()))

    def texts(self, recipe: Recipe) -> tuple[list[str], list[str]]:
        """Return the home's cards, and other texts of their kind."""
        texts = with_narrow_vocabulary(self.paragraphs) if recipe.has_narrow_vocabulary else self.paragraphs
        return texts[:-_SPARE_TEXTS][: None if recipe.has_many_cards else _FEW_CARDS], texts[-_SPARE_TEXTS:]

    def clone(self, recipe: Recipe) -> Path | None:
        if recipe.repository is None:
            return None
        source = self.repositories[recipe.repository]

        def make(folder: Path) -> None:
            Git(source).run("clone", "--shared", ".", folder)
            Git(folder).run("remote", "remove", "origin")  # Or the server would read the original as a second clone.

        return self.prepared(f"repositories/{source.name}", make)

    def original(self, recipe: Recipe) -> Path:
        def make(folder: Path) -> None:
            _server(folder, recipe).fill(self.texts(recipe)[0])
            self._index(folder, recipe)

        return self.prepared(f"homes/{recipe.name}", make)

    def refresh(self, recipe: Recipe) -> None:
        """Rebuild any index that the code has outdated, so that no copy has to."""
        self._index(self.original(recipe), recipe)

    @contextmanager
    def running(self, recipe: Recipe, **variables: str) -> Iterator[Home]:
        with copy_of(self.original(recipe)) as folder, (server := _server(folder, recipe, **variables)).running():
            self._catch_up(server, recipe)
            yield Home(server, *self.texts(recipe), self.clone(recipe))

    def _index(self, folder: Path, recipe: Recipe) -> None:
        with (server := _server(folder, recipe)).running():
            self._catch_up(server, recipe)

    def _catch_up(self, server: Server, recipe: Recipe) -> None:
        if clone := self.clone(recipe):
            server.client.sources.learn(str(clone))
        server.settle()
        index = server.client.info().index
        assert index.semantic == "ready" or not recipe.has_model, index.detail


@contextmanager
def copy_of(original: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        subprocess.run(["cp", "-a", f"{original}/.", folder], check=True)
        os.sync()  # Or the first durable writes would pay for the copying.
        yield Path(folder)


def _server(folder: Path, recipe: Recipe, **variables: str) -> Server:
    if not recipe.has_model:
        return Server(folder, **variables)
    # The default model comes from the caller's own cache, or is downloaded with the caller's network settings.
    passed = {name: value for name, value in os.environ.items() if re.match(r"(?i)HF_|SSL_CERT|\w+_PROXY$", name)}
    cache = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
    return Server(folder, MEMORY_TALK_EMBEDDINGS="", XDG_CACHE_HOME=cache, **passed, **variables)
