"""Which names in a prompt or an edit are answered with the commit that removed them."""

import pytest

from memorytalk.base.git import Git
from memorytalk.base.history.commits import offline
from memorytalk.base.history.names import declared_by
from memorytalk.base.history.removals import Removals
from tests.support import git, make_repository

COMPACT = "def compact_ledger(rows):\n    seen_ids = set()\n    rows.sort()\n    return merge(rows)\n"
OTHER = "def total(rows):\n    return sum(rows)\n"


class Shop:
    def __init__(self, folder):
        self.folder, self.cache = folder, folder.parent / "cache"

    def commit(self, files, message="Change"):
        for name, text in files.items():
            (file := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            file.unlink() if text is None else file.write_text(text)
        git(self.folder, "add", "-A")
        git(self.folder, "commit", "-m", message)
        return git(self.folder, "rev-parse", "HEAD")

    def clone(self, option):
        git(self.folder, "config", "uploadpack.allowFilter", "true")
        git(self.folder.parent, "clone", option, self.folder.as_uri(), "clone")
        return Shop(self.folder.parent / "clone")

    def ask(self, text, file=None):
        found = Removals(offline(self.folder), self.cache).named_in(text, is_prompt=file is None, file=file)
        return [(each.name, each.new_name, each.commit.subject) for each in found]


@pytest.fixture
def shop(tmp_path):
    shop = Shop(make_repository(tmp_path / "shop"))
    shop.commit(
        {"src/ledger.py": f"{OTHER}\n\n{COMPACT}", "src/旧 cache.py": "x\n", "src/warm.py": "def warm():\n  1\n"}
    )
    return shop


@pytest.fixture
def removed(shop):
    shop.commit({"src/ledger.py": OTHER, "src/warm.py": None, "src/旧 cache.py": None}, "It corrupted data")
    return shop


GONE = [("compact_ledger", None, "It corrupted data")]


@pytest.mark.parametrize(
    "line",
    [
        "    async def old_one(self):",
        "func (s *Store) old_one(a int) error {",
        "type old_one struct {",
        "    pub(crate) async fn old_one<T>(a: T) {",
        "export const old_one = (a) => {",
        "  async old_one(a: string): Promise<void> {",
        "static const char *old_one(struct easy *data,",
        "#define old_one(a) (a)",
        "    public static List<String> old_one(int a)",
        "  def self.old_one?",
        "old_one() {",
        "(defun old_one (a)",
        "local function old_one(a)",
        "old_one :: Int -> Int",
        "old_one <- function(a) {",
        "CREATE TABLE IF NOT EXISTS old_one (",
    ],
)
def test_a_declaration_is_recognised_in_any_language(line):
    assert declared_by(line) == "old_one"


@pytest.mark.parametrize(
    "line",
    [
        "    old_one = 1",
        "\told_one := f()",
        "  const old_one = 1;",
        "    struct old_one point;",
        "    if old_one(a) {",
        "    default_value old_one(a)",
        "    return old_one(a)",
        "import old_one",
        "# def old_one():",
    ],
)
def test_a_use_or_a_local_variable_is_no_declaration(line):
    assert declared_by(line) is None


@pytest.mark.parametrize(
    "prompt", ["Add compact_ledger()", "请把compact_ledger加回来", "Call `ledger.compact_ledger`."]
)
def test_a_prompt_that_names_a_removed_function_gets_the_commit(removed, prompt):
    assert removed.ask(prompt) == GONE


def test_a_plain_word_counts_only_where_it_is_written_as_code(removed):
    assert removed.ask("Keep the cache warm (if you can), and fix seen_ids and total()") == []
    assert removed.ask("Add warm()") == removed.ask("加一个`warm`函数") == [("warm", None, "It corrupted data")]


def test_a_prompt_without_a_name_runs_no_git(tmp_path):
    assert Removals(offline(tmp_path / "absent"), tmp_path).named_in("Commit this. 提交吧", is_prompt=True) == []


def test_an_edit_is_answered_after_it_has_been_written(removed):
    (removed.folder / "src/ledger.py").write_text(OTHER + COMPACT)
    assert removed.ask(COMPACT, "src/ledger.py") == removed.ask("    compact_ledger(a)", "src/ledger.py") == GONE
    assert removed.ask("Test compact_ledger()") == []


def test_a_comment_a_document_or_a_local_variable_in_an_edit_brings_nothing(removed):
    assert removed.ask("a = 1  # unlike compact_ledger()", "src/ledger.py") == []
    assert removed.ask("    compact_ledger = True\n    print(compact_ledger)", "src/ledger.py") == []
    assert removed.ask("- Removed compact_ledger()", "CHANGELOG.md") == []


def test_a_mention_in_a_document_or_a_comment_does_not_keep_a_name_alive(removed):
    removed.commit(
        {"guide.md": "Call compact_ledger().", "src/a.py": "# See compact_ledger\n", "b.c": "// compact_ledger\n"}
    )
    removed.commit({"b.c": ""}, "Tidy a comment")
    assert removed.ask("Add compact_ledger()") == GONE


def test_a_name_that_moved_or_came_back_brings_nothing(shop):
    shop.commit({"src/ledger.py": OTHER, "src/compaction.py": COMPACT})
    assert shop.ask("Fix compact_ledger()") == []
    shop.commit({"src/compaction.py": ""}, "It corrupted data")
    assert shop.ask("Fix compact_ledger()") == GONE
    shop.commit({"src/again.py": COMPACT})
    assert shop.ask("Fix compact_ledger()") == []


def test_the_whole_tree_is_not_searched_for_a_name_that_is_back_in_its_file(removed, monkeypatch):
    removed.commit({"src/ledger.py": COMPACT})
    commands, attempt = [], Git.attempt
    monkeypatch.setattr(Git, "attempt", lambda *given, **more: commands.append(given[1:]) or attempt(*given, **more))
    assert removed.ask("Call compact_ledger()") == []
    [search] = [each for each in commands if each[0] == "grep"]
    assert ":(top,literal)src/ledger.py" in search


def test_a_rename_gives_the_new_name_and_what_became_of_that(shop):
    shop.commit({"src/ledger.py": f"{OTHER}\n\n{COMPACT.replace('compact_ledger', 'squash_rows')}"}, "Rename")
    assert shop.ask("Fix compact_ledger") == [("compact_ledger", "squash_rows", "Rename")]
    shop.commit({"src/ledger.py": OTHER}, "Drop")
    assert shop.ask("Fix compact_ledger")[1:] == [("squash_rows", None, "Drop")]


def test_another_function_in_the_same_place_is_no_rename(shop):
    shop.commit({"src/ledger.py": f"{OTHER}\n\ndef count_rows(rows):\n    return len(rows)\n"}, "It corrupted data")
    assert shop.ask("Add compact_ledger()") == GONE


def test_a_removed_file_is_known_by_any_end_of_its_path(removed):
    gone = [("src/warm.py", None, "It corrupted data")]
    for prompt in (
        "Restore warm.py.",
        "看看src/warm.py文件",
        f"Open {removed.folder}/src/warm.py",
        "See ./src/warm.py:12",
    ):
        assert removed.ask(prompt) == gone
    assert removed.ask("", "src/warm.py") == gone
    assert removed.ask("", "src/旧 cache.py") == [("src/旧 cache.py", None, "It corrupted data")]
    assert removed.ask("", "warm.py") == removed.ask("See lib/warm.py") == []
    (removed.folder / "src/warm.py").write_text("Not tracked.")
    assert removed.ask("Restore warm.py") == []


def test_a_moved_file_is_named_only_by_its_old_path(shop):
    shop.commit({"src/warm.py": None, "lib/warm.py": "def warm():\n  1\n"}, "Move")
    assert shop.ask("Fix src/warm.py") == [("src/warm.py", "lib/warm.py", "Move")]
    assert shop.ask("Fix warm.py and warm()") == []


def test_a_removal_on_another_branch_is_not_told(removed):
    assert removed.ask("Add compact_ledger()") == GONE
    git(removed.folder, "checkout", "-b", "other", "HEAD~2")
    assert removed.ask("Add compact_ledger()") == []


def test_a_shallow_clone_answers_once_it_has_the_commit(removed):
    clone = removed.clone("--depth=1")
    assert clone.ask("Add compact_ledger()") == []
    git(clone.folder, "fetch", "--unshallow")
    assert clone.ask("Add compact_ledger()") == GONE


def test_a_partial_clone_answers_for_files_and_fetches_nothing(removed):
    clone = removed.clone("--filter=blob:none")
    before = git(clone.folder, "count-objects", "-v")
    assert clone.ask("Add compact_ledger() to warm.py") == [("src/warm.py", None, "It corrupted data")]
    assert git(clone.folder, "count-objects", "-v") == before


def test_one_missing_file_does_not_hide_older_commits(removed):
    removed.commit({"big.py": "lost = 1\n"})
    blob = git(removed.folder, "rev-parse", "HEAD:big.py")
    removed.commit({"big.py": None})
    (removed.folder / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert removed.ask("Add compact_ledger()") == GONE


def test_a_long_history_is_indexed_without_any_of_its_text(removed):
    for _ in range(60):
        git(removed.folder, "commit", "--allow-empty", "-m", "More")
    assert not Removals(offline(removed.folder), removed.cache).catch_up(at_most=10)
    assert removed.ask("Add compact_ledger()") == GONE
    stored = b"".join(file.read_bytes() for file in removed.cache.iterdir())
    assert not any(word in stored for word in (b"compact", b"warm", b"corrupted"))


def test_a_damaged_index_is_made_again(removed):
    removed.ask("Add compact_ledger()")
    next(removed.cache.glob("*.db")).write_text("damaged" * 1000)
    assert removed.ask("Add compact_ledger()") == GONE


def test_a_repository_without_commits_brings_nothing(tmp_path):
    git(tmp_path, "init", "empty")
    assert Shop(tmp_path / "empty").ask("Add compact_ledger()") == []
