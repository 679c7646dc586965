import subprocess
import sys

from tests.support import ROOT


def test_fields_are_typed_by_the_layer_and_never_guessed(shared_server):
    given = ["context=1.10", "tags=a,b", "pinned=yes", "anchors=a.py", "anchors=b.py", 'sources=["x", 1.10]']
    options = [word for field in given for word in ("--field", field)]
    assert shared_server.json("meta", "write", "card", "typed/100% #1?", *options)["fields"] == {
        "context": "1.10",
        "tags": ["a,b"],
        "pinned": True,
        "anchors": ["a.py", "b.py"],
        "sources": ["x", "1.10"],
    }
    assert "tags" not in shared_server.json("meta", "edit", "card", "typed/100% #1?", "--field", "tags=")["fields"]


def test_an_issue_reads_as_a_discussion(shared_server):
    metas = shared_server.client().metas
    metas.write("issue", "talk/retries", fields={"question": "How often do we retry?"})
    for action, fields in [
        ("position", {"claim": "Never"}),
        ("position", {"claim": "Twice"}),
        ("argue", {"position": "p2", "text": "Most blips pass", "stance": "for", "evidence": "log 7"}),
        ("rank", {"position": "p2", "rank": 1}),
    ]:
        metas.act("issue", action, "talk/retries", fields)
    shared_server.cli("meta", "act", "issue", "decide", "talk/retries", "--field", "position=p2", "--field", "card=t/c")
    shown = shared_server.cli("meta", "read", "issue", "talk/retries")
    parts = [
        "# How often do we retry?",
        "p2: Twice (rank 1, chosen)",
        "Most blips",
        "log 7",
        "p1: Never",
        "## Decision",
    ]
    assert sorted(parts, key=shown.index) == parts
    assert "---" not in shown


def test_a_binary_file_goes_in_and_comes_out_byte_for_byte(shared_server):
    data = b"\x89PNG\r\n" + bytes(range(256))
    (shared_server.root / "logo.png").write_bytes(data)
    shared_server.cli("meta", "write", "origin", "files/logo.png", "--content", "@logo.png")
    command = [sys.executable, "-m", "memorytalk", "meta", "read", "origin", "files/logo.png"]
    assert subprocess.run(command, env=shared_server.env, capture_output=True, check=True).stdout == data


def test_a_layer_is_added_from_its_file(shared_server):
    assert "severity (low|high, required)" in shared_server.cli(
        "meta", "layers", "--add", ROOT / "layers/examples/incident.yaml"
    )


def test_a_change_is_listed_shown_and_undone(shared_server):
    metas = shared_server.client().metas
    metas.write("card", "past/fact", body="One")
    rev = metas.edit("card", "past/fact", body="Two", reason="Counted again").rev
    assert "edit past/fact — Counted again" in shared_server.cli("meta", "log", "card", "past/fact")
    assert "-One\n+Two" in shared_server.cli("meta", "diff", rev[:10])
    shared_server.cli("meta", "revert", rev[:10])
    assert metas.read("card", "past/fact").body == "One"
    assert len(list(metas.history("card", "past/fact", page=1))) == 3


def test_a_refused_hand_edit_is_named_and_fails_the_command(shared_server):
    (shared_server.home / "metas/stray.card").write_text("Not a folder.")
    result = shared_server.run("meta", "commit")
    assert result.returncode == 1
    assert "stray.card/readme.md" in result.stdout


def test_reading_an_old_path_names_the_new_one(shared_server):
    metas = shared_server.client().metas
    metas.write("card", "moving/old", body="A fact.")
    metas.move("card", "moving/old", "moving/new")
    assert "has moved to 'moving/new'" in shared_server.run("meta", "read", "moving/old").stderr


def test_an_option_that_is_rejected_twice_has_both_reasons(shared_server):
    rejections = ["--reject", "Lazily", "Slow", "--reject", "Lazily", "Fragile"]
    shared_server.cli("decide", "twice/Thumbnails", "--choose", "On upload", *rejections)
    _, lost = shared_server.client().metas.read("issue", "twice/Thumbnails").positions
    assert [argument.text for argument in lost.arguments] == ["Slow", "Fragile"]
