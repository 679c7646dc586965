"""Download an embedding model from Hugging Face."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, hf_hub_download
from huggingface_hub.errors import HfHubHTTPError
from tqdm import tqdm  # type: ignore[import-untyped]

from memorytalk.base.phrases import Phrase
from memorytalk.errors import MemoryTalkError, NotFound, PlatformFailure
from memorytalk.knowledge.recall.embedding.cache import CHOOSE_ANOTHER
from memorytalk.knowledge.recall.embedding.child.bert import check_convertible
from memorytalk.knowledge.recall.embedding.child.layout import (
    DESCRIPTIONS,
    SAFETENSORS,
    choose_weights,
    read_json,
    read_usage,
)


def download(name: str, folder: Path, report: Callable[[str], None]) -> None:
    try:
        _download(name, folder, report)
    except MemoryTalkError:
        raise
    except Exception as error:  # The library's HTTP client, and so its errors, differ between versions.
        if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
            hint = Phrase("index.needs_token", "A private model needs HF_TOKEN. {}", CHOOSE_ANOTHER)
            raise NotFound(
                Phrase("index.model_not_offered", "Hugging Face does not offer {}.", name), hint=hint
            ) from error
        raise PlatformFailure(
            Phrase(
                "index.download_failed",
                "{} could not be downloaded ({}).",
                name,
                getattr(error, "strerror", None) or type(error).__name__,
            ),
            hint=Phrase(
                "index.offline",
                "It will be tried again. Offline, set MEMORY_TALK_EMBEDDINGS to a model's folder or `off`.",
            ),
        ) from error


def _download(name: str, folder: Path, report: Callable[[str], None]) -> None:
    def report_progress(fraction: float) -> None:
        report(Phrase("index.downloading", "downloading {} {}", name, f"{fraction:.0%}"))

    class DownloadBar(tqdm):  # type: ignore[misc]
        """This progress bar draws nothing, and reports the progress to the server instead."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*arguments, **options | {"disable": False, "file": io.StringIO(), "mininterval": 0.5})

        def display(self, *_: Any, **__: Any) -> None:
            if self.total:
                report_progress(self.n / self.total)

    listing = HfApi().model_info(name, timeout=20)
    files = [file.rfilename for file in listing.siblings or []]
    weights = choose_weights(files)
    report_progress(0)
    for file in files:
        if file in DESCRIPTIONS:
            hf_hub_download(name, file, revision=listing.sha, local_dir=folder)
    # A model that cannot be used is refused before its weights are fetched.
    read_usage(folder)
    if weights == SAFETENSORS:
        check_convertible(read_json(folder / "config.json"))
    for file in files:
        if file in (weights, f"{weights}_data", f"{weights}.data"):
            hf_hub_download(name, file, revision=listing.sha, local_dir=folder, tqdm_class=DownloadBar)
