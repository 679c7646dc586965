"""A source that names what the code no longer has is marked, and `recall` shows what was removed."""

import pytest

from tests.support import git

CODE = "def compact_ledger(rows):\n    rows.sort()\n    return merge(rows)\n"
GUIDE = "# Nightly ledger shrinking\n\nAlways shrink the nightly ledger with `compact_ledger()`, because it is fast.\n"
REMOVAL = "Remove compact_ledger\n\nIt corrupted the balances of refunds."
PROMPT = "How should I shrink the nightly ledger?"


def heading(text, source):
    return next(line for line in text.splitlines() if source in line)


@pytest.fixture
def shop(make_project):
    (shop := make_project("shop")).commit({"src/ledger.py": CODE, "docs/ledger.md": GUIDE})
    assert "(documented" in heading(shop.told(PROMPT), "docs/ledger.md")
    return shop


def test_a_passage_about_a_removed_function_is_stale_and_says_why(shop):
    shop.commit({"src/ledger.py": ""}, "Keep every row\n\nIt corrupted the balances of refunds.")
    told = shop.told(PROMPT)
    assert "(stale" in heading(told, "docs/ledger.md")
    assert f"was removed by commit {git(shop.folder, 'rev-parse', '--short=12', 'HEAD')}" in told
    assert "It corrupted the balances" in told
    shop.commit({"src/again.py": CODE})
    assert "(documented" in heading(shop.told(PROMPT), "docs/ledger.md")


def test_a_stale_passage_is_not_followed_by_a_correction(shop, bench, alice):
    shop.commit({"src/ledger.py": ""}, REMOVAL)
    items = bench.brief_requests.preview("shop", PROMPT, [], by=alice).items
    assert "stale" in [item.standing for item in items]
    assert list(bench.passages.corrections(items)) == []


def test_a_renamed_function_leaves_the_passage_standing_with_the_new_name(shop):
    shop.commit({"src/ledger.py": CODE.replace("compact_ledger", "squash_rows")})
    assert "(documented" in heading(told := shop.told(PROMPT), "docs/ledger.md")
    assert "`compact_ledger` was renamed to `squash_rows`" in told


def test_a_passage_that_itself_tells_of_the_removal_holds(shop):
    guide = GUIDE.replace("`compact_ledger()`", "the archiver") + "The old `compact_ledger()` was removed for that.\n"
    shop.commit({"src/ledger.py": "", "docs/ledger.md": guide})
    assert "(documented" in heading(shop.told(PROMPT), "docs/ledger.md")


def test_one_old_path_does_not_silence_a_decision(shop):
    decision = "Render gallery thumbnails on upload, because the gallery must open at once. See src/ledger.py."
    record = f"# Render thumbnails on upload\n\nStatus: Accepted\n\n## Decision\n\n{decision}\n"
    shop.commit({"docs/adr/0001-thumbnails.md": record, "src/ledger.py": None})
    assert "(documented" in heading(told := shop.told(), "0001-thumbnails.md")
    assert "`src/ledger.py` was removed by commit" in told


def test_an_older_commit_is_stale_and_the_removal_itself_is_not(make_project):
    shop = make_project("shop")
    shop.commit({"src/ledger.py": CODE}, "Shrink the nightly ledger\n\nUse compact_ledger(), because it is fast.")
    older = git(shop.folder, "rev-parse", "--short=12", "HEAD")
    shop.commit({"src/ledger.py": ""}, "Protect refund balances\n\nDrop compact_ledger(), because it corrupts them.")
    assert "(stale" in heading(shop.told(PROMPT), f"shop:commit {older}")
    assert "(documented" in heading(shop.told("How do we protect refund balances?"), "shop:commit")


def test_recall_names_the_removal_unless_its_file_is_excluded(shop, bench, alice):
    def recalled():
        return bench.brief_requests.for_query("请加上compact_ledger()", directory=str(shop.folder), by=alice)

    shop.commit({"src/ledger.py": ""}, REMOVAL)
    assert "`compact_ledger` in src/ledger.py was removed by commit" in recalled().given
    assert "history" in [item.kind for item in recalled().items]
    bench.sources.set("shop", enabled=None, exclude=["src/"], share=False, by=alice)
    assert "corrupted" not in recalled().text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("message", "standing"),
    [
        (REMOVAL, "stale"),
        ("删除compact_ledger函数", "stale"),
        ("Remove compact_ledger() from the report", "documented"),
    ],
)
def test_without_a_clone_a_commits_message_marks_the_passage(team, bench, message, standing):
    team.commit(folder := team.clone("laptop"), {"src/ledger.py": CODE, "docs/ledger.md": GUIDE})
    team.commit(folder, {"src/ledger.py": ""}, message)
    team.send(folder)
    told = bench.brief_requests.preview("shop", PROMPT, [], by=team.api.by).given
    assert f"({standing}" in heading(told, "docs/ledger.md")
