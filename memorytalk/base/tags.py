"""These pieces of regular expressions match a tag such as `<private>`, in any spelling that a reader would accept.

The reader may be a person or a model, so they allow look-alike and invisible characters.
"""

# Characters that take no room: controls, zero-width spaces and joiners, marks of direction, and variation selectors.
INVISIBLE = (
    r"\x00-\x08\x0e-\x1f\x7f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    r"\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e0fff"
)
GAP = rf"[\s{INVISIBLE}]*+"
# A Chinese keyboard types the full-width forms, and some JSON encoders escape the slash.
LESS, GREATER, SLASH = "[<＜﹤]", "[>＞﹥]", r"\\{0,4}[/／]"
_TO_FULL_WIDTH = 0xFEE0


def spelled(word: str) -> str:
    """Build a pattern for a lower-case ASCII word that allows full-width letters and invisible characters in it."""
    return f"[{INVISIBLE}]*+".join(f"[{letter}{chr(ord(letter) + _TO_FULL_WIDTH)}]" for letter in word)
