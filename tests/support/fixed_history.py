"""A small history with a fix and a removed function."""

from dataclasses import dataclass

from tests.support import git

PLAIN = "    return amount / len(people)\n"
GUARDED = f"    if not people:\n        raise EmptyParty(amount)\n{PLAIN}"
FIX_REASON, REMOVAL_REASON = "An empty party crashed the checkout.", "It corrupted the ledger under load."
UNDOING = {"file_path": "split.py", "old_string": GUARDED, "new_string": PLAIN}


@dataclass(frozen=True)
class FixedHistory:
    fix: str
    removal: str


def commit_file(folder, name, text, message):
    """Return the commit's short id."""
    (folder / name).write_text(text)
    git(folder, "add", name)
    git(folder, "commit", "-m", message)
    return git(folder, "rev-parse", "HEAD")[:12]


def commit_a_fix(folder, name="split.py"):
    commit_file(folder, name, f"def split_bill(amount, people):\n{PLAIN}", "Split bills")
    message = f"Fix the crash on an empty party\n\n{FIX_REASON}"
    return commit_file(folder, name, f"def split_bill(amount, people):\n{GUARDED}", message)


def make_history(folder):
    kept = "def read_ledger(path):\n    return open(path).read()\n"
    commit_file(folder, "ledger.py", f"{kept}\n\ndef compact_ledger(rows):\n    return set(rows)\n", "Keep a ledger")
    removal = commit_file(folder, "ledger.py", kept, f"Remove compact_ledger\n\n{REMOVAL_REASON}")
    return FixedHistory(commit_a_fix(folder), removal)
