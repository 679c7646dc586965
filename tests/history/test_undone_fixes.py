import pytest

from memorytalk.base.history.commits import offline
from memorytalk.base.history.undone import undone_fixes
from memorytalk.base.values.history import OwnWork
from tests.support import git, make_repository
from tests.support.worktrees import write

GUARD = "    if order.paid:\n        return None\n"
START = """def charge(order, bank):
    total = sum(item.price for item in order.items)
    receipt = bank.charge(order.card, total, timeout=5)
    bank.close()
    log.info('charged %s', order.id)
    return receipt


def describe(order):
    names = [item.name for item in order.items]
    title = ' and '.join(names)
    width = min(len(title), 80)
    return title[:width]


def refund(payment, bank):
    amount = payment.amount - payment.fee
    answer = bank.refund(payment.reference, amount)
    audit.record(answer)
    return answer
"""
GUARDED = START.replace("    total =", GUARD + "    total =")


class Shop:
    def __init__(self, folder):
        self.folder, self.path = folder, "付款 [a].py"

    @property
    def text(self):
        return (self.folder / self.path).read_text()

    def commit(self, message, text):
        write(self.folder, {self.path: text})
        git(self.folder, "add", "--all")
        git(self.folder, "commit", "-m", message)
        return git(self.folder, "rev-parse", "HEAD")

    def undone(self, old, new, own=None):
        """The commits that an edit undoes. Fragments and whole files, written or not, must all agree."""
        before, answers = self.text, []
        assert old in before
        for on_disk in (before.replace(old, new), before):
            write(self.folder, {self.path: on_disk})
            for edit in ((old, new), (None, before.replace(old, new))):
                found = undone_fixes(offline(self.folder), self.path, *edit, own=own)
                answers.append([finding.commit.id for finding in found])
        assert answers == [answers[0]] * 4
        return answers[0]


@pytest.fixture
def shop(tmp_path):
    shop = Shop(make_repository(tmp_path / "shop"))
    shop.commit("Take payments", START)
    return shop


@pytest.mark.parametrize(
    "message", ["Fix double charge", "修复重复扣款", "Don't charge twice", "Check first\n\nA retry caused a crash."]
)
def test_taking_out_what_a_fix_put_in(shop, message):
    fix = shop.commit(message, GUARDED)
    assert shop.undone(GUARD, "") == [fix]


@pytest.mark.parametrize("message", ["Skip paid orders", "feat: skip paid orders\n\nFixes #3", "Add a prefix"])
def test_undoing_an_ordinary_commit_brings_nothing(shop, message):
    shop.commit(message, GUARDED)
    assert shop.undone(GUARD, "") == []


@pytest.mark.parametrize("message", ["Fix reuse of the connection", 'Revert "Close the bank"', "回滚关闭连接"])
def test_putting_back_what_a_commit_only_deleted(shop, message):
    fix = shop.commit(message, START.replace("    bank.close()\n", ""))
    assert shop.undone("    log.info(", "    bank.close()\n    log.info(") == [fix]
    assert shop.undone("    audit.record(", "    bank.close()\n    audit.record(") == []


@pytest.mark.parametrize("written", [None, 0, 10, 40, 200])
@pytest.mark.parametrize(("old", "new"), [(GUARD, ""), (f"{GUARD}    total =", "    total =")])
def test_a_file_that_the_agent_is_still_writing(shop, written, old, new):
    fix, file = shop.commit("Fix double charge", GUARDED), shop.folder / shop.path
    file.unlink()
    if written is not None:
        file.write_text(START[:written])
    assert [finding.commit.id for finding in undone_fixes(offline(shop.folder), shop.path, old, new)] == [fix]


def test_a_value_that_goes_back_is_named_and_a_third_one_is_not(shop):
    fix = shop.commit("Fix timeouts", START.replace("timeout=5", "timeout=30"))
    assert shop.undone("timeout=30", "timeout=5") == [fix]
    assert shop.undone("timeout=30", "timeout=60") == []


def test_part_of_a_line_or_of_a_longer_fix(shop):
    longer = "    # The bank may call us again after a timeout, and that must not charge anyone twice.\n" + GUARD
    longer += "    order.lock(reason='charge', wait=True, owner=current_user())\n"
    text = START.replace("    total =", longer + "    total =").replace("payment.fee", "(payment.fee or 0)")
    fix = shop.commit("Fix charges", text)
    assert shop.undone(GUARD, "") == [fix]
    assert shop.undone("amount = payment.amount - (payment.fee or 0)", "amount = payment.amount - payment.fee") == [fix]
    assert shop.undone(longer.splitlines(keepends=True)[0], "") == []


def test_a_rewrite_that_loses_the_fix(shop):
    fix = shop.commit("Fix double charge", GUARDED)
    old = GUARD + "    total = sum(item.price for item in order.items)\n"
    assert shop.undone(old, "    total = order.total\n") == [fix]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("item.price for", "item.price * item.count for"),
        (GUARD, GUARD + "    log.debug('charging')\n"),
        ("if order.paid:", "if order.paid or order.cancelled:"),
        ("order", "purchase"),
        ("    ", "\t"),
        (GUARD, "    if order.paid: return None\n"),
        (GUARDED[GUARDED.index(GUARD) : GUARDED.index("    receipt =")], START.splitlines(keepends=True)[1] + GUARD),
        (GUARDED[: GUARDED.index("def describe")], ""),
    ],
    ids=["near", "beside", "extended", "renamed", "indented", "joined", "moved", "function deleted"],
)
def test_an_ordinary_change_brings_nothing(shop, old, new):
    shop.commit("Fix double charge", GUARDED)
    assert shop.undone(old, new) == []


def test_a_move_in_two_edits_or_to_another_file_brings_nothing(shop):
    shop.commit("Fix double charge", GUARDED)
    write(shop.folder, {"checks.py": "def check(order):\n" + GUARD})
    assert shop.undone(GUARD, "") == []
    (shop.folder / "checks.py").unlink()
    write(shop.folder, {shop.path: GUARDED + "\n\ndef check(order):\n" + GUARD})
    assert shop.undone(GUARD + "    total", "    total") == []


def test_the_same_lines_in_another_place_are_not_the_fix(shop):
    shop.commit("Skip paid orders", START.replace("    audit.record", GUARD + "    audit.record"))
    fix = shop.commit("Fix double charge", shop.text.replace("    total =", GUARD + "    total ="))
    assert shop.undone(GUARD + "    audit", "    audit") == []
    assert shop.undone(GUARD + "    total", "    total") == [fix]


def test_after_reformatting_and_renames(shop):
    fix = shop.commit("Fix empty titles", START.replace("join(names)", "join(names) or translate('nothing', 'en')"))
    wrapped = ' or translate(\n        "nothing",\n        "en",\n    )'
    shop.commit("Reformat", shop.text.replace(" or translate('nothing', 'en')", wrapped).replace("'", '"'))
    for path in ("billing/pay.py", "billing/-charges.py"):
        text = shop.text
        (shop.folder / shop.path).unlink()
        shop.path = path
        shop.commit("Move the file", text + "# Moved.\n")
    assert shop.undone(wrapped, "") == [fix]


def test_after_a_commit_that_both_renamed_and_reindented_the_file(shop):
    fix = shop.commit("Fix double charge", GUARDED)
    git(shop.folder, "mv", shop.path, "charges.py")
    shop.path = "charges.py"
    assert shop.undone(GUARD, "") == [fix]  # The move is not committed yet.
    shop.commit("Use tabs", GUARDED.replace("    ", "\t"))
    assert shop.undone(GUARD.replace("    ", "\t"), "") == [fix]


def test_after_a_name_in_the_fix_was_changed(shop):
    fix = shop.commit("Fix double charge", GUARDED)
    shop.commit("Say purchase", GUARDED.replace("order", "purchase"))
    assert shop.undone(GUARD.replace("order", "purchase"), "") == [fix]


def test_a_fix_of_one_mark_is_undone_among_other_changes(shop):
    fix = shop.commit("Fix the sign of the fee", START.replace("amount - payment", "amount + payment"))
    assert shop.undone("amount + payment.fee", "amount - payment.fee - shipping(payment)") == [fix]
    assert shop.undone("amount + payment.fee", "amount + payment.fee - shipping(payment)") == []


def test_a_revert_is_seen_although_the_file_is_as_it_was_at_the_last_lookup(shop):
    assert shop.undone("    total =", GUARD + "    total =") == []
    shop.commit("Skip paid orders", GUARDED)
    revert = shop.commit('Revert "Skip paid orders"', START)
    assert shop.undone("    total =", GUARD + "    total =") == [revert]


def test_a_file_of_one_line(shop):
    shop.commit("Set the timeout", "5\n")
    fix = shop.commit("Fix timeouts", "30\n")
    assert shop.undone("30", "5") == [fix]


def test_the_agents_own_work_brings_nothing(shop):
    start = git(shop.folder, "rev-parse", "HEAD")
    write(shop.folder, {shop.path: GUARDED})
    assert shop.undone(GUARD, "") == []
    fix = shop.commit("Fix double charge", GUARDED)
    assert shop.undone(GUARD, "", OwnWork(start_commit=start)) == []
    assert shop.undone(GUARD, "", OwnWork(started_at="2001-01-01T00:00:00Z")) == []
    assert shop.undone(GUARD, "", OwnWork(start_commit=fix, started_at="2001-01-01T00:00:00Z")) == [fix]
    # It was written before the agent started, and pulled since.
    assert shop.undone(GUARD, "", OwnWork(start_commit=start, started_at="2999-01-01T00:00:00Z")) == [fix]


def test_a_patch_with_parts_from_several_places(shop):
    fix = shop.commit("Fix double charge", GUARDED)
    old = f"def charge(order, bank):\n{GUARD}    audit.record(answer)\n    return answer"
    new = "def charge(order, bank):\n    audit.record(answer)\n    return answer.id"
    [finding] = undone_fixes(offline(shop.folder), shop.path, old, new)
    assert (finding.commit.id, finding.file, finding.line) == (fix, shop.path, 2)


def test_the_users_git_settings_and_line_ends_change_nothing(shop):
    fix = shop.commit("Fix double charge", GUARDED.replace("\n", "\r\n"))
    for setting in (
        "diff.noprefix=true",
        "color.ui=always",
        "diff.external=false",
        "log.follow=true",
        "log.decorate=full",
    ):
        git(shop.folder, "config", *setting.split("="))
    assert shop.undone(GUARD, "") == [fix]


def test_a_shallow_clone_answers_what_it_can(shop, tmp_path):
    guard = shop.commit("Fix double charge", GUARDED)
    shop.commit("Fix the width", GUARDED.replace("80", "72"))
    timeout = shop.commit("Fix timeouts", shop.text.replace("timeout=5", "timeout=30"))
    git(tmp_path, "clone", "--depth=2", shop.folder.as_uri(), "shallow")
    clone = Shop(tmp_path / "shallow")
    assert clone.undone("timeout=30", "timeout=5") == [timeout]
    assert clone.undone(GUARD, "") == clone.undone(clone.text, "") == []
    git(clone.folder, "fetch", "--unshallow")
    assert clone.undone(GUARD, "") == [guard]


def test_a_partial_clone_answers_what_it_can_and_fetches_nothing(shop, tmp_path):
    guard = shop.commit("Fix double charge", GUARDED)
    shop.commit("Narrow the title", GUARDED.replace("80", "72"))
    shop.commit("Fix timeouts", shop.text.replace("timeout=5", "timeout=30"))
    git(shop.folder, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", shop.folder.as_uri(), "partial")
    clone = Shop(tmp_path / "partial")
    git(clone.folder, "show", guard)  # This fetches the text of that one commit.
    objects = sorted((clone.folder / ".git/objects").rglob("*"))
    assert clone.undone(GUARD, "") == [guard]
    assert clone.undone("timeout=30", "timeout=5") == []
    assert sorted((clone.folder / ".git/objects").rglob("*")) == objects


def test_what_has_no_history_brings_nothing(shop, tmp_path):
    git(tmp_path, "init", "empty")
    for folder, path in [(shop.folder, "new.py"), (shop.folder, "../out.py"), (shop.folder, "a\nb"), (tmp_path, "a")]:
        assert undone_fixes(offline(folder), path, "a = 1", "b = 2") == []
    assert undone_fixes(offline(tmp_path / "empty"), "a.py", None, "b = 2") == []
