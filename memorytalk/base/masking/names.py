"""Find secrets that follow a name such as `password` or `token`, in code, settings, headers, URLs and sentences.

A cue is a part of such a name. The link is the text between the name and its value, such as ` = ` or ` is `. Each value
is rated with a `Look`. In rising order, a value is harmless, a word (`swordfish`), mixed (`hunter2`), random
(`a81f0c77d2e9`) or generated (`Kx81mQz0pLr4`). `least` is the lowest rating at which a value after a given name counts
as a secret.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from memorytalk.base.masking.values import JUDGED, Look, Span, look_of, words_of

# The cues are one flat list of alternatives, so that the search can skip to where one of them starts.
_CUE = re.compile(
    r"(?:pass(?:[ _]?phrase)?|pw|psk|pin|secret|token|key|cred|auth|jwt|sig|sess|sid|salt"
    r"|密码|密碼|口令|密钥|秘钥|密鑰|私钥|令牌|授权码|凭证|凭据|验证码|パスワード)(?:(?<=[a-z])[a-z0-9_-]{0,40}+)?"
)
_NAME_BEFORE = re.compile(r"[A-Za-z0-9_.-]{0,40}")
_PASSWORD = re.compile(r".*(?:password|passwd|passphrase)s?|(?:require|store|key|db|ssh|root|admin)pass|passcode|psk")
_SHORT_PASSWORD = frozenset(["pass", "pwd", "pw", "pin", "rootpw", "bindpw"])
_TOKEN = re.compile(r".*(?:secret|token|credential|(?:api|access|secret|private|app)key)s?|creds|jwt|masterauth")
_KEY = frozenset(["key", "keys", "auth", "sig", "signature", "session", "sessionid", "jsessionid", "phpsessid", "sid"])
_KINDS_OF_SECRET_KEY = frozenset(
    "api access secret private app master signing encryption license account client auth shared preshared".split()  # noqa: SIM905
)
# One of these words before a cue, or one of `_ATTRIBUTES` after it, means no secret: `primary_key`, `token_url`.
_OTHER_THINGS = frozenset(
    """public pub primary foreign sort cache partition idempotency object row hash host routing dedup lookup max min
    page next continuation first second last render build issue project gpg""".split()  # noqa: SIM905
)
_ATTRIBUTES = frozenset(
    """url uri endpoint ttl file path dir name names id ids type kind hash hasher length len size count limit min max
    expiry expires expiration timeout lifetime at field label hint prompt header prefix suffix pattern regex re format
    policy algorithm alg method mode version env var ref arn error message msg index usage fingerprint digest provider
    sha md parser class scheme location command stdin""".split()  # noqa: SIM905
)

# Each named group is one kind of link:
# - paired: `name: DB_PASSWORD`, followed by `value: x`
# - typed: `password: str = "x"`
# - assigned: `password = x` or `password: x`. Its group `below` matches if the value is on the next line.
# - said: `the password is x`
# - element: `<password>x</password>`
# - argument: `("password", "x")`, `password("x")` or `password || "x"`
# - beside: `password x`, or the next cell of a table
_LINK = re.compile(
    r"""(?P<paired> \\?["']? ,? \s{1,40}+ \\?["']? value \\?["']? \ ?[:=]\ ? | \\?",\\?"value\\?":
                | </\w+>\s{0,40}+<value> )
      | [\\"'`*\]]{0,4}+
        (?: (?P<typed> (?: :\ ?[A-Za-z&][\w&'\[\]<>|.?\ ]{0,30}? | \ (?:as\ )?string
                         | \ n?varchar\(\w{1,4}\) | \[\d{0,4}\] ) \ =\ (?=[bnru@]?["'`]) )
          | (?P<assigned> [\ \t]{0,40}+ (?: := | => | \?= | ===?(?=\ ?["']) | =(?!=) | :(?!:) | [：＝] ) (?:\*\*(?!\*))?
                (?: \ [|>][+-]?(?=\n) )? (?P<below> \n(?=[\ \t]) )? [\ \t]{0,40}+ )
          | (?P<said> (?: \ (?:for|of|on|to)\ (?:[\w@.'-]{1,30}+\ ){1,4}? | \  )
                    (?: is\ now | is | was | (?:set\ )?to | -> ) :?[ ]
                | s(?<='s)[ ] | (?: \ ?[(（][^()（）\n]{1,20}+[)）] | \ for\ [\w@.-]{1,30}+ ) [:：]\ ?
                | \ ? (?: 就?[是用] | 为 | 為 | (?:修?改|设置?|重置|换)[成为] ) [:：]? \ ? )
          | (?P<element> > (?=[^<\n]{1,200}+</) )
          | (?P<argument> (?<=["']) ,\ ? (?=["']) | \( (?=["']) | \)?\ (?:\|\||\?\?|or)\ (?=["']) )
          | (?P<beside> [\ \t]{1,20}+ (?:\|\ {1,20}+)? | (?<=[^\x00-\x7f]) )
        )""",
    re.VERBOSE,
)
# This matches a string literal, with one group for each kind of quotes. Here and in `_BARE`, the `N` that ends a
# repeat count, as in `{0,N}`, is a placeholder for a length limit.
_QUOTED = r"""
    [bruN@]? (?: \\" (?P<escaped> (?: [^"\\\n] | \\\\\\" | \\[^"\n] ){0,N}+ )
             | (?:"{3}|") (?P<double> (?: [^"\\\n] | \\. ){0,N}+ ) | (?:'{3}|') (?P<single> [^'\n]{0,N}+ )
             | [`“「‘] (?P<other> [^`”」’\n]{0,N}+ ) )
"""
# An ampersand or a semicolon ends an unquoted value only where the next setting begins.
_BARE = r"""(?P<bare> (?: (?! [&;,][\w.\ -]{1,30}= | </ | /> ) [!#-&(-\[\]-_a-~] | \\(?![nrt"]) ){1,N}+ )"""
# `_VALUE_START` reads only enough of a value to rate it. `_VALUE` reads all of it, once it is known to be a secret.
_VALUE_START, _VALUE = (
    re.compile(f"{_QUOTED}|{_BARE}".replace(",N}", f",{most}}}"), re.VERBOSE) for most in (JUDGED, "")
)
# This matches a name such as `settings.password`, either alone or followed by the bracket of a call or an index.
_CODE = re.compile(r"[&*!@:]{0,2}[A-Za-z_$][\w$]*+(?:(?:\??\.|->|::)[A-Za-z_]\w*+)*+(?:!?[(\[<]|\)[.,)\[]|\Z)")
_LINE_END = re.compile(r"""[ \t]{0,40}+(?:\r?\n|\\n|\Z|#|[，。])""")
# This matches the comma between the quoted items of a list, or the slash in `user / password`.
_NEXT_ITEM = re.compile(r"""["']?(?:,\s{0,40}+(?=["'])| / )""")
_OPENING = re.compile(r"""[\[(]\s{0,40}+(?=["'])""")
# This matches an unquoted passphrase of several words and a number, such as `correct horse battery 42`.
_PHRASE = re.compile(r"(?:[a-z]{2,12}+ ){2,7}\d{1,6}(?=\n|\Z)")
_COMMIT = re.compile(r"[0-9a-f]{7,12}|[0-9a-f]{40}")
# An option such as `--db-pass` takes a password, but one that ends like these does not.
_COUNTED_PASSES = tuple(f"{count}-pass" for count in ("one", "two", "single", "multi", "first", "second", "1", "2"))
_NEXT_OPTION = re.compile(r" --?[a-z]+(?:[ =]|\Z)")
_MOST_ITEMS = 20

# The remaining patterns are for `_generated_near_a_name`. It searches `_NEAR` characters after one of these names, and
# half as many before it.
_STRONG_CUE = re.compile(r"passw|secret|token(?!iz|s)|api[ _-]?key|login|connect(?:ion)?\(|dockerconfig|密码|密钥")
_NEAR = 60
# The rest of the line, then the next line if this line ends in `:`, `=` or `(`, and then the end of the last word.
_STRETCH = re.compile(rf"[^\n]{{0,{_NEAR}}}+(?:(?<=[:=(])\n[^\n]{{0,{_NEAR}}}+)?[\w+/=.(-]{{0,{JUDGED}}}+")
# This matches ten or more base64 characters that are not part of a path, a dotted name or a call.
_LONE_WORD = re.compile(r"(?<![\w/.+%$-])[A-Za-z0-9][A-Za-z0-9+/]{9,}+={0,2}+(?![\w(-]|\.\w)", re.ASCII)
# This matches a label such as `id: `, which shows that the value after it is no secret.
_ID_BEFORE = re.compile(r"(?:id|name|user|hash|state|nonce|import|class|sha\d+)\W{1,4}\Z")


def find(text: str, lower: str) -> Iterator[Span]:
    """Yield the secrets that follow a name. `lower` is the text in lower case, with the same offsets."""
    last_secret_end = 0
    for cue in _CUE.finditer(lower):
        if cue.start() >= last_secret_end and (link := _LINK.match(lower, cue.end())):
            name = cue[0]
            if name.isascii():
                # Extend the cue leftwards to the whole name. A pattern cannot match backwards, so reverse the text.
                reversed_name_start = _NAME_BEFORE.match(text[max(cue.start() - 40, 0) : cue.start()][::-1])
                name = text[cue.start() - (reversed_name_start.end() if reversed_name_start else 0) : cue.end()]
            # In prose, a name such as "access key" is two words, and only `key` has been read. That alone is a weak
            # cue, so treat the name as `api key`.
            api_prefix = "api " if lower.endswith(("api ", "access ", "secret ", "license "), 0, cue.start()) else ""
            if least := _required_look(api_prefix + name):
                for span in _values(text, name, cue.end() - len(name), link, least):
                    last_secret_end = span[1]
                    yield span
    yield from _generated_near_a_name(text, lower)


def _generated_near_a_name(text: str, lower: str) -> Iterator[Span]:
    """Yield values that look generated and are near a name such as `password`.

    This catches a secret whose link to its name has a syntax that `_LINK` does not cover.
    """
    searched_until = 0
    for name in _STRONG_CUE.finditer(lower):
        start = max(name.start() - _NEAR // 2, searched_until, 0)
        start = max(start, text.rfind("\n", start, name.start()))
        if stretch := _STRETCH.match(text, name.end()):
            for word in _LONE_WORD.finditer(text, start, stretch.end()):
                if look_of(word[0]) == Look.GENERATED and not _ID_BEFORE.search(
                    lower, max(word.start() - 12, 0), word.start()
                ):
                    yield word.span()
            searched_until = max(searched_until, stretch.end() - _NEAR)


@lru_cache(maxsize=4096)
def _required_look(name: str) -> Look | None:
    """Return the lowest `Look` at which a value with this name is a secret, or None if the name suggests none.

    The name's words are read from the last to the first, and the first known word decides. So `password_file` names no
    secret, while `file_password` does. A password may be any word, a token must be at least mixed, and a vague name
    such as `key` needs a random value. A short form such as `pass` or `pw` has other meanings too, so it usually needs
    at least a mixed value.
    """
    if not name.isascii():
        return Look.WORD if name in ("密码", "密碼", "口令", "验证码", "パスワード") else Look.MIXED
    words = [word for word in words_of(name) if not word.isdigit()]
    for at in reversed(range(len(words))):
        word, previous_word = words[at], words[at - 1] if at else ""
        is_last = at == len(words) - 1
        if word in _ATTRIBUTES:
            return None
        if _PASSWORD.fullmatch(word) or (previous_word, word) == ("pass", "phrase"):
            return Look.WORD if is_last else Look.MIXED
        if word in _SHORT_PASSWORD or _TOKEN.fullmatch(word) or word in _KEY or word == "salt":
            if previous_word in _OTHER_THINGS and word not in ("secret", "pw", "pwd") and not name.isupper():
                return None
            if word in _SHORT_PASSWORD:
                if name == "PASS" or not is_last:
                    return Look.RANDOM
                return Look.WORD if name.isupper() or name == "Pwd" or word == "pin" else Look.MIXED
            if _TOKEN.fullmatch(word) or (word in ("key", "keys") and previous_word in _KINDS_OF_SECRET_KEY):
                return Look.MIXED
            return None if previous_word in _OTHER_THINGS else Look.RANDOM
    return None


def _values(text: str, name: str, name_start: int, link: re.Match[str], least: Look) -> Iterator[Span]:
    """Yield the secrets after a name: one value, each item of a list, or each part of `user / password`."""
    at = link.end()
    if list_opening := link["assigned"] and _OPENING.match(text, at):
        at = list_opening.end()
        least = max(least, Look.MIXED)
    if least == Look.WORD and link["assigned"] and (phrase := _PHRASE.match(text, at)):
        yield phrase.span()
        return
    for _ in range(_MOST_ITEMS):
        if not (value := _VALUE_START.match(text, at)):
            return
        if _is_secret(text, name, name_start, link, value, least):
            value = _VALUE.match(text, at) or value
            yield _span(value)
        if not (separator := _NEXT_ITEM.match(text, value.end())) or not (list_opening or separator[0] == " / "):
            return
        at = separator.end()


def _span(value: re.Match[str]) -> Span:
    """Return where a value is, without its quotes or, if it has none, without the punctuation that follows it."""
    start, end = value.span(value.lastgroup or 0)
    return (start, start + len(value[0].rstrip(".,;:)]}*"))) if value["bare"] else (start, end)


def _is_secret(text: str, name: str, name_start: int, link: re.Match[str], value: re.Match[str], least: Look) -> bool:
    """Decide whether the value after a name is a secret.

    The first checks rule out code, commit hashes and nested settings. A value that looks at least mixed then only has
    to reach `least`. The remaining checks are for plain words and numbers, which need more evidence from their context.
    """
    start, end = _span(value)
    value_text, is_bare = text[start:end], value["bare"] is not None
    if not (look := look_of(value_text)) or value_text.lower() in name.lower():
        return False
    # This is an environment variable, as in `PASSWORD=x`, whose value is literal even without quotes.
    is_variable = name.isupper() and link[0] == "="
    if is_bare and (code := _CODE.match(value_text)):
        is_name = look < Look.RANDOM and any(joint in value_text for joint in ("_", ".", "::"))
        # A password may be written like a name, but then it tends to end in a digit.
        is_password = least == Look.WORD and value_text[-1].isdigit() and " =" not in link[0]
        if code[0][-1] in "([<.,)" or (is_name and not is_variable and not is_password):
            return False
    if is_bare and " =" in link[0] and look == Look.MIXED and not re.search(r"[a-zA-Z]\d|\d\d", value_text):
        # An unquoted value after ` =` with hardly any digits is probably an expression, such as `a+b`.
        return False
    if _COMMIT.fullmatch(value_text) and (least == Look.RANDOM or link["beside"]) and link[0] != "=":
        # After a vague name, or with only a space between, such a value is taken for a commit hash.
        return False
    if name.lower() == "pin" and not value_text.isdigit():
        return False
    if link["below"] and (value[0].endswith(":") or not _LINE_END.match(text, value.end() + (not is_bare))):
        # The next line is a nested setting, and not this name's value.
        return False
    # In `"password", "x"`, the second string is usually just the next name in a list. The exception is a call such as
    # `getenv("PASSWORD", "x")`, where it is the default value.
    if link["argument"] and link[0][0] in "\"'" and not (name.isupper() and text.endswith("(", 0, name_start - 1)):
        return look >= Look.RANDOM
    if link["beside"] is not None or link["said"]:
        return _is_secret_in_a_sentence(text, name, name_start, link, value, look, least)
    if look >= Look.MIXED:
        return look >= least
    # Non-ASCII words do not count. After a name such as `token`, a number counts only if it is long.
    if not value_text.isascii() or (value_text.isdigit() and least > Look.WORD):
        return least == Look.MIXED and len(value_text) >= 12 and value_text.isdigit()
    if is_variable:
        return least <= Look.MIXED and len(value_text) >= 6 and not text.startswith((",", ")"), end)
    # After a name such as `token`, letters alone count only if there are too many of them to be a real word.
    if least > Look.WORD:
        return least == Look.MIXED and len(value_text) >= 16 and value_text.isalpha() and len(words_of(value_text)) == 1
    # A quoted value is a password, unless it reads like a label or a message, such as "Enter your name:".
    if not is_bare or link["element"] or value_text.isdigit():
        return " " not in value_text or (value_text.islower() and not value_text.endswith((".", ":", " ")))
    return _is_a_setting(text, name, name_start, link, value)


def _is_secret_in_a_sentence(
    text: str, name: str, name_start: int, link: re.Match[str], value: re.Match[str], look: Look, least: Look
) -> bool:
    """Decide whether a value in prose or on a command line is a secret.

    Any word can follow the name there, so a plain word counts only in certain places, such as in quotes after "is", or
    after an option such as `--password`.
    """
    start, end = _span(value)
    value_text, is_option = text[start:end], name.startswith("-")
    # A value must look random if it contains `:` or `=`, or if "pass" in the name does not stand for "password".
    is_other_pass = name.lower().endswith(_COUNTED_PASSES if is_option else "-pass")
    if look < Look.RANDOM and (is_other_pass or re.search("[:=]", value_text)):
        return False
    if name == "pass" and link["said"]:
        return False
    if look >= Look.MIXED:
        if not re.search(r"\d", value_text) and look < Look.RANDOM and not is_option:
            return least == Look.WORD and bool(re.search(r"\w[!@#$%^&]", value_text))
        # A plain word such as `token` with only a space after it is common in prose, so the value must look random.
        is_loose = (
            link["beside"] is not None
            and name.isalpha()
            and name != "masterauth"
            and name.isascii()
            and least > Look.WORD
        )
        return look >= (Look.RANDOM if is_loose else least)
    if least > Look.WORD or not value_text.isascii():
        return False
    if value_text.isdigit():
        return len(value_text) >= 6 or bool(link["said"])
    if value["bare"] is None:
        # Make sure that the quote opens a value, and does not close a string that contains the name.
        quote_opens_value = value["other"] is None and not text.endswith(("'", '"'), 0, link.start() + 1)
        return (
            quote_opens_value
            and value_text == value_text.strip()
            and (name.isupper() or is_option or bool(link["said"]))
        )
    # An unquoted word counts only at the end of the line or before the next option, as in `--password swordfish`. After
    # an article or a conjunction, as in "the --password option", the option is only being talked about.
    is_last_word = (_LINE_END.match(text, value.end()) or _NEXT_OPTION.match(text, end)) and value_text.islower()
    is_option = is_option and not text.endswith((" the ", " and ", " or ", " a "), 0, name_start)
    return bool(is_last_word) and (is_option or name == "requirepass" or (not name.isascii() and bool(link["said"])))


def _is_a_setting(text: str, name: str, name_start: int, link: re.Match[str], value: re.Match[str]) -> bool:
    """Tell whether a plain word is the password itself, as in a settings file, and not a variable, a type or prose."""
    word = value[0]
    if not word.islower() or not word.isalpha():
        return False
    # This is a command's option, a URL's parameter or a part of a connection string.
    if link[0] == "=" and (
        name.startswith("-") or text.endswith(("?", "&", ";"), 0, name_start) or text.startswith(";", value.end())
    ):
        return True
    if " =" in link[0] and name_start and text[name_start - 1] != "\n":
        # In `password = word`, a name that does not start its line is probably code, where the word is a variable.
        return False
    return bool(_LINE_END.match(text, value.end()))
