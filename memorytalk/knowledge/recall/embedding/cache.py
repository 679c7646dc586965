"""Locate an embedding model and its prepared copy, which is converted and ready to run, in the cache.

The cache is outside the home (a server's data folder), so that all of a user's servers share it.
"""

import hashlib
import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, Self

from memorytalk.base.phrases import Phrase
from memorytalk.base.settings import Settings
from memorytalk.errors import Invalid

GRAPH, WEIGHTS, TOKENIZER, MANIFEST = "model.onnx", "weights.bin", "tokenizer.json", "manifest.json"
CHOOSE_ANOTHER = Phrase(
    "index.choose_another",
    "Set MEMORY_TALK_EMBEDDINGS to a Hugging Face name, a model's folder or `off`, and restart the server.",
)
# This is part of the name of every cache folder, so raising it makes all models be prepared again.
_FORMAT = 1
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)


@dataclass(frozen=True)
class Usage:
    """A model's usage is the set of settings that its authors prescribe for running it."""

    # The model reads at most this many tokens of a text.
    window: int
    pooling: Literal["mean", "cls", "max", "last"]
    query_prefix: str
    document_prefix: str
    lower_case: bool


@dataclass(frozen=True)
class Prepared:
    """A prepared model is a folder in the cache with an ONNX graph, its weights, a tokenizer and a manifest."""

    folder: Path
    identity: str
    usage: Usage

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """Return the model in a folder, or None if any of its files is missing or incomplete."""
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            is_complete = all((folder / name).stat().st_size == size for name, size in manifest["sizes"].items())
            return cls(folder, manifest["identity"], Usage(**manifest["usage"])) if is_complete else None
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def write(self) -> None:
        """Write the manifest. It records each file's size, so that `read` can detect an incomplete model."""
        sizes = {name: (self.folder / name).stat().st_size for name in (GRAPH, WEIGHTS, TOKENIZER)}
        manifest = {"identity": self.identity, "usage": asdict(self.usage), "sizes": sizes}
        (self.folder / MANIFEST).write_text(json.dumps(manifest, indent=2))


def find_source(choice: str) -> Path | str:
    """Resolve the configured model to a local folder or, if there is no such folder, to a name on Hugging Face."""
    folder = Path(choice).expanduser()
    if folder.is_dir():
        return folder.resolve()
    if not _HUB_NAME.fullmatch(choice):
        raise Invalid(
            Phrase("index.bad_model_name", "{!r} is neither a folder nor a model's name.", choice), hint=CHOOSE_ANOTHER
        )
    return choice


def cache_folder(settings: Settings, source: Path | str) -> Path:
    """Return the cache folder for a model. A local model gets a new one whenever its files change."""
    stamp: list[object] = [_FORMAT, source]
    if isinstance(source, Path):
        files = [path for pattern in ("[!.]*", "[!.]*/*") for path in source.glob(pattern) if path.is_file()]
        stamp += [(path, path.stat().st_size, path.stat().st_mtime_ns) for path in sorted(files)]
    caches = settings.environment.get("XDG_CACHE_HOME") or Path(settings.environment.get("HOME", "~"), ".cache")
    models = settings.path("MODELS", Path(caches, "memory.talk", "models"))
    return models / f"{Path(source).name}-{hashlib.sha256(ascii(stamp).encode()).hexdigest()[:12]}"
