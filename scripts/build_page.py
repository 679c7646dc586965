"""Builds frontend/ into memorytalk/server/page/, unless that is up to date. The wheel's build hook runs it too.

With --packages-only it installs what the build needs, and builds nothing. Exits with 3 if there is no Node that suits.
"""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FRONTEND = ROOT / "frontend"
NO_NODE = 3
_STEP_SECONDS = 900


def main() -> None:
    # npm writes this file last, so an install that was cut short counts as none.
    needs_packages = _is_older(FRONTEND / "node_modules/.package-lock.json", FRONTEND / "package-lock.json")
    needs_build = "--packages-only" not in sys.argv and _is_older(
        ROOT / "memorytalk/server/page/index.html", *_sources()
    )
    if (needs_packages or needs_build) and not _has_node():
        print("Building the web page needs npm, and Node 22.12 or later (or 20.19).", file=sys.stderr)
        sys.exit(NO_NODE)
    if needs_packages:
        print("Installing the web page's packages", file=sys.stderr)
        _npm("ci", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error")
    if needs_build:
        print("Building the web page", file=sys.stderr)
        _npm("run", "--silent", "build", "--", "--logLevel=warn")


def _sources() -> Iterator[Path]:
    """Folders too, since removing a file changes nothing else."""
    for entry in FRONTEND.iterdir():
        if entry.name != "node_modules":
            yield entry
            yield from entry.rglob("*")


def _is_older(product: Path, *sources: Path) -> bool:
    return not product.exists() or product.stat().st_mtime < max(source.lstat().st_mtime for source in sources)


def _has_node() -> bool:
    """One that Vite runs on."""
    if not (shutil.which("node") and shutil.which("npm")):
        return False
    said = subprocess.run(["node", "--print", "process.versions.node"], capture_output=True, text=True).stdout
    version = tuple(int(part) for part in said.split(".")[:2] if part.isdecimal())
    return (20, 19) <= version < (21,) or version >= (22, 12)


def _npm(*arguments: str) -> None:
    try:
        subprocess.run(["npm", *arguments], cwd=FRONTEND, stdout=sys.stderr, check=True, timeout=_STEP_SECONDS)
    except subprocess.SubprocessError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
