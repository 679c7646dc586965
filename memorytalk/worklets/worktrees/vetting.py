"""What must not land unasked, since git cannot forget it: secrets, conflict markers and bulk."""

import io
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from memorytalk.base.git import Change, Git, listed
from memorytalk.base.limits import MB
from memorytalk.base.masking import mask, secret_lines
from memorytalk.base.phrases import Phrase

_FILE_BYTES = 25 * MB
_TOTAL_BYTES = 100 * MB
_NEW_FILES = 2000
_INSTALLED = re.compile(r"(.*?/)??(node_modules|bower_components|site-packages|\.venv|\.tox|\.terraform)(?=/)")
_SECRET_FILE = re.compile(
    r"\.env | \.env(\..+)?\.local | id_(rsa|dsa|ecdsa|ed25519)(_sk)? | \.netrc | \.pgpass | \.git-credentials"
    r" | .+\.(p12|pfx|jks|ppk|tfstate)",
    re.VERBOSE,
)
_MARKER = re.compile(r"<{7} \S|>{7} \S")

_SAMPLE_FILE = re.compile(
    r"(^|[/._-])(tests?|conftest|specs?|testdata|fixtures?|mocks?|examples?|samples?|template)([/._-]|$)", re.IGNORECASE
)
_CODE_FILE = re.compile(
    r"\.(pyi?|[cm]?[jt]sx?|go|rs|java|kts?|scala|rb|php|swift|cs|[ch](pp|c)?|dart|exs?|lua|vue|svelte|tf)$"
)
_KEY_HEADER = re.compile(r"-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY")
_KEY_BODY = re.compile(r"[A-Za-z0-9+/]{40}")
_WORD = re.compile(r"[\w.+/~!#%^&*-]{8,}", re.ASCII)
_IDENTIFIER = re.compile(r"[_./]*([a-z]+\d{0,3}[_./-]+)+[a-z]*\d{0,3}|[\d.^~*+-]+", re.IGNORECASE)
_MADE_UP = re.compile(r"example|test|fake|dummy|xxxx|0000|1234|abcd", re.IGNORECASE)


def objections(git: Git, base: str, start: str, tip: str) -> list[Phrase]:
    """A phrase for each kind, with its files. `start` is where `tip` left `base`."""
    final = [change for change in git.changes("--find-renames", start, tip) if change.is_file]
    # What one commit added and the next removed would land too.
    history = git.changes_in_commits(tip, f"^{base}", options=["--find-renames"])
    landing = {(change.path, change.new) for change in final}
    earlier = {(each.path, each.new): each for each in history if each.is_file and (each.path, each.new) not in landing}
    changes = [change for change in (*final, *earlier.values()) if change.old != change.new]
    sizes = _sizes(git, {blob for change in changes for blob in (change.old, change.new) if blob.strip("0")})

    def name(change: Change, line: int | None = None) -> str:
        place = f"{change.path}:{line}" if line else change.path
        return place if (change.path, change.new) in landing else f"{place} (in an earlier commit)"

    installed = _installed_folders(git, start, changes)
    own = [change for change in changes if not change.path.startswith(installed)]
    large = {f"{name(each)} ({sizes[each.new] // MB} MB)" for each in own if _outgrows(each, sizes)}
    secrets = {name(each) for each in own if each.status == "A" and _is_secret_file(each.path)}
    markers = set()
    readable = [change for change in own if sizes[change.new] <= _FILE_BYTES and name(change) not in secrets]
    for change, lines in _added_lines(git, readable, sizes):
        if line := _first_secret(change.path, lines):
            secrets.add(name(change, line))
        marked = (number for number, text in enumerate(lines, 1) if _MARKER.match(text))
        if (change.path, change.new) in landing and (line := next(marked, None)):
            markers.add(name(change, line))
    kinds = {
        "what looks like a secret in": secrets,
        "conflict markers in": markers,
        "installed packages in": set(installed),
        "the large file": large,
        "a great many new files or bytes in": set() if large else _bulk(own, sizes),
    }
    return [Phrase("{} {}", Phrase(kind), listed(names)) for kind, names in kinds.items() if names]


def _sizes(git: Git, blobs: set[str]) -> dict[str, int]:
    lines = git.run("cat-file", "--batch-check", feed="".join(f"{blob}\n" for blob in blobs)).splitlines()
    return {facts[0]: int(facts[2]) for facts in map(str.split, lines) if facts[1] == "blob"}


def _outgrows(change: Change, sizes: dict[str, int]) -> bool:
    """A file that was large before was someone's choice."""
    return sizes[change.new] > _FILE_BYTES >= sizes.get(change.old, 0)


def _installed_folders(git: Git, start: str, changes: Sequence[Change]) -> tuple[str, ...]:
    """Unless the repository keeps that folder in git already."""
    folders = {found[0] for change in changes if (found := _INSTALLED.match(change.path))}
    return tuple(f"{folder}/" for folder in folders if git.attempt("cat-file", "-e", f"{start}:{folder}").returncode)


def _bulk(changes: Sequence[Change], sizes: dict[str, int]) -> set[str]:
    new = [change for change in changes if change.status == "A"]
    if len(new) <= _NEW_FILES and sum(sizes[change.new] for change in new) <= _TOTAL_BYTES:
        return set()
    return {"".join(change.path.partition("/")[:2]) for change in new}


def _added_lines(git: Git, changes: Sequence[Change], sizes: dict[str, int]) -> Iterator[tuple[Change, list[str]]]:
    """Each text file's lines, with those that it had before left empty."""
    for batch in _batches(changes, sizes):
        blobs = {blob for each in batch for blob in (each.old, each.new) if 0 < sizes.get(blob, 0) <= _FILE_BYTES}
        stream = io.BytesIO(git.output("cat-file", "--batch", feed="".join(f"{blob}\n" for blob in blobs)))
        texts = {}
        for header in stream:
            blob = header.split()[0].decode()
            texts[blob] = stream.read(sizes[blob] + 1).decode(errors="replace")
        for change in batch:
            if "\0" not in (text := texts.get(change.new, "")):
                known = {line for line in texts.get(change.old, "").split("\n") if not _KEY_HEADER.search(line)}
                yield change, ["" if line in known else line for line in text.split("\n")]


def _batches(changes: Sequence[Change], sizes: dict[str, int]) -> Iterator[list[Change]]:
    batch: list[Change] = []
    size = 0
    for change in changes:
        batch.append(change)
        if (size := size + sizes[change.new] + sizes.get(change.old, 0)) > _FILE_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _is_secret_file(path: str) -> bool:
    return bool(_SECRET_FILE.fullmatch(PurePosixPath(path).name)) and not _SAMPLE_FILE.search(path)


def _first_secret(path: str, lines: list[str]) -> int | None:
    """Masking would rather hide too much. Code is full of the words that it goes by, so here it takes more."""
    lines = [line.replace("<private>", "") for line in lines]  # In code it is a tag like any other.
    for number in secret_lines("\n".join(lines)):
        line = lines[number - 1]
        if _KEY_HEADER.search(line):
            if _KEY_BODY.search("\n".join(lines[number - 1 : number + 4])):
                return number
        elif any(_is_real(path, line, word) for word in set(_WORD.findall(line)) - set(_WORD.findall(mask(line)))):
            return number
    return None


def _is_real(path: str, line: str, word: str) -> bool:
    is_sample = bool(_SAMPLE_FILE.search(path))
    if mask(word) != word:  # A provider's key, known by its shape.
        return not (is_sample and _MADE_UP.search(word))
    if is_sample:
        return False
    if ".env" in PurePosixPath(path).name:
        return not re.search(rf"\$\{{?{re.escape(word)}", line)
    is_literal = not _CODE_FILE.search(path) or re.search(r"[\"'`]", line.partition(word)[0])
    return bool(is_literal and re.search(r"\d", word) and not _IDENTIFIER.fullmatch(word))
