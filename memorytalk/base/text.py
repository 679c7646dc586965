"""Decode, clean and validate the text that people type and save."""

import codecs
import re
import unicodedata

from memorytalk.base import limits
from memorytalk.base.phrases import Phrase
from memorytalk.errors import Invalid, TooLarge

_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def decode(data: bytes) -> str | None:
    """Return a file's text, or None if it is binary."""
    text, _warnings = decode_with_warnings(data, name="")
    return text


def decode_with_warnings(data: bytes, name: str) -> tuple[str | None, list[str]]:
    """Decode a file as `decode` does, and warn if it is not UTF-8, because any other encoding is a guess."""
    encoding = encoding_of(data)
    if encoding is None or "\0" in (text := data.decode(encoding, errors="replace")):
        return None, []
    if text.encode() == data.removeprefix(codecs.BOM_UTF8):
        return text, []
    return text, [f"{name} is not UTF-8, and was read as {encoding}. If it looks wrong, save it as UTF-8."]


def encoding_of(data: bytes) -> str | None:
    """Guess the encoding of a text, or return None if it is binary."""
    import chardet  # Slow to load, and most commands read no file.

    return chardet.detect(
        data,
        max_bytes=len(data) + 1,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        no_match_encoding=None,
    )["encoding"]


def tidy(text: str) -> str:
    """Remove a byte order mark, and convert line endings to Unix ones."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def fold(text: str) -> str:
    """Fold case and Unicode form, so that two names are equal if a Mac's file system would treat them as one."""
    return unicodedata.normalize("NFD", text).casefold()


def tag_key(tag: str) -> str:
    """Return the form in which tags are compared. Tags are shown as `#name`, so a leading hash does not count."""
    return fold(tag[1:] if tag.startswith(("#", "＃")) else tag)


def printable(text: str) -> str:
    """Replace the control characters that a terminal would act on."""
    return _CONTROL.sub("\ufffd", text)


def without_colours(text: str) -> str:
    """Remove the escape codes with which a program colours its output or moves the cursor."""
    return _COLOUR.sub("", text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def plain(value: object) -> str:
    """Format a field's value, which may be a list or a dict, as one line of text."""
    if isinstance(value, list):
        return ", ".join(map(plain, value))
    if isinstance(value, dict):
        return " ".join(f"{name}={plain(inner)}" for name, inner in value.items())
    return str(value).lower() if isinstance(value, bool) else one_line(str(value))


def shorten(text: str, length: int = 80) -> str:
    """Return the text as one line of at most `length` characters, which ends in an ellipsis if it was cut."""
    line = one_line(text[: length * 4])
    return line if len(line) <= length and len(text) <= length * 4 else line[: length - 1] + "…"


def checked(text: str, what: Phrase, *, limit: int = limits.TEXT_CHARACTERS, required: bool = False) -> str:
    """Return a user's text trimmed for storage.

    Raise an error if it is too long, has control characters, or is empty though `required`.
    """
    if len(text) > limit:
        raise TooLarge(
            Phrase("text.too_long", "The {} has {:,} characters.", what, len(text)), hint=f"Shorten it to {limit:,}."
        )
    text = tidy(text).strip()
    if control := _CONTROL.search(text):
        raise Invalid(
            Phrase("text.control_character", "The {} holds the control character {!a}.", what, control[0]),
            hint="Remove it.",
        )
    if required and not text:
        raise Invalid(Phrase("text.empty", "The {} is empty.", what), hint="Give some text.")
    return text


def checked_line(text: str, what: Phrase, *, required: bool = False) -> str:
    return one_line(checked(text, what, limit=limits.LINE_CHARACTERS, required=required))


def typeable(text: str) -> str:
    """Validate text that is to be pasted into a terminal, and normalise its line endings."""
    if len(text.encode()) > limits.INPUT_BYTES:
        raise TooLarge(
            Phrase("input.too_large", "Input is limited to {:,} bytes.", limits.INPUT_BYTES),
            hint="Put the text in a file.",
        )
    text = tidy(text)
    if printable(text) != text:  # An escape sequence could end the paste early and run the rest as keys.
        raise Invalid(
            Phrase("input.control_characters", "The text holds control characters."),
            hint="Press keys with `memory.talk work key`.",
        )
    return text


def tokens_in(text: str) -> int:
    """Estimate a token count without a model: four ASCII characters are one token, and any other character is one.

    A text therefore never has more than four bytes for each estimated token. That matters because agents cut off a
    hook's output at a number of characters or bytes.
    """
    ascii_count = len(text.encode("ascii", errors="ignore"))
    other_count = len(text) - ascii_count
    return (ascii_count + 3) // 4 + other_count
