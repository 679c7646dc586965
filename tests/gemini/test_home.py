"""A launch's home folder shares all but the settings with the user's own."""

import json
import shutil
from pathlib import Path

import pytest

from memorytalk.agents import Setup
from memorytalk.agents.gemini import Gemini
from memorytalk.base.on_host.system import HERE
from memorytalk.errors import Invalid

SETTINGS = '// Mine.\n{"hooks": {"BeforeAgent": [{"hooks": [{"command": "own"}]}]}, "ui": {"theme": "Ayu"}}'


@pytest.fixture
def theirs(tmp_path):
    (folder := tmp_path / ".gemini").mkdir()
    (folder / "settings.json").write_text(SETTINGS)
    return folder


def launch(home):
    setup = Setup(environment={"HOME": str(home)}, folder=home / "launch", hook="ours", mcp="http://localhost/mcp")
    return Path(Gemini().launch(setup).environment["GEMINI_CLI_HOME"], ".gemini")


def test_a_sign_in_is_shared_both_ways_and_the_settings_are_left_alone(theirs, tmp_path):
    (theirs / "google_accounts.json").write_text("earlier")
    (tmp_path / ".env").write_text("GEMINI_API_KEY=dummy")
    ours = launch(tmp_path)
    (ours / "oauth_creds.json").write_text("later")
    assert (ours / "google_accounts.json").read_text() == "earlier" and "dummy" in (ours.parent / ".env").read_text()
    assert (theirs / "oauth_creds.json").read_text() == "later" and (theirs / "settings.json").read_text() == SETTINGS


def test_a_setting_that_was_changed_in_a_worklet_outlasts_a_resume(theirs, tmp_path):
    file = launch(tmp_path) / "settings.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"security": {"auth": {"selectedType": "vertex-ai"}}}))
    (theirs / "settings.json").write_text(SETTINGS.replace("Ayu", "Dracula"))
    launch(tmp_path)
    settings = json.loads(file.read_text())
    assert (settings["security"]["auth"]["selectedType"], settings["ui"]["theme"]) == ("vertex-ai", "Dracula")
    assert [group["hooks"][0]["command"] for group in settings["hooks"]["BeforeAgent"]] == ["own", "ours"]


@pytest.mark.parametrize("text", ["{", "3"])
def test_broken_settings_are_named(theirs, tmp_path, text):
    (theirs / "settings.json").write_text(text)
    with pytest.raises(Invalid, match=r"\.gemini/settings\.json"):
        launch(tmp_path)


def test_the_transcript_is_found_after_the_launch_has_ended(theirs, tmp_path):
    payload = {"transcript_path": str(launch(tmp_path) / "tmp/shop/chats/session-1.jsonl")}
    shutil.rmtree(tmp_path / "launch")
    assert Gemini().transcript(payload, {"HOME": str(tmp_path)}, HERE) == theirs / "tmp/shop/chats/session-1.jsonl"


def test_the_settings_that_switch_ours_off_are_named(theirs, tmp_path):
    for text, cause in [
        ('{"hooksConfig": {"enabled": false}}', "is false"),
        ('{"mcp": {"allowed": ["a"]}}', "allowed"),
    ]:
        (theirs / "settings.json").write_text(text)
        assert cause in Gemini().switched_off({"HOME": str(tmp_path)})
