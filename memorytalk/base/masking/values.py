"""Rate how much a value looks like a secret, rather than code, prose or a placeholder."""

import re
from enum import IntEnum

MASK = "[masked]"
Span = tuple[int, int]
# Only this many characters at the start of a value are rated.
JUDGED = 200


class Look(IntEnum):
    """A look rates how much a value resembles a secret.

    The more clearly the context announces a secret, the lower the rating at which the value is masked.
    """

    HARMLESS = 0
    WORD = 1  # swordfish
    MIXED = 2  # hunter2
    RANDOM = 3  # a81f0c77d2e9
    GENERATED = 4  # Kx81mQz0pLr4, which no hash or name looks like


# These values only refer to a secret: variables and template fields (`$VAR`, `{name}`, `%s`), bracketed hints
# (`<token>`), options, paths, URLs, encrypted values, and anything elided or already masked (`sk-...`, `xxxx`).
_PLACEHOLDER = re.compile(
    r"""\$[{(] | \$[A-Za-z_][A-Za-z_:]*+\d?(?!\w) | \$\d\Z | [#%]?\{ | %[(sdrv] | %\w+%
      | [<\[(] (?: .*[>\])] | [^\d]*\Z ) | -- | \\[a-z]\Z
      | \d?>/ | \  | (?: ~ | \.{1,2} )? / [a-z_.][\w.-]*+ (?: / | \Z ) | /Users/
      | [A-Za-z]:\\ | [a-z][\w+]*:// | arn: | ENC[\[(]
      | .*? (?: \.\.\. | … | \*\*\* | [xX]{4} | \{\w*\} | \$\{ | \[(?:masked|erased)\] )
    """,
    re.VERBOSE,
)
_FILE = re.compile(r"[\w./~-]+\.(?:pem|key|crt|json|ya?ml|txt|env|p12|pfx|jks|pub|py|[jt]sx?|md|go|rs|toml|conf)\b")
# These values mix letters and digits but are no secrets: algorithms and types (`sha256`, `int64`), durations and sizes
# (`30s`), colours, dates and versions.
_TECHNICAL = re.compile(
    r"""(?: (?: sha3? | md | aes | rsa | [hrep]s | ed | x | p | secp | argon | pbkdf | base | b | utf | u?int | [uif]
              | float | bytes | oauth | v | ipv | tls | ssl | http | pkcs | rfc | iso | cp | latin | s | ec | k | chacha
              | blake | fido | win | python | ext | log | arg | es | crc | poly | curve
            ) [-_#]? \d{1,5} (?: \.\d+ )* (?: id | [a-z] | array )?
          | \d[\d.]* -? (?: [smhd] | ms | min\w* | sec\w* | hours? | days? | bits?
                           | bytes? | char\w* | digits? | [kmg]b )
          | \#[0-9a-f]{6} | \d{1,3}(?:_\d{3})+ | 2fa | 1password | i18n | auth0
          | \d{4}-\d\d-\d\d[\dtz:.+]* | \d+(?:[./]\d+)+ | [a-z_-]+[=<>~]=[\d.]+
        ) (?: [-_/] (?: [a-z]+\d{0,3} | \d+ ) )* \Z""",
    re.VERBOSE | re.IGNORECASE,
)
# A value that contains one of these words describes a secret, or is a placeholder.
_ABOUT_SECRETS = frozenset(
    """password passwords passwd pass pwd pw passphrase secret secrets token tokens key keys apikey credential
    credentials auth your my example sample dummy fake test testing placeholder changeme change redacted masked hidden
    passwort passe todo foo bar baz value env none null""".split()  # noqa: SIM905
)
_COMMON = frozenset(
    """true false nil undefined yes no on off str string bytes bool boolean int number text any object unknown never
    required optional empty blank unset set default enabled disabled missing invalid incorrect wrong correct expired
    valid same unchanged ok read write include omit inherit prompt ask auto bearer basic digest user username admin root
    postgres mysql guest name self this new old await async the and for with from not see use here above below
    encrypted hashed plain bcrypt scrypt vault keyring stdin input option flag argument field file mypassword
    yourpassword mysecret""".split()  # noqa: SIM905
)
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# `_PLAIN` matches words without digits. `_NUMBERED` matches words with at most one final digit, or a path.
_PLAIN = re.compile(r"\W*+[^\W\d]++(?:[-./:', ]++[^\W\d]++)*+\W*+")
_NUMBERED = re.compile(r"[A-Za-z_. -]++\d?|[a-z]++(?:/[\w-]++){2,}+")
_RUN = re.compile(r"[A-Za-z0-9+/]{10,}")
_SWITCH = re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])")
_HUMP = re.compile(r"[a-z][A-Z]")


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORDS.findall(name)]


def look_of(value: str) -> Look:
    """Rate a value by its own characters, without its context."""
    value = value[:JUDGED]
    if len(value) < 4 or len(set(value)) < 2 or _PLACEHOLDER.match(value) or _TECHNICAL.match(value):
        return Look.HARMLESS
    words = words_of(value)
    if value.endswith(("Key", "Token", "Password", "Secret", "Type", "Types")) and re.fullmatch(r"[\w.]+", value):
        return Look.HARMLESS  # A type, as `Ed25519PrivateKey`.
    if " " not in value and (random_runs := list(filter(_is_random, _RUN.findall(value)))):
        return Look.GENERATED if any(map(_is_generated, random_runs)) else Look.RANDOM
    mentions_secrets = not _ABOUT_SECRETS.isdisjoint(words)
    if not words or _FILE.match(value) or value.lower().rstrip("?") in _COMMON:
        return Look.HARMLESS
    if _PLAIN.fullmatch(value):
        return Look.HARMLESS if mentions_secrets else Look.WORD
    if mentions_secrets and _NUMBERED.fullmatch(value):
        return Look.HARMLESS  # As `token2`, or a path in a vault.
    return Look.MIXED if len(value) >= 6 and not value.isdigit() and " " not in value else Look.WORD


def _is_random(run: str) -> bool:
    """Tell whether a run looks random. Names switch between letters and digits, or cases, less often than keys do."""
    switches, humps = len(_SWITCH.findall(run)), len(_HUMP.findall(run))
    # A run needs three switches between letters and digits, and one for every 12 characters after the first 24.
    # Alternatively, a long run needs two humps (a small letter and then a capital) in every nine characters.
    return (switches >= 3 and switches * 12 >= len(run) - 24) or (len(run) >= 16 and humps * 9 >= len(run) * 2)


def _is_generated(run: str) -> bool:
    """Tell whether a random run has digits and both cases, unlike a hash, and no long word, unlike a name."""
    longest_word = max(map(len, words_of(run)))
    return not run.islower() and not run.isupper() and bool(_SWITCH.search(run)) and longest_word < 7


def within_quotes(text: str, start: int, end: int) -> Span:
    """Return a span without the quotes around it, if it has any."""
    if text[start] in "\"'":
        is_closed = end - start > 1 and text[end - 1] == text[start]
        return start + 1, (end - 1 if is_closed else end)
    return start, end
