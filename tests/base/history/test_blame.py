import os
import textwrap

import pytest

from memorytalk.base.history.questions import CloneHistory
from memorytalk.errors import Invalid
from tests.support import git, make_repository

CHARGE = """\
def charge(card, amount):
    key = idempotency_key(card, amount)
    return gateway.post(card, amount, key=key, timeout=30)
"""
OTHER = "".join(f"SETTING_{number} = {number}\n" for number in range(30))


def commit(folder, subject, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink() if text is None else (folder / name).write_bytes(text.encode())
    git(folder, "add", "--all")
    git(folder, "commit", "-m", subject)
    return git(folder, "rev-parse", "HEAD")


def writers(folder, target, directory=None):
    parts = CloneHistory(folder).answer(target, directory).parts
    return [part.commit.subject if part.state == "committed" else part.state for part in parts]


@pytest.fixture
def shop(tmp_path):
    folder = make_repository(tmp_path / "shop")
    commit(folder, "Charge", {"src/pay.py": OTHER + CHARGE})
    return folder


LAYOUTS = {
    "indented": (CHARGE, "class Till:\n" + textwrap.indent(CHARGE, "    "), "2-4"),
    "wrapped": ("x = f(a, 'b')\n", 'x = f(\n    a,\n    "b",\n)\n', "1-4"),
    "joined": ("x = f(\n    a,\n    b,\n)\n", "x = f(a, b)\n", "1"),
    "bracket on its own line": ("f(a,\n  b)\n", "f(a,\n  b,\n)\n", "2-3"),
    "brace on its own line": ("if (a) {\n  b();\n}\n", "if (a)\n{\n\tb();\n}\n", "1-4"),
    "comment": ("# Don't retry, it's\n# charged twice.\n", "# Don't\n# retry, it's charged\n# twice.\n", "1-3"),
    "line ends": (CHARGE, CHARGE.replace("\n", "\r\n"), "1-3"),
    "Chinese": ("不要重试，\n否则会扣两次款。\n", "不要重试，否则\n会扣两次款。\n", "1-2"),
    "beside a real change": ("a = f(1, 2)\nb = 3\n", "a = f(\n  1, 2)\nb = 4\n", "1-2"),
}


@pytest.mark.parametrize(("before", "after", "lines"), LAYOUTS.values(), ids=LAYOUTS)
def test_a_commit_that_only_changed_the_layout_is_passed(shop, before, after, lines):
    commit(shop, "Write", {"a": before})
    commit(shop, "Tidy", {"a": after})
    (part,) = CloneHistory(shop).answer(f"a:{lines}").parts
    assert (part.commit.subject, [each.subject for each in part.passed]) == ("Write", ["Tidy"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x = compute_the_total(basket) + 1", "x = compute_the_total(basket)"),
        ("retry(payment)", "# retry(payment)"),
        ('" ".join(words)', '"".join(words)'),
        ("""body = '{"a": 1}'""", """body = '{"a":1}'"""),
        ("x = a + b * c", "x = (a + b) * c"),
        ("x = (a)", "x = (a,)"),
        ("echo '$HOME'", 'echo "$HOME"'),
        ("release_the_lock_on(the_whole_basket)", "release_the_lock_on(the_whole_basket)\nb\n" * 2),
    ],
)
def test_a_small_change_or_a_copy_is_not_passed(shop, before, after):
    commit(shop, "Write", {"a": f"{before}\n"})
    commit(shop, "Fix", {"a": f"{after.strip()}\n"})
    assert writers(shop, f"a:{3 if after.count(chr(10)) else 1}") == ["Fix"]


def test_lines_are_followed_through_a_move_a_rename_and_a_wrap(shop):
    wrapped = CHARGE.replace("post(card", "post(\n        card")
    commit(shop, "Split", {"src/pay.py": OTHER, "src/cards.py": f"import gateway\n{wrapped}"})
    commit(shop, "Rename", {"src/cards.py": None, "lib/cards.py": f"import gateway\n{wrapped}"})
    (part,) = CloneHistory(shop).answer("lib/cards.py:5").parts
    assert (part.commit.subject, part.written_in) == ("Charge", "src/pay.py")
    assert writers(shop, "lib/cards.py") == ["Charge", "Split"]


def test_a_file_that_was_moved_without_git_keeps_its_history(shop):
    (shop / "src/pay.py").rename(shop / "till.py")
    assert writers(shop, "till.py:32") == ["Charge"]


def test_a_common_line_that_another_file_loses_has_not_moved(shop):
    commit(shop, "Write", {"a.py": "from collections import Counter\na = 1\n", "b.py": "b = 2\n"})
    commit(shop, "Count", {"a.py": "a = 1\n", "b.py": "from collections import Counter\nb = 2\n"})
    assert writers(shop, "b.py:1") == ["Count"]


def test_listed_commits_are_passed_whatever_else_the_list_and_the_settings_hold(shop):
    renamed = commit(shop, "Rename", {"src/pay.py": OTHER + CHARGE.replace("amount", "cents") + "\n" * 9 + "Z = 0\n"})
    assert writers(shop, "src/pay.py:32") == ["Rename"]
    commit(shop, "List", {".git-blame-ignore-revs": f"nonsense\n{'f' * 40}\r\n{renamed[:12]} # cents\r\n"})
    git(shop, "config", "blame.ignoreRevsFile", "missing")
    git(shop, "config", "diff.noprefix", "true")
    assert (writers(shop, "src/pay.py:32"), writers(shop, "src/pay.py:43")) == (["Charge"], ["Rename"])


def test_lines_are_those_of_the_working_file_in_a_worktree_and_its_subfolder(shop, tmp_path):
    git(shop, "worktree", "add", tree := tmp_path / "tree")
    (tree / "src/pay.py").write_text("import new\n" + textwrap.indent(CHARGE, "  ") + OTHER)
    (tree / "src/new.py").write_text("1\n")
    targets = ("pay.py:1", "pay.py:3", "src/pay.py:3", f"{tree}/src/pay.py:3", "../README", "new.py")
    found = [writers(tree, target, tree / "src")[0] for target in targets]
    assert found == ["uncommitted", "Charge", "Charge", "Charge", "Start", "uncommitted"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["a b", "支付.py", "-L1", "a:1", ":(top)*", 'q"\\\tx\ny', "HEAD", os.fsdecode(b"\xff")]
)
def test_a_file_may_have_any_name(shop, name):
    commit(shop, "Write", {name: "f(a, b)\n"})
    commit(shop, "Wrap", {name: "f(a,\n  b)\n"})
    assert writers(shop, name) == writers(shop, f"{name}:2") == ["Write"]


def test_nothing_outside_the_repository_or_ignored_by_it_is_read(shop, tmp_path):
    (tmp_path / "pay.py").write_text("secret\n")
    (shop / "link").symlink_to(tmp_path / "pay.py")
    commit(shop, "Link", {".gitignore": ".env\n", ".env": "secret\n"})
    (shop / "src").rename(shop / "old")
    (shop / "src").symlink_to(tmp_path)
    for target in ("../pay.py:1", f"{tmp_path}/pay.py", "src/pay.py:1", ".env:1", ".git/config", "", "--all", "a\0"):
        assert CloneHistory(shop).answer(target) is None, target
    assert CloneHistory(shop).answer("link:1").parts[0].lines[0].text == str(tmp_path / "pay.py")


@pytest.mark.parametrize("lines", ["0", "34", "5-2"])
def test_lines_that_the_file_lacks_are_refused(shop, lines):
    with pytest.raises(Invalid, match="which has 33"):
        CloneHistory(shop).answer(f"src/pay.py:{lines}")


@pytest.mark.parametrize(("option", "state"), [("--depth=2", "shallow"), ("--filter=blob:none", "partial")])
def test_an_incomplete_clone_says_what_it_cannot_know_and_fetches_nothing(shop, tmp_path, option, state):
    commit(shop, "Middle", {"src/pay.py": OTHER + CHARGE + "A = 1\n"})
    commit(shop, "Last", {"src/pay.py": OTHER + CHARGE + "A = 1\nB = 2\n", "new": "1\n"})
    git(shop, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", option, f"file://{shop}", clone := tmp_path / "clone")
    objects = git(clone, "count-objects", "-v")
    assert (writers(clone, "src/pay.py:32"), writers(clone, "new:1")) == ([state], ["Last"])
    assert CloneHistory(clone).answer("HEAD").files == ["new", "src/pay.py"]
    assert git(clone, "count-objects", "-v") == objects
