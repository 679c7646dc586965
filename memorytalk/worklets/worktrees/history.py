from memorytalk.base.git import Git
from memorytalk.base.text import printable
from memorytalk.base.values.fallout import Commit


def commits_since(git: Git, moment: str, revisions: str, *files: str, until: str | None = None) -> list[Commit]:
    """Oldest first. None where git has lost them."""
    period = [f"--since={moment}", *([f"--until={until}"] if until else [])]
    options = ["--no-merges", "--no-show-signature", "--reverse", "--max-count=200", "--format=%h %s", *period]
    log = git.attempt("log", *options, revisions, "--", *(f":(top,literal){file}" for file in files)).stdout
    lines = (line.partition(" ") for line in log.decode(errors="replace").splitlines())
    return [Commit(id=commit, subject=printable(subject)) for commit, _, subject in lines]
