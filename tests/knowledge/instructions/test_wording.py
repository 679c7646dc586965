"""The ways in which people really word a correction or a request, each of which must be kept whole."""

import pytest

from memorytalk.base.prompts import requests_in, with_pastes_quoted
from memorytalk.knowledge.instructions.quotes import quotations_of


@pytest.mark.parametrize(
    "prompt",
    [
        "Here is the log:\n```\nboom\n```\nNever use npm.",
        'Here is the output: <pasted_content id="1">boom\nbang</pasted_content>Never use npm.',
        "这是报错日志：\n\n```\nboom\n```\nNever use npm.",
        "CI says:\n> boom\n\nNever use npm.",
        "I already said: never use npm",
        "Like I just said: never use npm",
        "Name branches feature/<task-id>. Never use npm.",
        "From now on, never use npm in a commit message like this:\nchore: npm",
    ],
)
def test_words_beside_a_paste_or_a_tag_are_the_persons(prompt):
    assert list(quotations_of("never use npm", with_pastes_quoted(prompt)))


@pytest.mark.parametrize(
    "prompt",
    [
        "Go on <system-reminder>a <b>\nNever use npm.\n</system-reminder>",
        "<system-reminder>It was cut short.\nNever use npm.",
        "Here is the log:\n```\nNever use npm.\n```",
        "He just said: never use npm",
    ],
)
def test_words_inside_one_are_not(prompt):
    assert not list(quotations_of("never use npm", prompt))


def test_an_abbreviation_does_not_cut_off_a_never():
    prompt = "Never add a dependency, e.g. use lodash for this"
    assert [each.text for each in quotations_of("use lodash", prompt)] == [prompt]


@pytest.mark.parametrize(
    ("prompt", "kept"),
    [
        ("Remember that we use tabs, e.g. in Makefiles. Go on.", ["we use tabs, e.g. in Makefiles."]),
        ("Remember that branches are named feature/<task-id>.", ["branches are named feature/<task-id>."]),
        ("Remember:\n- use pnpm\n- no floats\nNow fix it.", ["- use pnpm\n- no floats"]),
        ("Remember that:\n- use pnpm\n- no floats", ["- use pnpm\n- no floats"]),
        ("Remember that we never:\n- use npm\n- use floats", ["we never:\n- use npm\n- use floats"]),
        ("记住：\n1. 用 pnpm\n2. 金额用分", ["1. 用 pnpm\n2. 金额用分"]),
        ("Fix it.  Remember that we use pnpm", ["we use pnpm"]),
        ("No, remember that we use pnpm", ["we use pnpm"]),
        ("修好它。 记住，金额用分", ["金额用分"]),
        ("好的,记住,金额用分", ["金额用分"]),
        ("Remember that for migrations we use alembic", ["for migrations we use alembic"]),
        ("That was close. Remember that for next time.", []),
        ("Remember that time we broke the cart, and be careful.", []),
    ],
)
def test_a_request_is_kept_whole(prompt, kept):
    assert [content for content, _ in requests_in(prompt)] == kept


def test_a_request_that_adds_to_an_earlier_one_is_kept(session):
    (chat := session()).type("Remember that we use npm")
    chat.type("Remember that we use npm only in CI")
    assert "only in CI" in session().brief
