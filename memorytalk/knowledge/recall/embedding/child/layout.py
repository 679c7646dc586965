"""Read the files of a sentence-transformers model to decide which weights to use, and with what settings."""

import json
import platform
from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal

from memorytalk.base.phrases import Phrase
from memorytalk.errors import Invalid
from memorytalk.knowledge.recall.embedding.cache import CHOOSE_ANOTHER, TOKENIZER, Usage

SAFETENSORS = "model.safetensors"
# These small files describe a model. They are downloaded before its weights.
DESCRIPTIONS = (
    "config.json",
    "modules.json",
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "tokenizer_config.json",
    "README.md",
    TOKENIZER,
)
# A window is how many tokens of a text the model reads. It is capped because the memory that attention needs grows with
# the square of the window.
_WIDEST_WINDOW = 512
_POOLINGS: dict[str, Literal["mean", "cls", "max", "last"]] = {
    "mean": "mean",
    "mean_tokens": "mean",
    "cls": "cls",
    "cls_token": "cls",
    "max": "max",
    "max_tokens": "max",
    "lasttoken": "last",
}


def choose_weights(files: Collection[str]) -> str:
    """Return the best weights file: quantised ONNX if there is one, then plain ONNX, then safetensors."""
    for_this_processor = "qint8_arm64" if platform.machine() in ("arm64", "aarch64") else "quint8_avx2"
    graphs = [f"model_{for_this_processor}.onnx", "model_quantized.onnx", "model_int8.onnx", "model.onnx"]
    best_first = [*(folder + graph for graph in graphs for folder in ("onnx/", "")), SAFETENSORS]
    weights = next((name for name in best_first if name in files), None)
    if not weights or TOKENIZER not in files:
        raise Invalid(
            Phrase("index.model_files_missing", "A model needs {}, and model.onnx or {}.", TOKENIZER, SAFETENSORS),
            hint=CHOOSE_ANOTHER,
        )
    return weights


def read_json(path: Path) -> Any:
    """Parse a JSON file. A missing file reads as empty, because most of a model's configuration files are optional."""
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise Invalid(
            Phrase("index.bad_json", "{} is not JSON: {}.", path, error),
            hint=Phrase("index.repair_file", "Repair the file, or get the model again."),
        ) from error


def read_usage(folder: Path) -> Usage:
    for module in read_json(folder / "modules.json"):
        if (kind := module["type"].rpartition(".")[2]) not in ("Transformer", "Pooling", "Normalize"):
            raise Invalid(
                Phrase("index.unknown_module", "The model has a {} module, which memory.talk cannot run.", kind),
                hint=CHOOSE_ANOTHER,
            )
    lower_case = bool(read_json(folder / "sentence_bert_config.json").get("do_lower_case"))
    return Usage(_window(folder), _pooling(folder), *_prefixes(folder), lower_case)


def _window(folder: Path) -> int:
    limits = (
        read_json(folder / "sentence_bert_config.json").get("max_seq_length"),
        read_json(folder / "tokenizer_config.json").get("model_max_length"),
        read_json(folder / "config.json").get("max_position_embeddings"),
        _WIDEST_WINDOW,
    )
    return int(min(filter(None, limits)))


def _pooling(folder: Path) -> Literal["mean", "cls", "max", "last"]:
    config = read_json(folder / "1_Pooling/config.json")
    flags = [key.removeprefix("pooling_mode_") for key, on in config.items() if key.startswith("pooling_mode_") and on]
    mode = str(config.get("pooling_mode") or " and ".join(flags) or "mean")
    if mode not in _POOLINGS:
        raise Invalid(
            Phrase("index.unknown_pooling", "The model pools by {}, which memory.talk cannot do.", mode),
            hint=CHOOSE_ANOTHER,
        )
    return _POOLINGS[mode]


def _prefixes(folder: Path) -> tuple[str, str]:
    """Return the prefixes that the model expects before a query and before a document."""
    prompts = read_json(folder / "config_sentence_transformers.json").get("prompts") or {}
    if any(prompts.values()):
        return prompts.get("query") or "", prompts.get("document") or prompts.get("passage") or ""
    # Models of the E5 family state their prefixes only in their README, so look for them there.
    card = (folder / "README.md").read_bytes() if (folder / "README.md").is_file() else b""
    return ("query: ", "passage: ") if b'"query: "' in card and b'"passage: "' in card else ("", "")
