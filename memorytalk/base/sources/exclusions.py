"""Match the paths that a project excludes from its sources, which are the documents and commits that are indexed."""

from collections.abc import Sequence

from pathspec import GitIgnoreSpec


class Exclusions:
    def __init__(self, patterns: Sequence[str]) -> None:
        self._spec = GitIgnoreSpec.from_lines(patterns)

    def has_file(self, path: str) -> bool:
        return self._spec.match_file(path)

    def has_all(self, files: Sequence[str]) -> bool:
        """Return whether all of these files, such as those that a commit changed, are excluded. False for no files."""
        return bool(files) and all(map(self.has_file, files))

    def has_source(self, kind: str, name: str, files: Sequence[str]) -> bool:
        return self.has_all(files) if kind == "commit" else kind in ("document", "code") and self.has_file(name)
