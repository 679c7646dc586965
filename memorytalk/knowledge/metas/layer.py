"""A layer is a type of object, such as a card. It defines which files its objects have, and their fields."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from memorytalk.base import limits
from memorytalk.base.patterns import Pattern
from memorytalk.base.phrases import Phrase, combined, term
from memorytalk.base.text import shorten, tidy
from memorytalk.base.values.metas import ParsedFile
from memorytalk.errors import BadPath, Fault, Invalid, TooLarge
from memorytalk.knowledge.metas import front_matter
from memorytalk.knowledge.metas.fields import Field
from memorytalk.knowledge.metas.paths import Address, name_of, parent_of

NO_FIELDS = Field("object")


@dataclass(frozen=True)
class FileRule:
    """A file rule is the schema for those of an object's files whose names match `pattern`."""

    pattern: Pattern
    required: bool
    template: str
    fields: Field


@dataclass(frozen=True)
class Document:
    """A document is a parsed file: the fields of its front matter, and its body."""

    fields: dict[str, Any] = field(default_factory=dict)
    body: str = ""

    @classmethod
    def read(cls, text: str, schema: Field) -> "Document":
        """Parse a file leniently, so that whatever is stored stays readable.

        A field of the wrong type is left out. If the front matter cannot be parsed, the whole text is the body.
        """
        with suppress(Invalid):
            fields, body = front_matter.parse(text)
            declared, typed = schema.fields, schema.typed(fields)
            usable = {
                name: value for name, value in typed.items() if name not in declared or declared[name].has_shape(value)
            }
            return cls(usable, body)
        return cls({}, text)


@dataclass(frozen=True)
class LinkField:
    """A link field points from one of an object's fields to another object."""

    field: str
    target: Address
    must_exist: bool

    @property
    def dangling_warning(self) -> str:
        """Return the warning to show if the target does not exist."""
        return Phrase(
            "warning.dangling_link",
            "`{}` points to {}, which does not exist.",
            term("field", self.field),
            replace(self.target, path=shorten(self.target.path, 300)),
        )


@dataclass(frozen=True)
class Layer:
    """An object of this layer has a folder name that matches `folder`, in a parent folder that matches `under`."""

    name: str
    description: str = ""
    builtin: bool = False
    # If this is set, agents are given the layer's objects in their briefs.
    recall: bool = False
    folder: Pattern | None = None
    under: Pattern | None = None
    rules: tuple[FileRule, ...] = ()
    # This is the layer's definition as JSON data, which the API returns and the web page builds its forms from.
    protocol: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def main_file(self) -> str | None:
        """Return the name of the file that has an object's own `fields` and `body`, such as `readme.md`."""
        return next((rule.pattern.example for rule in self.rules if rule.pattern.fixed), None)

    @property
    def runaway_pattern(self) -> str | None:
        """Return the first of the layer's patterns that takes too long to match, if there is one."""
        patterns = [self.folder, self.under, *(rule.pattern for rule in self.rules)]
        return next((pattern.source for pattern in patterns if pattern and pattern.runs_away), None)

    def templates(self) -> dict[str, str]:
        return {rule.pattern.example: rule.template for rule in self.rules if rule.required and rule.pattern.fixed}

    def rule_for(self, file: str) -> FileRule | None:
        return next((rule for rule in self.rules if rule.pattern.matches(file)), None)

    def spelling_of(self, file: str) -> str:
        """Return the layer's spelling of a file name, such as `readme.md` for `README.md`."""
        fixed = (rule.pattern.example for rule in self.rules if rule.pattern.fixed)
        return next((name for name in fixed if name.lower() == file.lower()), file)

    def fields_of(self, file: str) -> Field:
        with suppress(Invalid):  # A pattern that takes too long to match raises, but reading must still work.
            if rule := self.rule_for(file):
                return rule.fields
        return NO_FIELDS

    def read(self, file: str, text: str) -> Document:
        return Document.read(text, self.fields_of(file))

    def parse(self, file: str, text: str) -> ParsedFile:
        document = self.read(file, text)
        rule = None
        with suppress(Invalid):  # As in `fields_of`, a pattern that is too slow counts as no match.
            rule = self.rule_for(file)
        return ParsedFile(pattern=rule.pattern.source if rule else None, fields=document.fields, body=document.body)

    def revise(self, file: str, text: str, fields: Mapping[str, Any], body: str | None = None) -> str:
        """Return the file's text with these fields set, and with a new body if one is given. None removes a field."""
        with errors_located_at(place=file, file=file):
            header, old_body = front_matter.split(text)
            body = old_body if body is None else tidy(body)
            if not fields:
                return front_matter.join(header, body)
            schema = self.fields_of(file)
            stored = schema.typed(front_matter.parse(text)[0])
            merged = dict(stored)
            for given_name, value in fields.items():
                name = schema.name_for(given_name)
                merged[name] = schema.as_given(name, value)
            # None removes a stored field. Any other None is passed on to `check`, which drops it if the layer declares
            # that field and otherwise reports the name as unknown, so that a misspelled removal is not ignored.
            remaining = {name: value for name, value in merged.items() if value is not None or name not in stored}
            return front_matter.render(schema.check(remaining), body)

    def links(self, files: Mapping[str, str]) -> list[LinkField]:
        links: list[LinkField] = []

        def collect(name: str, spec: Field, path: str) -> str:
            links.append(LinkField(name, Address(str(spec.layer), path), must_exist=spec.type == "ref"))
            return path

        for file, text in files.items():
            self.fields_of(file).map_paths(self.read(file, text).fields, collect)
        return list(dict.fromkeys(links))

    def check_folder(self, folder: str) -> None:
        if self.under and not self.under.matches(folder):
            raise BadPath(
                Phrase("meta.wrong_folder", "A {} cannot stand in {!r}.", self.name, folder or "/"),
                hint=f"Its folder must match {self.under.source!r}.",
            )

    def check_place(self, address: Address) -> None:
        self.check_folder(parent_of(address.path))
        if self.folder and not self.folder.matches(name_of(address.location)):
            raise BadPath(
                Phrase("meta.bad_name", "{!r} cannot name a {}.", address.title, self.name),
                hint=f"It must match {self.folder.source!r}.",
            )

    def require_rule(self, address: Address, file: str) -> FileRule:
        if rule := self.rule_for(file):
            return rule
        message = Phrase("meta.file_not_allowed", "The {} cannot hold the file {!r}.", address, shorten(file))
        raise Invalid(message, hint=self._files_hint, faults=[Fault(message=message, file=file)])

    def check(self, address: Address, files: Mapping[str, str]) -> None:
        """Raise unless the address and the files are valid for this layer."""
        self.check_place(address)
        check_file_count(address, len(files))
        for file, text in files.items():
            rule = self.require_rule(address, file)
            with errors_located_at(f"{address.location}/{file}", file=file):
                if "\0" in text:
                    raise Invalid(Phrase("meta.file_not_text", "it is not text"), hint="Add binary files as origin.")
                rule.fields.check(front_matter.parse(text)[0], partial(front_matter.line_of, text))
        for rule in self.rules:
            if rule.required and not any(map(rule.pattern.matches, files)):
                raise Invalid(
                    Phrase("meta.file_missing", "The {} needs {}.", address, rule.pattern.example),
                    hint=self._files_hint,
                )
        if not files:
            raise Invalid(Phrase("meta.no_files", "The {} would have no files.", address), hint=self._files_hint)

    @property
    def _files_hint(self) -> str:
        return f"The files of a {self.name} are {', '.join(rule.pattern.example for rule in self.rules)}."


def check_file_count(address: Address, count: int) -> None:
    if count > limits.OBJECT_FILES:
        raise TooLarge(
            Phrase("meta.too_many_files", "The {} has over {} files.", address, limits.OBJECT_FILES),
            hint="Split it in two.",
        )


@contextmanager
def errors_located_at(place: str, *, hint: str = "", file: str = "") -> Iterator[None]:
    """Prefix any `Invalid` error raised inside with `place`, so that it says where the fault is.

    `file` is the file's name within its object, which lets a form show the fault beside that file.
    """
    try:
        yield
    except Invalid as error:
        faults = [replace(fault, file=file) for fault in error.faults or [Fault(message=error.message)] if file]
        cause = error.message if error.message.endswith(".") else combined("{}.", error.message)
        raise Invalid(combined("{}: {}", place, cause), hint=hint or error.hint, faults=faults) from error
