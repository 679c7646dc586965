"""Scan commits for content that should not be merged or pushed, because git history is permanent.

It looks for secrets, conflict markers, installed packages, and very large or very many files. For a push, it also looks
for confidential text, which comes from the team's knowledge cards or from users' private memories.
"""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import cache
from pathlib import PurePosixPath

from memorytalk.base.git import DiffEntry, Git, listed, revisions_between
from memorytalk.base.history.commits import WORK_TRAILER
from memorytalk.base.limits import MB
from memorytalk.base.masking import mask, secret_lines
from memorytalk.base.masking.blocks import with_tags_broken
from memorytalk.base.phrases import Phrase, combined

# A change is objected to if one file, all its new files together, or the number of its new files exceeds these limits.
_FILE_BYTES = 25 * MB
_TOTAL_BYTES = 100 * MB
_NEW_FILES = 2000
# Files are read from git in batches of about this size.
_BATCH_BYTES = 4 * MB
# A long file is scanned in chunks of lines. The chunks overlap, because a secret may span several lines.
_CHUNK_CHARACTERS, _REPEATED_LINES = 250_000, 10
# A long text is searched for confidential passages in overlapping parts.
_PART_CHARACTERS, _OVERLAP_CHARACTERS = 50_000, 500
# These options list the changes of each commit. With -c, a merge lists only the files that differ from all its parents.
_EACH_COMMIT = ("--find-renames", "-c")
_SECRET = Phrase("objection.secret", "what looks like a secret in")
_SECRET_IN_MESSAGE = Phrase("objection.secret_in_message", "what looks like a secret in the message of")
_CONFIDENTIAL = Phrase("objection.confidential", "text from a card or a private memory in")
_CONFIDENTIAL_IN_MESSAGE = Phrase(
    "objection.confidential_in_message", "text from a card or a private memory in the message of"
)
# This matches a path up to its first folder of installed dependencies, such as `web/node_modules`.
_INSTALLED = re.compile(r"(.*?/)??(node_modules|bower_components|site-packages|\.venv|\.tox|\.terraform)(?=/)")
_SECRET_FILE = re.compile(
    r"\.env | \.env(\..+)?\.local | id_(rsa|dsa|ecdsa|ed25519)(_sk)? | \.netrc | \.pgpass | \.git-credentials"
    r" | .+\.(p12|pfx|jks|ppk|tfstate)",
    re.VERBOSE,
)
_CONFLICT_MARKER = re.compile(r"<{7} \S|>{7} \S")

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
_PLACEHOLDER = re.compile(r"example|test|fake|dummy|xxxx|0000|1234|abcd", re.IGNORECASE)


def objections(git: Git, base: str, start: str, tip: str) -> list[Phrase]:
    """Return a phrase for each kind of unsafe content that merging `tip` would add. `start` is its fork point."""
    final_changes = [change for change in git.changes("--find-renames", start, tip) if change.is_file]
    # Content that one commit added and a later one removed would still enter the base's history.
    history = git.changes_in_commits(tip, f"^{base}", options=_EACH_COMMIT)
    files_at_tip = {(change.path, change.new) for change in final_changes}
    earlier_changes = [change for change in history if (change.path, change.new) not in files_at_tip]
    # Confidential text matters only for a push, since a merge stays on this server.
    return _phrases(
        _findings(git, [*final_changes, *earlier_changes], files_at_tip, [start], is_confidential=lambda _: False)
    )


def objections_to_push(
    git: Git, tip: str, remote_commits: Sequence[str], confidential: Callable[[str], Iterable[str]]
) -> list[Phrase]:
    """Return a phrase for each kind of unsafe content in the commits that a push would send.

    Commit messages and file names are scanned too. The remote already has `remote_commits`. `confidential` returns the
    passages of a text that must not leave this server.
    """
    revisions = revisions_between(remote_commits, tip)
    listing = git.run("rev-list", "--boundary", "--stdin", feed=revisions).split()
    # Git marks with "-" the boundary commits, which are the parents that the remote already has.
    starts = [commit.removeprefix("-") for commit in listing if commit.startswith("-")]

    @cache
    def is_published(line: str) -> bool:
        return bool(starts) and git.ask("grep", "-qiF", "-e", line[:_OVERLAP_CHARACTERS], *starts, "--") is not None

    def is_confidential(text: str) -> bool:
        """Return whether the text has a confidential line that the remote's files do not already contain.

        The remote's files may contain such a line if, for example, a card was made from the repository's documents.
        """
        parts = (
            text[start : start + _PART_CHARACTERS + _OVERLAP_CHARACTERS]
            for start in range(0, len(text), _PART_CHARACTERS)
        )
        lines = (line.strip() for part in parts for passage in confidential(part) for line in passage.splitlines())
        return any(line and not is_published(line) for line in lines)

    changes = git.changes_in_commits("--stdin", options=_EACH_COMMIT, feed=revisions)
    entries = (entry.split("\t", 1) for entry in git.entries("ls-tree", "-r", "--full-tree", tip))
    # Each entry is "<mode> <type> <blob>\t<path>".
    files_at_tip = {(path, facts.split()[2]) for facts, path in entries}
    findings = _findings(git, changes, files_at_tip, starts, is_confidential)
    log = git.entries("log", "--stdin", "--no-show-signature", "--encoding=UTF-8", "--format=%h %B", feed=revisions)
    # Ignore the `Work: <id>` trailer that we add to commits. A private text may mention the same id, which gives
    # nothing away.
    split_entries = (WORK_TRAILER.sub("", entry).partition(" ") for entry in log)
    messages = {commit: message for commit, _, message in split_entries}
    # These are the paths of added (A) and renamed (R) files.
    new_paths = {each.path for each in changes if each.status in "AR"}
    findings[_SECRET] |= {mask(name) for name in new_paths if secret_lines(name)}
    findings[_CONFIDENTIAL] |= set(filter(is_confidential, new_paths))
    findings[_SECRET_IN_MESSAGE] = {commit for commit, text in messages.items() if secret_lines(text)}
    findings[_CONFIDENTIAL_IN_MESSAGE] = {commit for commit, text in messages.items() if is_confidential(text)}
    return _phrases(findings)


def _phrases(found: dict[Phrase, set[str]]) -> list[Phrase]:
    return [combined("{} {}", kind, listed(places)) for kind, places in found.items() if places]


def _findings(
    git: Git,
    candidates: Iterable[DiffEntry],
    files_at_tip: Set[tuple[str, str]],
    starts: Sequence[str],
    is_confidential: Callable[[str], bool],
) -> dict[Phrase, set[str]]:
    """Scan changes, and return the locations of each kind of finding.

    `files_at_tip` holds a (path, blob) pair for each file at the tip, so that a finding in an earlier commit can be
    marked as such. `starts` are the commits that the changes build on.
    """
    changes = [each for each in dict.fromkeys(candidates) if each.is_file and each.old != each.new]
    sizes = _sizes(git, {blob for change in changes for blob in _blobs(change) if blob.strip("0")})

    def location_of(change: DiffEntry, line: int | None = None) -> str:
        place = f"{change.path}:{line}" if line else change.path
        return place if (change.path, change.new) in files_at_tip else f"{place} (in an earlier commit)"

    installed_folders = _installed_folders(git, starts, changes)
    outside_packages = [change for change in changes if not change.path.startswith(installed_folders)]
    large_files = {
        f"{location_of(each)} ({sizes[each.new] // MB} MB)" for each in outside_packages if _became_large(each, sizes)
    }
    # A large file is reported by itself. Skip the check on the total then, or the same file would be reported twice.
    bulk_paths = set() if large_files else _bulk(outside_packages, sizes)
    secrets = {location_of(each) for each in outside_packages if each.status == "A" and _is_secret_file(each.path)}
    markers, confidential = set(), set()
    changes_to_scan = [
        change for change in outside_packages if sizes[change.new] <= _FILE_BYTES and location_of(change) not in secrets
    ]
    for change, chunks in _added_lines(git, changes_to_scan, sizes):
        secret_line = marker_line = None
        for lines_before, lines in chunks:
            if not secret_line and (line := _first_secret(change.path, lines)):
                secret_line = lines_before + line
                secrets.add(location_of(change, secret_line))
            # This search is slow, and a bulk change is refused anyway.
            if not bulk_paths and is_confidential("\n".join(lines)):
                confidential.add(location_of(change))
            marker_lines = (
                number for number, text in enumerate(lines, lines_before + 1) if _CONFLICT_MARKER.match(text)
            )
            if (
                not marker_line
                and (change.path, change.new) in files_at_tip
                and (marker_line := next(marker_lines, None))
            ):
                markers.add(location_of(change, marker_line))
    return {
        _SECRET: secrets,
        _CONFIDENTIAL: confidential,
        Phrase("objection.conflict_markers", "conflict markers in"): markers,
        Phrase("objection.installed_packages", "installed packages in"): set(installed_folders),
        Phrase("objection.large_file", "the large file"): large_files,
        Phrase("objection.bulk", "a great many new files or bytes in"): bulk_paths,
    }


def _blobs(change: DiffEntry) -> tuple[str, ...]:
    return change.new, change.old, *change.other_olds


def _sizes(git: Git, blobs: set[str]) -> dict[str, int]:
    lines = git.run("cat-file", "--batch-check", feed="".join(f"{blob}\n" for blob in blobs)).splitlines()
    # Each line is "<id> <type> <size>", or "<id> missing".
    return {facts[0]: int(facts[2]) for facts in map(str.split, lines) if facts[1] == "blob"}


def _became_large(change: DiffEntry, sizes: dict[str, int]) -> bool:
    """Return whether the change takes a file over the size limit. A file that was already large is accepted."""
    return sizes[change.new] > _FILE_BYTES >= sizes.get(change.old, 0)


def _installed_folders(git: Git, starts: Sequence[str], changes: Sequence[DiffEntry]) -> tuple[str, ...]:
    """Return the changed folders of installed packages, such as `node_modules`, that git did not already track."""
    folders = {found[0] for change in changes if (found := _INSTALLED.match(change.path))}
    return tuple(
        f"{folder}/"
        for folder in folders
        if all(git.attempt("cat-file", "-e", f"{start}:{folder}").returncode for start in starts)
    )


def _bulk(changes: Sequence[DiffEntry], sizes: dict[str, int]) -> set[str]:
    """Return the top-level paths of the new files, if they are too many or too large in total."""
    new = [change for change in changes if change.status == "A"]
    if len(new) <= _NEW_FILES and sum(sizes[change.new] for change in new) <= _TOTAL_BYTES:
        return set()
    # A folder is shown with its trailing slash.
    return {"".join(change.path.partition("/")[:2]) for change in new}


def _added_lines(
    git: Git, changes: Sequence[DiffEntry], sizes: dict[str, int]
) -> Iterator[tuple[DiffEntry, Iterator[tuple[int, list[str]]]]]:
    """Yield each changed text file with its lines in chunks. Lines that the file had before the change are blanked."""
    for batch in _batches(changes, sizes):
        blobs = {blob for each in batch for blob in _blobs(each) if 0 < sizes.get(blob, 0) <= _FILE_BYTES}
        texts = _texts(git, blobs, sizes)
        for change in batch:
            # A file with a NUL is binary.
            if "\0" not in texts.get(change.new, ""):
                old_chunks = (
                    chunk for blob in (change.old, *change.other_olds) for _, chunk in _chunks(texts.get(blob, ""))
                )
                # A key's header is never blanked, so that a new key under an unchanged header is still found.
                old_lines = {line for chunk in old_chunks for line in chunk if not _KEY_HEADER.search(line)}
                yield change, _chunks(texts.get(change.new, ""), old_lines)
        texts.clear()


def _chunks(text: str, known: Set[str] = frozenset()) -> Iterator[tuple[int, list[str]]]:
    """Yield overlapping chunks of lines, each with the number of lines before it. `known` lines are blanked."""
    start, lines_before, overlap_lines = 0, 0, list[str]()
    while start < len(text):
        newline = text.find("\n", start + _CHUNK_CHARACTERS)
        end = len(text) if newline < 0 else newline
        lines = overlap_lines + ["" if line in known else line for line in text[start:end].split("\n")]
        yield lines_before, lines
        overlap_lines = lines[-_REPEATED_LINES:]
        start, lines_before = end + 1, lines_before + len(lines) - len(overlap_lines)


def _texts(git: Git, blobs: set[str], sizes: dict[str, int]) -> dict[str, str]:
    stream = io.BytesIO(git.output("cat-file", "--batch", feed="".join(f"{blob}\n" for blob in blobs)))
    texts = {}
    for header in stream:
        blob = header.split()[0].decode()
        content = stream.read(sizes[blob])
        stream.readline()  # Git ends each blob with a newline of its own.
        is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        texts[blob] = content.decode("utf-16" if is_utf16 else "utf-8", errors="replace")
    return texts


def _batches(changes: Sequence[DiffEntry], sizes: dict[str, int]) -> Iterator[list[DiffEntry]]:
    batch: list[DiffEntry] = []
    size = 0
    for change in changes:
        batch.append(change)
        if (size := size + sum(sizes.get(blob, 0) for blob in _blobs(change))) > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _is_secret_file(path: str) -> bool:
    return bool(_SECRET_FILE.fullmatch(PurePosixPath(path).name)) and not _SAMPLE_FILE.search(path)


def _first_secret(path: str, lines: list[str]) -> int | None:
    """Return the number of the first line that holds a secret.

    This needs more evidence than masking does, because masking errs towards hiding too much, and code is full of words
    such as `password`.
    """
    # Masking hides any text inside a private tag. In a file such a tag is no secret, so disable the tags first.
    lines = with_tags_broken("\n".join(lines)).split("\n")
    for number in secret_lines("\n".join(lines)):
        line = lines[number - 1]
        if _KEY_HEADER.search(line):
            # A header alone is no secret: key material must follow within the next few lines.
            if _KEY_BODY.search("\n".join(lines[number - 1 : number + 4])):
                return number
        elif any(
            _is_real_secret(path, line, word) for word in set(_WORD.findall(line)) - set(_WORD.findall(mask(line)))
        ):
            return number
    return None


def _is_real_secret(path: str, line: str, word: str) -> bool:
    """Return whether a word that masking would hide is likely to be a secret, and not a sample or an identifier."""
    is_sample = bool(_SAMPLE_FILE.search(path))
    if mask(word) != word:  # This has the shape of some provider's API key.
        return not (is_sample and _PLACEHOLDER.search(word))
    if is_sample:
        return False
    if ".env" in PurePosixPath(path).name:
        # In an env file, any value counts except a reference to a variable, such as `${TOKEN}`.
        return not re.search(rf"\$\{{?{re.escape(word)}", line)
    is_literal = not _CODE_FILE.search(path) or re.search(r"[\"'`]", line.partition(word)[0])
    return bool(is_literal and re.search(r"\d", word) and not _IDENTIFIER.fullmatch(word))
