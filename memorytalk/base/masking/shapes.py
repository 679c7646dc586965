"""Find secrets by their own format, or by that of the URL, header or statement around them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from memorytalk.base.masking.values import Look, Span, look_of, within_quotes


@dataclass(frozen=True, eq=False)
class _Form:
    """A form is one syntax in which a secret appears, such as a URL with a password.

    Its pattern is tried only on text that contains one of its cues, which are literal substrings. The pattern's group
    `secret` is masked if `look_of` rates it `least` or higher.
    """

    cues: tuple[str, ...]
    source: str
    least: Look

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Compile the pattern on first use.

        Most texts need no form's pattern, and compiling all of them would slow each hook on a laptop.
        """
        return re.compile(self.source, re.VERBOSE | re.ASCII)


def _form(cues: str, pattern: str, least: Look = Look.WORD) -> _Form:
    return _Form(tuple(cues.split()), pattern, least)


# These are API keys with a vendor's known prefix. The last line matches a JSON Web Token, which starts with `eyJ`.
_KEYS = re.compile(
    r"""(?: mtk_ | sk- | sk_live_ | sk_test_ | rk_live_ | rk_test_ | whsec_ | gh[pousr]_ | github_pat_ | glpat-
          | xox[a-z]- | xapp- | AIza | ya29\. | SG\. | pypi-Ag | hvs\. | GOCSPX- | AGE-SECRET-KEY- | dckr_pat_ | shpat_
        ) [\w-]{16,}+ (?: \.[\w-]++ )*+
      | hf_[A-Za-z0-9]{30,}+ | npm_[A-Za-z0-9]{30,}+ | gsk_[A-Za-z0-9]{30,}+ | xai-[A-Za-z0-9]{30,}+
      | AKIA[A-Z0-9]{16}\b | ASIA[A-Z0-9]{16}\b | LTAI[A-Za-z0-9]{12,20}\b
      | eyJ (?<![\w-]eyJ) [\w-]{8,}+ (?: \.[\w-]++ )++ | eyJ (?<=\\neyJ) [\w-]{8,}+ (?: \.[\w-]++ )++""",
    re.VERBOSE | re.ASCII,
)
# A prefix inside a word, such as the `sk-` of `task-`, starts no key. An escaped line end (`\n`) is not a word.
_INSIDE_A_WORD = re.compile(r"(?<=[\w-])(?<!\\n)", re.ASCII)
# These only look like keys: lower-case names, SSH key types, and placeholders such as `sk-YOUR_KEY` or `sk-xxxx`.
_NO_KEY = re.compile(r"[a-z_-]+|sk-(?:ecdsa|ssh)-.*|[a-zA-Z_.-]+?[-_](?:[A-Z]+_[A-Z_]+|[xX0]+)|\w+EXAMPLE")
# This key is 32 hex digits, a dot and 16 more characters. The match starts at the dot, which is quick to search for, so
# `find` extends the span back over the digits.
_DOTTED_KEY = re.compile(r"\.(?<=\b[0-9a-f]{32}\.)[A-Za-z0-9]{16}\b", re.ASCII)
_USER = r"""["'] \w{1,40}+ ["']"""
_LITERAL = r"""(?P<secret> '[^'\n]{1,200}+' | "[^"\n]{1,200}+" )"""

# These are matched against the text in lower case.
_FORMS = [
    # URLs. A port and a path before the `@` are not a password, and nor is a repeat of the user's name.
    _form(
        "://",
        r""":// (?P<user> [^\s/:"'\[]{0,200}+ ) : (?! \d{1,5}[/?\#,] | (?P=user)@ )
        (?P<secret> [^\s/"]{4,200} | [^\s"]{4,60}? ) @ [\w\[$%{]""",
    ),
    _form("://", r":// (?P<secret> [\w.~%-]{10,200}+ ) (?: :[\w-]{0,20}+ )? @", Look.RANDOM),
    _form("@tcp( @unix(", r": (?P<secret> [^\s:]{1,100}? ) @ (?:tcp|unix) \("),
    _form("jdbc:oracle", r"jdbc:oracle:\w{1,8}: \w{1,60}+ / (?P<secret> [^\s@]{1,100}+ ) @"),
    _form(
        "hook",
        r"hook (?: s\.slack\.com/\w{1,20}+ | s? (?:b2)? ) (?: /[\w@-]{1,80}+ (?=/\w) ){0,4}+"
        r"/ (?P<secret> [\w-]{12,200}+ )",
        Look.RANDOM,
    ),
    _form("hook/", r"hook/ (?P<secret> [0-9a-f]{8} (?: -[0-9a-f]{4,12}+ ){4} )"),
    _form("code=", r"[?&]code= (?P<secret> [\w%.~/-]{10,}+ )", Look.GENERATED),
    _form("/bot", r"/bot \d{5,12}+ : (?P<secret> [\w-]{12,200}+ )", Look.RANDOM),
    # Headers.
    _form(
        "authorization",
        r"""authorization [\\"'\]]{0,3}+ \ ?[:=,]\ ? [\\"']{0,2}+ (?: [a-z-]{3,12}+\  )?+
            (?! x-[a-z] ) (?P<secret> [\w~+/=-][\w.~+/=:-]*+ ) (?![(\[])""",
        Look.MIXED,
    ),
    _form("authorization", r"authorization:\ basic\ (?P<secret> [a-z0-9+/]{8,200}+ ={0,2}+ ) (?!\ [a-z])"),
    _form("bearer", r"bearer\ (?P<secret> [\w.~+/=-]{8,}+ )", Look.RANDOM),
    # SQL.
    _form("identified", rf"identified\ (?: with\ \w{{1,40}}+\ )? by\ (?:password\ )? {_LITERAL}"),
    _form("identified", r"identified\ by\ (?P<secret> [\w!@\#$%]{1,100}+ ) \ ?;"),
    _form("password", rf"password\ for\ \S{{1,100}}+ \ ?=\ ? (?:password\()? {_LITERAL}"),
    _form("password", rf"(?: with | encrypted | login )\ password\ {_LITERAL}"),
    # .netrc
    _form("machine", r"machine\ \S{1,200}+ \s{1,20}+ login\ \S{1,100}+ \s{1,20}+ password\ (?P<secret> \S{1,200}+ )"),
    # Calls that take a user and then a password.
    _form(
        "login( auth( credential credentials( authenticate(",
        rf"""(?: login | auth | credentials? | authenticate ) \( [^,()\n]{{1,80}}+ ,\ ? {_LITERAL} \)""",
        Look.MIXED,
    ),
    _form("auth", rf"""auth \ ?[=:]\ ? [(\[] [^,()\n]{{1,80}}+ ,\ ? {_LITERAL} [)\]]"""),
    _form("connect", rf"connect(?:ion)? \( [^,()\n]{{1,200}}+ ,\ ? {_USER} ,\ ? {_LITERAL} [,)]", Look.MIXED),
    _form("securestring", rf"securestring\ (?:-string\ )? {_LITERAL}"),
]
_CUED = [(cue, form) for form in _FORMS for cue in form.cues]
# This matches a line of `.pgpass`, which is `host:port:database:user:password`. The match starts at the port.
_PGPASS = re.compile(
    r":(?:\d{4,5}|\*):(?:[A-Za-z_][\w-]{0,62}+|\*):(?:[A-Za-z_][\w.@-]{0,62}+|\*):(\S{1,200}+)(?![^\n])"
)
_COOKIES = re.compile(r"""cookies?[\\"']{0,2}+(?: ?[:=] ?| )[\\"']{0,2}+((?:[\w.-]{1,80}+=[^\s;"'\\]*+(?:; ?)?)++)""")
_COOKIE = re.compile(r"([\w.-]++)=([^\s;]++)")
_SIGN_IN_COOKIE = re.compile(r"sess|sid|auth|token|jwt|login|remember")


def find(text: str, lower: str) -> Iterator[Span]:
    for key in _KEYS.finditer(text):
        if not _INSIDE_A_WORD.match(text, key.start()) and not _NO_KEY.fullmatch(key[0][:100]):
            yield key.span()
    yield from ((key.start() - 32, key.end()) for key in _DOTTED_KEY.finditer(text))
    for form in {form for cue, form in _CUED if cue in lower}:
        for found in form.pattern.finditer(lower):
            start, end = within_quotes(text, *found.span("secret"))
            if look_of(text[start:end]) >= form.least:
                yield start, end
    yield from (line.span(1) for line in _PGPASS.finditer(text) if look_of(line[1]))
    for header in _COOKIES.finditer(lower):
        for cookie in _COOKIE.finditer(text, *header.span(1)):
            if look_of(cookie[2]) >= (Look.MIXED if _SIGN_IN_COOKIE.search(cookie[1].lower()) else Look.RANDOM):
                yield cookie.span(2)
