"""Masking's speed and false alarms on real code and prose: `python -m benchmarks.masking [--show] [FOLDER...]`.

With no folder, it reads the installed packages. Next to none of their lines hold a secret.
"""

import sys
import sysconfig
import time
from pathlib import Path

from memorytalk.base.masking import secret_lines

_SUFFIXES = {".py", ".md", ".rst", ".txt", ".ts", ".tsx", ".yaml", ".yml", ".toml", ".cfg", ".sh", ""}


def main(arguments: list[str]) -> None:
    folders = [Path(name) for name in arguments if name != "--show"] or [Path(sysconfig.get_path("purelib"))]
    files = lines = alarms = alarmed_files = characters = 0
    seconds = 0.0
    for path in sorted(path for folder in folders for path in folder.rglob("*")):
        if path.suffix not in _SUFFIXES or not path.is_file() or path.stat().st_size > 500_000:
            continue
        text = path.read_text(encoding="utf-8", errors="replace")
        started = time.process_time()
        found = secret_lines(text)
        seconds += time.process_time() - started
        files, lines, characters = files + 1, lines + text.count("\n"), characters + len(text)
        alarms, alarmed_files = alarms + len(found), alarmed_files + bool(found)
        if "--show" in arguments:
            for number in found:
                print(f"{path.name}:{number}:", text.split("\n")[number - 1].strip()[:170])
    print(f"{alarms:,} of {lines:,} lines, in {alarmed_files:,} of {files:,} files")
    print(f"{characters / seconds / 1e6:.1f} million characters a second of CPU")


if __name__ == "__main__":
    main(sys.argv[1:])
