"""Find passwords on command lines. Each option is tied to its programs, since in others it may be a port or a path."""

import re
from collections.abc import Iterator
from functools import cache

from memorytalk.base.masking.values import Look, Span, look_of, within_quotes

# One shell word. It uses a lookahead, because a negated class that excluded all non-ASCII characters would take
# milliseconds to compile, for each pattern that includes it and in every run of a laptop's hook.
_WORD = r"""(?: '[^'\n]{1,200}+' | "[^"\n]{1,200}+" | (?> (?: (?![\s'"`;|\\]) [\x00-\x7f] ){1,200} ) )"""
_SECRET = rf"(?!-) (?P<secret> {_WORD} )"
# A password may be joined to its option (`-pSECRET`), apart from it (`-p SECRET`), or after a user (`-u me:SECRET`).
_JOINED, _APART = _SECRET, rf"[\ =]? {_SECRET}"
_AFTER_USER = r"""[\ =]? ["']? [^\s:%'"]{0,100}+ [:%] (?P<secret> [^\s'"`]{1,200}+ )"""
_COOKIE = r"""\ ["']? [\w.-]{1,80}+ = (?P<secret> [^\s'"]{8,400}+ )"""
_LOOK_BACK_CHARACTERS = 400

# An option, the programs in which it takes a password, and how that is written.
_OPTIONS = [
    ("-p", r"mysql\w*|mariadb[\w-]*|7z[ar]?|(?:un)?rar", _JOINED),
    (
        "-p",
        r"mongo\w*|cqlsh|cypher-shell|beeline|useradd|twine|(?:docker|podman|buildah|registry|az|oc|cf) login",
        _APART,
    ),
    ("-p", r"sshpass(?= \Z)", _APART),
    ("-p", r"plink|pscp|putty", rf"w\ {_SECRET}"),
    ("-P", r"sqlcmd|bcp|[io]sql|(?:un)?zip|mosquitto_[ps]ub|ipmitool|ssh-keygen", _APART),
    ("-N", r"ssh-keygen", _APART),
    ("-a", r"(?:redis|valkey|keydb)-(?:cli|benchmark)", _APART),
    ("-w", r"ldap[a-z]+|security add-[a-z-]+", _APART),
    ("-k", r"openssl", _APART),
    ("-b", r"gh secret set", _APART),
    ("--body", r"gh secret set", _APART),
    ("-b", r"curl", _COOKIE),
    ("-u", r"curl", _AFTER_USER),
    ("-u", r"lftp", rf"\ [\w.@-]{{1,100}}+ , {_SECRET}"),
    ("-S", r"sudo", rf"[^\n<]{{0,200}}+ <<<\ ? {_SECRET}"),
    ("-a", r"https?|xh", _AFTER_USER),
    ("-U", r"curl|smbclient|rpcclient", _AFTER_USER),
    ("--user", r"curl|smbclient", _AFTER_USER),
    ("--proxy-user", r"curl", _AFTER_USER),
    ("--auth", r"https?|xh", _AFTER_USER),
]
_OPTION = re.compile(f" ({'|'.join(dict.fromkeys(option for option, _, _ in _OPTIONS))})")
_COMMAND_END = re.compile(r"(?<!\\)\n|; | \| |&&")

# These passwords are recognised by their position in a command. Each entry is a cue and a pattern, and the pattern is
# tried only if the text contains the cue.
_ARGUMENTS = [
    (
        "htpasswd",
        rf"htpasswd (?=(?:\ -\w++){{0,4}}?\ -\w{{0,6}}?b) "
        rf"(?:\ -\w++){{1,4}}+ (?:\ {_WORD}){{1,2}}\ {_SECRET}",
    ),
    ("rabbitmqctl", rf"rabbitmqctl\ (?:add_user|change_password)\ {_WORD}\ {_SECRET}"),
    ("vault login", rf"vault\ login\ (?!\S{{0,20}}=) {_SECRET}"),
    ("sqlplus", r"sqlplus\ (?:-\w\ )? \w{1,60}+ / (?P<secret> [^\s@]{1,100}+ )"),
    ("net user", rf"net\ user\ [\w.-]{{1,60}}+\ (?!/) {_SECRET} (?=\ /|\n|\Z)"),
    ("freerdp", rf"freerdp [^\n]{{1,200}}? \ /p: {_SECRET}"),
    ("/user:", rf"\ /user:\S{{1,100}}+\ (?!/) {_SECRET}"),
    ("pass:", rf"-pass(?:in|out|word)?\ pass: {_SECRET}"),
    (
        "chpasswd",
        r"""echo\ ["']? [\w.-]{1,60}+ : (?P<secret> [^\s'"]{1,200}+ ) ["']?
            \ ?\|\ ? (?:sudo\ )? chpasswd""",
    ),
    (
        "|",
        rf"""(?: echo\ (?:-n\ )? | printf\ (?: ["']?%s(?:\\n)?["']?\  )? ) {_SECRET} \ ?\|\ ?
             (?: sudo\ -k?S | [^\n|;]{{0,200}}? (?: --password-stdin | --with-token | passwd\ --stdin ) )""",
    ),
]

# Whatever is given to our own `erase` is a secret, whatever it looks like.
_ERASE = r"memory\.?talk (?: \ --[\w-]{1,20}+ (?: [\ =](?!erase\b)[^\s-]\S{0,200}+ )? ){0,6}+ \ {1,9}+ erase\b"
_ANY_WORDS = r"""(?: '[^']*+'? | "(?:[^"\\]|\\.)*+"? | \\. | [^\n'"`\\] )++"""
# The text is either the argument of `erase`, after any options, file names and usage placeholders, or is piped into it.
_ERASED_ARGUMENT = rf"""{_ERASE} (?: \ ++ (?: --yes | -y | --json | --help | -- | @[\w./~-]++ | <\ ?[\w./~-]++
                        | \[?TEXT\]? ) (?![^\s`]) )*+
         (?: \ ++ (?P<secret> <<(?!<).*+ | {_ANY_WORDS} ) )?"""
_ERASED_INPUT = rf"(?:echo|printf)\ (?P<secret> .{{1,2000}}? ) \ ?\|\ ? (?:[\w./~-]{{0,200}}/)? {_ERASE}"


def find(text: str, lower: str) -> Iterator[Span]:
    for option in _OPTION.finditer(text):
        # Take the text from the start of this shell command up to the option. The program's name must be in it.
        command = _COMMAND_END.split(text[max(option.start() - _LOOK_BACK_CHARACTERS, 0) : option.start() + 1])[-1]
        for program_pattern, value_pattern in _uses_of(option[1]):
            if (found := value_pattern.match(text, option.end())) and program_pattern.search(command):
                yield from _span_if_secret(text, found)
    for cue, pattern in _ARGUMENTS:
        if cue in lower:
            yield from (span for found in _compiled(pattern).finditer(text) for span in _span_if_secret(text, found))
    if " erase" in text:
        for erase_pattern in (_compiled(_ERASED_ARGUMENT, re.DOTALL), _compiled(_ERASED_INPUT)):
            yield from (found.span("secret") for found in erase_pattern.finditer(text) if found["secret"])


@cache
def _uses_of(wanted: str) -> list[tuple[re.Pattern[str], re.Pattern[str]]]:
    """Return a pair of patterns for each use of an option: one for the program's name, and one for the value."""
    return [
        (re.compile(rf"(?<![\w.-])(?:{programs})(?:\.exe)? "), _compiled(value))
        for option, programs, value in _OPTIONS
        if option == wanted
    ]


@cache
def _compiled(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Compile a pattern on first use. Most texts need none, and compiling all would slow each hook on a laptop."""
    return re.compile(pattern, re.VERBOSE | flags)


def _span_if_secret(text: str, found: re.Match[str]) -> Iterator[Span]:
    start, end = within_quotes(text, *found.span("secret"))
    if look_of(text[start:end]) >= Look.WORD:
        yield start, end
