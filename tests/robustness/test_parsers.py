"""Real samples, damaged at random, are read or refused with a cause. Each parser's own tests generate from nothing."""

import json
from contextlib import contextmanager
from dataclasses import astuple

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from memorytalk.agents import known_agents
from memorytalk.agents.reading.transcripts import TranscriptPosition, read_batch
from memorytalk.base.names import clean_folder, clean_path, safe_name
from memorytalk.errors import MemoryTalkError
from memorytalk.knowledge.metas import front_matter
from memorytalk.knowledge.metas.issues import read_positions
from memorytalk.knowledge.metas.layer_file import parse_layer
from memorytalk.knowledge.metas.paths import Address, address_of, parse_address
from memorytalk.worklets.schemes import Opening, Schemes
from memorytalk.worklets.uris import Uri
from tests.robustness.effort import EFFORT, SEED
from tests.support import ROOT
from tests.works.trace.test_readers import MAIN, SAMPLES

LAYER_FILES = {file.stem: file.read_text() for file in sorted((ROOT / "layers").rglob("*.yaml"))}
LAYERS = {name: parse_layer(text) for name, text in LAYER_FILES.items()}
DOCUMENTS = [
    (
        "card",
        "readme.md",
        "---\ncontext: 支付\ntags: [a, b]\npinned: yes\nlinks:\n- shop/x\nissue: shop/y\n---\nA fact.\n",
    ),
    ("issue", "readme.md", "---\nlinks:\n- {type: related, target: a}\ndecision: {position: p1, card: b}\n---\nWhy.\n"),
    (
        "issue",
        "positions/a.md",
        "---\nid: p1\nrank: 1.5\nclaim: |\n  A\n---\n## Arguments\n\n- [for] Yes\n  - by: al\n",
    ),
    ("incident", "readme.md", "---\nseverity: high\nbegan: 2031-02-03\n---\n## Impact\n"),
]
PIECES = [
    *"\n\r\t\0 \"'\\/.:,#%&*!?|>~-[]{}()²٣ß\x85\u0301\u2028\ufeff",
    *["---\n", "...\n", ": ", "- ", "&a ", "*a", "!!set ", "null", "[]", "{}", "1e999", "9" * 5000, "\\ud800", "\\0"],
    *["\\U00110000", "%00", "%ff", "%2F", "..", ".git", ".card", "(?", "(?R)", "{9999}", "{²}", "\\p{", "NEAR("],
]


@st.composite
def damaged(draw, *samples):
    """With a few stretches cut out, or replaced by a piece of syntax, by any text, or by another stretch."""
    text = draw(st.sampled_from(samples))
    chance = draw(st.randoms(use_true_random=True))  # Hypothesis's own numbers favour the start of the text.
    for _ in range(draw(st.integers(1, 3))):
        start, other = chance.randint(0, len(text)), chance.randint(0, len(text))
        piece = draw(st.sampled_from(["", text[other : other + 20]]) | st.sampled_from(PIECES) | st.text(max_size=2))
        text = text[:start] + piece + text[start + chance.choice([0, 0, 1, 2, 5, 20]) :]
    return text


def fuzzed(examples, **strategies):
    return lambda test: seed(SEED)(settings(max_examples=examples * EFFORT)(given(**strategies)(test)))


@contextmanager
def or_refused():
    try:
        yield
    except MemoryTalkError as refusal:
        assert refusal.message and refusal.hint


@fuzzed(200, text=damaged("shop/How often?.issue", "配置/Café.card", "a/.github/notes.md", "x/manager.jsonl"))
def test_a_path_that_is_accepted_is_accepted_again_as_itself(text):
    for clean in (clean_path, clean_folder):
        with or_refused():
            cleaned = clean(text)
            assert clean_path(cleaned) == cleaned if cleaned else clean is clean_folder
    for layer in ("origin", "card"):
        with or_refused():
            address = parse_address(layer, text, LAYERS)
            assert address_of(address.location, LAYERS) == address
    if name := safe_name(text):
        assert clean_path(name) == name


@pytest.mark.parametrize(("name", "file", "sample"), DOCUMENTS, ids=["card", "issue", "position", "incident"])
@fuzzed(100, data=st.data())
def test_any_file_can_be_read_and_one_that_passes_can_be_written_back(name, file, sample, data):
    layer, text = LAYERS[name], data.draw(damaged(sample))
    document = layer.read(file, text)
    layer.links({file: text})
    read_positions(LAYERS["issue"], {file: text}, list)
    with or_refused():
        fields = layer.fields_of(file).check(front_matter.parse(text)[0])
        assert layer.read(file, front_matter.render(fields, document.body)) == document


@fuzzed(150, text=damaged(*LAYER_FILES.values()))
def test_a_layer_that_is_accepted_can_be_described_and_used(text):
    with or_refused():
        layer = parse_layer(text)
        assert json.loads(json.dumps(layer.protocol, allow_nan=False))["layer"] == layer.name
        layer.check(Address(layer.name, "ops/outage"), layer.templates())


@fuzzed(150, pattern=damaged(r"^updates/(?P<name>[^/]+)\.md$", r"(?i)ops(/\d{2,4}|[a-z]+)*?"))
def test_a_layers_pattern_is_used_or_refused(pattern):
    with or_refused():
        layer = parse_layer(json.dumps({"layer": "log", "files": [{"pattern": pattern}]}, ensure_ascii=False))
        assert layer.rule_for("updates/noon.md") in (None, *layer.rules)


@fuzzed(200, text=damaged("https://user@[::1]:8000/a%20b?q=1#top", "http://example.invalid/配置", "bash://~/my%20shop"))
def test_a_uri_is_planned_or_refused(tmp_path, text):
    (tmp_path / "my shop").mkdir(exist_ok=True)
    with or_refused():
        uri = Uri.parse(text)
        if uri.scheme in ("http", "https"):
            assert Schemes({}).serving(uri.scheme).open(Opening(uri, tmp_path, tmp_path)).url
        else:
            assert uri.path(tmp_path).exists()


def test_any_query_is_answered_by_search_and_by_recall(bench, alice):
    text = 'Can\'t run `lib/io.py --dry-run` in C++: 订单服务的缓存 NOT "retryPolicy"'
    work = bench.works.create(text, by=alice).id

    @fuzzed(100, query=damaged(text))
    def search(query):
        assert [hit.id for hit in bench.search(query, limit=5, by=alice).hits] == [work]
        assert bench.brief_requests.for_work(work, query=query, by=alice).text

    search()


@pytest.mark.parametrize("agent", MAIN)
@fuzzed(30, data=st.data())
def test_damaged_lines_of_a_transcript_give_storable_events_and_spare_the_rest(agent, tmp_path, data):
    (sample,) = (SAMPLES / agent).glob(MAIN[agent])
    lines = sample.read_text().removesuffix("\n").split("\n")
    bad = data.draw(st.lists(damaged(*lines), min_size=10, max_size=10))
    (path := tmp_path / "damaged.jsonl").write_text("\n".join([*bad, *lines, ""]))
    batch = read_batch(TranscriptPosition(str(path)), known_agents()[agent].reader)
    assert "Welcome back. 欢迎回来。" in [getattr(event, "text", None) for event in batch.events]
    for value in (value for event in batch.events for value in astuple(event)):
        assert b"\0" not in value.encode() if isinstance(value, str) else not isinstance(value, int) or value < 2**63
