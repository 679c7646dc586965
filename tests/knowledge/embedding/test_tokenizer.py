import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import AddedToken, Tokenizer, normalizers, pre_tokenizers, processors
from tokenizers.models import Unigram

from memorytalk.knowledge.recall.embedding.child.tokenizer import load_tokenizer

WINDOW = 12
PIECES = ["▁", "r", "e", "t", "y", "re", "try", "▁re", "▁retry", "-", "--", "缓", "存", "缓存", "▁缓存", "<", "s", ">"]
FRAGMENTS = [*PIECES, " ", "\n", "\0", "<s>", "</s>", "<unk>", "<mask>", "\uff1cunk\uff1e", "\uff52", "🎉", "q"]


def save_tokenizer(folder):
    marks = [(mark, 0.0) for mark in ("<s>", "<pad>", "</s>", "<unk>")]
    whole = Tokenizer(Unigram([*marks, *((piece, -3 - at / 7) for at, piece in enumerate(PIECES)), ("<mask>", 0.0)], 3))
    whole.normalizer, whole.pre_tokenizer = normalizers.NFKC(), pre_tokenizers.Metaspace()
    whole.add_special_tokens([*dict(marks), AddedToken("<mask>", lstrip=True)])
    whole.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    whole.save(str(folder / "tokenizer.json"))
    whole.enable_truncation(WINDOW)
    return whole


def test_later_loads_give_the_same_tokens_without_reading_the_whole_tokenizer(tmp_path):
    whole, first = save_tokenizer(tmp_path), load_tokenizer(tmp_path, WINDOW)
    (tmp_path / "tokenizer.json").unlink()
    later = load_tokenizer(tmp_path, WINDOW)

    @given(st.lists(st.sampled_from(FRAGMENTS), max_size=20).map("".join))
    def compare(text):
        assert first(text) == later(text) == whole.encode(text).ids

    compare()


@pytest.mark.parametrize("kept", [0, 3, 500])
def test_a_vocabulary_that_was_cut_short_is_made_again(tmp_path, kept):
    whole, saved = save_tokenizer(tmp_path), tmp_path / "vocabulary.npz"
    load_tokenizer(tmp_path, WINDOW)
    saved.write_bytes(saved.read_bytes()[:kept])
    assert load_tokenizer(tmp_path, WINDOW)("retry 缓存") == whole.encode("retry 缓存").ids
    assert saved.stat().st_size > kept
