"""Floors for telling the same matter from a near miss. To drop an instruction wrongly is the worse mistake."""

from pathlib import Path

import pytest

from memorytalk.knowledge.recall.matters import Stance


def verdicts(name, mark):
    lines = (Path(__file__).with_name("matters") / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    pairs = {line: line[2:].split(" | ") for line in lines if line.startswith(mark)}
    return {
        line: Stance(text, title).is_on_matter_of(older, is_talk="talk" in name)
        for line, (older, title, text) in pairs.items()
    }


@pytest.mark.parametrize(("name", "most"), [("rules", 7), ("talk", 1), ("rules_held_out", 5), ("talk_held_out", 0)])
def test_most_reversals_are_found(name, most):
    found = verdicts(name, "=")
    missed = [line for line, is_same in found.items() if not is_same]
    assert len(missed) <= most, missed


@pytest.mark.parametrize(("name", "most"), [("rules", 1), ("talk", 0), ("rules_held_out", 1), ("talk_held_out", 0)])
def test_near_misses_are_left_alone(name, most):
    found = verdicts(name, "x")
    mistaken = [line for line, is_same in found.items() if is_same]
    assert len(mistaken) <= most, mistaken


@pytest.mark.parametrize("text", ["", "…", "Yes.", "不", "(" * 5000])
def test_a_text_that_says_nothing_is_on_no_matter(text):
    assert not Stance(text).is_on_matter_of("Use pnpm, not npm.")
    assert not Stance("Use pnpm, not npm.").is_on_matter_of(text)
