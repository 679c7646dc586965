import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorytalk.base import terms
from memorytalk.base.terms import document_terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Retry (twice), then page.", "retry twice then page"),
        ("`parseHTTPReply` in lib/io_util.py", "parsehttpreply parse http reply in lib io util py"),
        ("C++, C# and #7", "c cplusplus c csharp and 7"),
        ("用Redis缓存。", "用 redis 缓 存 缓存"),
    ],
)
def test_text_is_split_into_terms(text, expected):
    assert document_terms(text) == expected


@given(st.text(st.sampled_from("aabZ1 \n._-+#`(é缓İ") | st.characters(), max_size=20))
def test_the_short_way_for_plain_words_changes_no_term(text):
    assert terms._terms(text) == terms._split(text)
