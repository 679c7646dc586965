import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorytalk.base.masking import mask, sanitized

OPENINGS = [
    "<private >",
    "< PRIVATE>",
    '<private why="a > b">',
    "<private why='salary' who=hr>",
    '<private\n  why=\\"salary\\"\n>',
    "<private 原因：工资>",
    "<pri\u200bvate>",
    "<\ufeffprivate\u200d>",
    "＜ｐｒｉｖａｔｅ＞",
    "&lt;private&gt;",
]
CLOSINGS = ["</private>", "</private >", "<" + " " * 30 + "/ private>", "</\u200bprivate>", "＜／private＞"]


@pytest.mark.parametrize("opening", OPENINGS)
def test_any_spelling_hides_its_block_or_all_that_follows(opening):
    assert {mask(f"Before {opening}quokka{closing} after") for closing in CLOSINGS} == {"Before [masked] after"}
    assert mask(f"Before {opening}quokka and after") == "Before [masked]"


@given(st.lists(st.tuples(st.integers(1, 8), st.sampled_from("\u200b\u200c\u2060\ufeff\xad\u202e")), max_size=5))
def test_invisible_characters_anywhere_in_the_tag_change_nothing(insertions):
    tag = "<private>"
    for at, character in insertions:
        tag = tag[:at] + character + tag[at:]
    assert sanitized(f"{tag}quokka</private> after") == "[masked] after"


@pytest.mark.parametrize(
    "text",
    ["ssh -i <private key> host", "if (a < private && b > c) go()", "Map<PrivateKey> keys", "<private/> and so on"],
)
def test_what_only_looks_like_the_tag_is_kept(text):
    assert mask(text) == text


def test_a_tag_with_loose_words_counts_once_it_is_closed():
    assert mask("<private note to self>quokka</private> after") == "[masked] after"
