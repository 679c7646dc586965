import tracemalloc

import pytest

from memorytalk.base.git import Git
from memorytalk.base.rules import breaches_since
from memorytalk.base.values.rules import Rule
from tests.support import git, make_repository

RULES = [Rule(card="shop/money", text="Cents.", paths=[], forbid=[r"float\(", r"^eval$"])]
FILLER = "金额 = whole cents, as the ledger keeps them\r\n" * 30_000


@pytest.fixture
def shop(tmp_path):
    return make_repository(tmp_path / "shop")


def lines_found(shop, *commits):
    return sorted({breach.line for breach in breaches_since(Git(shop), RULES, *commits)})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
def test_a_large_file_has_its_new_matches_found_and_its_old_ones_spared(shop, encoding):
    (shop / "data.py").write_bytes(f"a = float(1)\r\n{FILLER}".encode(encoding))
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Before the rule")
    (shop / "data.py").write_bytes(f"{FILLER}  a = float(1)\r\neval\r\nb = float(2)".encode(encoding))
    assert lines_found(shop, "HEAD") == [30_002, 30_003]
    git(shop, "commit", "-am", "After it")
    assert lines_found(shop, "HEAD~1", "HEAD") == [30_002, 30_003]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("unit", "lines"),
    [(FILLER, [30 * 30_000 + 1]), ("x" * 2**20, [1]), ("\0" * 2**20, []), ("float(1) " * 2**17, [1])],
    ids=["lines", "one line", "binary", "all matches"],
)
def test_an_untracked_file_is_never_read_whole(shop, unit, lines):
    with (shop / "dump").open("w", encoding="utf-8", newline="") as file:
        file.writelines([unit] * 30 + ["float(1)"])
    (shop / "small").write_text("So that the encodings' tables are loaded first.")
    lines_found(shop, "HEAD")
    tracemalloc.start()
    try:
        assert lines_found(shop, "HEAD") == lines
        assert tracemalloc.get_traced_memory()[1] < 15 * 2**20
    finally:
        tracemalloc.stop()


def test_a_match_across_the_cut_in_a_long_line_is_found(shop):
    (shop / "bundle.js").write_text("x" * (2**20 - 3) + "float(" + "x" * 2**20)
    assert lines_found(shop, "HEAD") == [1]


@pytest.mark.parametrize("pattern", [r"\Aeval\Z", r"eval(?!\s)", r"(?<!\s)eval", r"eval\s*+$", r"(?i)^EVAL$"])
def test_neighbouring_lines_hide_no_match(shop, pattern):
    (shop / "data.py").write_text(f"{FILLER}eval\nmore\n")
    rule = Rule(card="shop/eval", text="No.", paths=[], forbid=[pattern])
    assert [breach.line for breach in breaches_since(Git(shop), [rule], "HEAD")] == [30_001]
