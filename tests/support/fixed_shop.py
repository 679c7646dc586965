"""A repository whose history has a fix to undo, and a function that was removed."""

from tests.support import git, make_repository
from tests.support.worktrees import write

GUARD = "    if order.paid:\n        return None\n"
UNFIXED = """def charge(order, bank):
    total = sum(item.price for item in order.items)
    receipt = bank.charge(order.card, total)
    return receipt
"""
FIXED = UNFIXED.replace("    total =", GUARD + "    total =")


def commit_as(folder, message, files):
    write(folder, files)
    git(folder, "add", "--all")
    git(folder, "commit", "-m", message)
    return git(folder, "rev-parse", "HEAD")


def shop_with_history(folder):
    """Return the commit that added `GUARD` to pay.py, and the one that removed `purge_orders`."""
    make_repository(folder)
    orders = "def count(db):\n    return len(db)\n"
    files = {"pay.py": UNFIXED, "cart.py": "def size(cart):\n    return len(cart.items)\n"}
    commit_as(folder, "Take payments", files | {"orders.py": orders + "\n\ndef purge_orders(db):\n    db.drop()\n"})
    fix = commit_as(folder, "Fix <b>double</b> charge\n\nThe bank calls again after a timeout.", {"pay.py": FIXED})
    return fix, commit_as(folder, "Remove purge_orders\n\nIt lost paid orders.", {"orders.py": orders})
