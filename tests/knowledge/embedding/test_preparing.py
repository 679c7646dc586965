import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from memorytalk.base.settings import Settings
from memorytalk.errors import Invalid, PlatformFailure
from memorytalk.knowledge.recall.embedding.cache import GRAPH, TOKENIZER, WEIGHTS, Usage, cache_folder
from memorytalk.knowledge.recall.embedding.child.layout import choose_weights, read_usage
from tests.support import all_at_once
from tests.support.models import SMALL_MODEL, model_variables

TEXTS = ["Retry the payment twice, then page someone.", "The deploy needs a lock.", "缓存一小时后过期"]


def matrix(vectors):
    return np.stack([np.frombuffer(vector, np.float32) for vector in vectors])


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8-sig")
    return folder


@pytest.fixture
def folder(embedder, tmp_path):
    """The small model, as a folder of the user's."""
    return shutil.copytree(cache_folder(Settings(model_variables()), SMALL_MODEL), tmp_path / "my 模型")


@pytest.fixture
def own_cache(tmp_path):
    return {"MEMORY_TALK_MODELS": str(tmp_path / "models")}


def test_switched_off_it_says_so_and_embeds_nothing(make_embedder):
    embedder = make_embedder("off")
    embedder.maintain()
    assert (embedder.state, embedder.model, embedder.query("retries")) == ("off", None, None)
    assert "MEMORY_TALK_EMBEDDINGS" in embedder.detail
    with pytest.raises(PlatformFailure, match="not ready"):
        embedder.documents(TEXTS)


def test_offline_it_names_the_next_step_and_pauses_before_trying_again(make_embedder, offline, own_cache, port):
    embedder, states = make_embedder(**offline, **own_cache), []
    embedder.changed.connect(lambda: states.append(embedder.state))
    embedder.maintain()
    assert states == ["off"]
    assert "could not be downloaded" in embedder.detail and "folder" in embedder.detail
    port.listen()
    port.setblocking(False)
    embedder.maintain()
    with pytest.raises(BlockingIOError):
        port.accept()


def test_a_stalled_download_holds_up_neither_a_query_nor_closing(make_embedder, offline, own_cache, port):
    port.listen()
    embedder = make_embedder(**offline, **own_cache)
    with ThreadPoolExecutor() as pool:
        tending = pool.submit(embedder.maintain)
        with port.accept()[0]:
            assert (embedder.state, embedder.query("retries")) == ("loading", None)
            embedder.close()
            tending.result(timeout=10)
    assert embedder.state == "off"


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({}, "neither a folder nor"),
        ({"notes.txt": ""}, "needs tokenizer.json"),
        ({TOKENIZER: {}, "model.onnx": "not a graph"}, "not a usable model"),
        ({TOKENIZER: {}, "model.safetensors": "", "config.json": {"model_type": "mpnet"}}, "only 'bert'"),
    ],
)
def test_a_folder_without_a_usable_model_is_explained(make_embedder, own_cache, tmp_path, files, complaint):
    embedder = make_embedder(write_files(tmp_path / "model", files), **own_cache)
    embedder.maintain()
    assert embedder.state == "off"
    assert complaint in embedder.detail and "MEMORY_TALK_EMBEDDINGS" in embedder.detail


@pytest.mark.installs
def test_a_cached_model_needs_no_network(embedder, make_embedder, offline):
    again = make_embedder(**offline)
    again.maintain()
    assert (again.state, again.model) == ("ready", embedder.model)


@pytest.mark.installs
def test_two_servers_prepare_a_folder_at_once_over_a_killed_one_s_draft(
    embedder, make_embedder, folder, offline, own_cache
):
    cached = cache_folder(Settings(own_cache), folder.resolve())
    draft = write_files(cached.with_name(f".{cached.name}.draft"), {WEIGHTS: "half"})
    both = [make_embedder(folder, **offline, **own_cache) for _ in range(2)]
    all_at_once(2, lambda number: both[number].maintain())
    assert [each.state for each in both] == ["ready", "ready"]
    assert both[0].model == both[1].model
    assert both[0].documents(TEXTS) == embedder.documents(TEXTS)
    assert not draft.exists()


@pytest.mark.installs
def test_a_damaged_cache_is_rebuilt_and_a_changed_model_gets_a_new_identity(make_embedder, folder, own_cache):
    def prepared():
        embedder = make_embedder(folder, **own_cache)
        embedder.maintain()
        return embedder

    first = prepared()
    (cache_folder(Settings(own_cache), folder.resolve()) / WEIGHTS).write_bytes(b"")
    rebuilt = prepared()
    assert rebuilt.model == first.model
    prefixed = rebuilt.documents(["passage: retries"])
    write_files(folder, {"config_sentence_transformers.json": {"prompts": {"passage": "passage: "}}})
    changed = prepared()
    assert changed.model != first.model
    assert changed.documents(["retries"]) == prefixed


@pytest.mark.installs
def test_a_cached_model_that_does_not_load_is_reported(make_embedder, folder, own_cache):
    make_embedder(folder, **own_cache).maintain()
    graph = cache_folder(Settings(own_cache), folder.resolve()) / GRAPH
    graph.write_bytes(bytes(graph.stat().st_size))
    embedder = make_embedder(folder, **own_cache)
    embedder.maintain()
    with pytest.raises(PlatformFailure):
        embedder.documents(TEXTS)
    embedder.maintain()
    assert embedder.state == "off"
    assert f"Delete {graph.parent}" in embedder.detail


@pytest.mark.installs
def test_a_converted_model_agrees_with_a_published_onnx_export(embedder, make_embedder):
    converted = make_embedder("sentence-transformers/all-MiniLM-L6-v2")
    converted.maintain()
    assert (converted.state, converted.window) == ("ready", 256)
    agreement = (matrix(converted.documents(TEXTS)) * matrix(embedder.documents(TEXTS))).sum(axis=1)
    assert agreement.min() > 0.97


def test_a_quantised_graph_is_preferred_and_safetensors_are_the_last_resort():
    files = [TOKENIZER, "model.safetensors", "onnx/model.onnx", "onnx/model_quantized.onnx"]
    assert [choose_weights(files[:count]) for count in (2, 3, 4)] == files[1:]


def test_pooling_length_and_prefixes_come_from_the_model_s_files(tmp_path):
    files = {
        "1_Pooling/config.json": {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False},
        "sentence_bert_config.json": {"max_seq_length": 200},
        "tokenizer_config.json": {"model_max_length": 1e30},
        "README.md": 'Start each text with "query: " or "passage: ".',
    }
    assert read_usage(write_files(tmp_path, files)) == Usage(200, "cls", "query: ", "passage: ", lower_case=False)


def test_a_model_with_a_step_that_we_cannot_run_is_refused(tmp_path):
    with pytest.raises(Invalid, match="Dense"):
        read_usage(write_files(tmp_path, {"modules.json": [{"type": "sentence_transformers.models.Dense"}]}))
