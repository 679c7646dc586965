import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorytalk.base.masking import MASK, mask, secret_lines
from tests.base.masking.cases import HARMLESS, SECRETS

PIECES = [text for text, _ in SECRETS] + HARMLESS + ["<private>", "</private>", MASK, "\x1b[", "0m", *"\"'\n\\ =:İ"]


def test_each_secret_goes_and_its_line_is_reported():
    assert [text for text, secret in SECRETS if secret in mask(text) or not secret_lines(text)] == []


def test_each_harmless_line_stays_and_raises_no_alarm():
    assert [text for text in HARMLESS if mask(text) != text or secret_lines(text)] == []


def test_a_secret_goes_from_the_middle_of_a_text_too():
    assert [text for text, secret in SECRETS if secret in mask(f"İt failed.\n{text}\nWhy?")] == []


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("mysql -u baker -pwren4821 shop", "mysql -u baker -p[masked] shop"),
        ('{"password": "hunter2", "port": 5432}', '{"password": "[masked]", "port": 5432}'),
        ("/cb?token=Kx81mQz0pLr4&page=2", "/cb?token=[masked]&page=2"),
        ("The password is hunter2. Keep it.", "The password is [masked]. Keep it."),
        ("密码是wren4821，别外传", "密码是[masked]，别外传"),
        ("memory.talk erase --yes 'two\nlines'\nls", "memory.talk erase --yes [masked]\nls"),
    ],
)
def test_only_the_value_goes(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("a <private>b <private>c</private> d</private> e", "a [masked] e"),
        ("a <private>b</private> c <PRIVATE>d</PRIVATE> e", "a [masked] c [masked] e"),
        ("a <private>b </private> c</private> e", "a [masked] e"),
        ("a <private>use <private> tags</private> e", "a [masked] e"),
        ("a <private>end with `</private>` b</private> e", "a [masked] e"),
        ("a <private>tags: b</private> e", "a [masked] e"),
        ("a <private>. b</private> e", "a [masked] e"),
        ("Use <private> tags. <private>b</private> e", "Use <private> tags. [masked] e"),
        ("My door code: <private> 4821\nand more", "My door code: [masked]"),
        ("It is in <private>the shed", "It is in [masked]"),
        ("a <private>b <private>c</private> d", "a [masked]"),
        (r"a \u003cprivate\u003eb\nc\u003c/private\u003e e", "a [masked] e"),
        (r"a <private>b<\/private> e", "a [masked] e"),
        ("Write `<private>…</private>` around it.", "Write `<private>…</private>` around it."),
    ],
)
def test_private_blocks(text, masked):
    assert mask(text) == masked


@given(st.lists(st.sampled_from(PIECES), max_size=4).map(" ".join))
def test_whatever_is_wrapped_as_private_goes_whole_also_as_json(inside):
    wrapped = f"<private>ibis {inside} ibis</private>"
    assert "ibis" not in mask(wrapped) + mask(json.dumps({"text": json.dumps(wrapped)}))


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join))
def test_masked_text_is_left_alone(text):
    masked = mask(text)
    assert (mask(masked), secret_lines(masked)) == (masked, [])


def test_lines_are_counted_from_one_and_a_block_by_its_first():
    text = "fine\n\x1b[1mtoken\x1b[0m: Kx81mQz0pLr4 pwd=hunter2\nfine\n<private>a\nb</private>\ntoken: [masked]"
    assert secret_lines(text) == [2, 4]
