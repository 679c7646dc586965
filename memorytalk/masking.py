"""Hiding secrets in text that is about to be stored.

A secret is known by its name or its shape, never by looking random, so commit hashes and ids are kept. Each pattern
either cannot fail once begun or gives up within a bounded stretch, which keeps the time linear.
"""

import re

from memorytalk.text import printable, tidy

MASK = "[masked]"

_BLOCKS = r"""
    <private> .*? (?: </private> | \Z )
  | -----BEGIN [A-Z0-9\ ]{0,40} PRIVATE\ KEY .*? (?: -----END [A-Z0-9\ ]{0,60} ----- | \Z )
"""
_SHAPES = r"""
    (?: (?<![\w-]) | (?<=\\n) )
    (?: (?: mtk_ | sk- | [sr]k_(?:live|test)_ | whsec_ | gh[pousr]_ | github_pat_ | glpat- | xox[a-z]- | xapp-
          | AIza | ya29\. | SG\. | pypi-Ag ) [\w-]{16,}+ (?: \.[\w-]++ )*+
      | (?: hf_ | npm_ ) [A-Za-z0-9]{30,}+
      | (?: AKIA | ASIA ) [A-Z0-9]{16} \b
      | eyJ [\w-]{8,}+ (?: \.[\w-]++ )++
      | [0-9a-f]{32} \. [A-Za-z0-9]{16} \b
    )
"""
_NAME = r"""
    (?: secret | token | pass(?:word|wd|phrase) | credentials? | (?:api|access|secret|private)key
      | [_.-](?:key|pass|pwd) | api\ key | 密码 | 密钥 | 令牌 )
"""
_VALUE = r"""
    (?! (?:true|false|null|none)\b )
    (?: " (?: [^"\\\n] | \\. )*+ "? | ' [^'\n]*+ '? | [^\s\uff0c\u3002]++ )
"""
_LEADS = rf"""
    {_NAME} (?: _\w{{1,30}}+ )? [\\"'`*\]]{{0,3}}+ [\ \t]{{0,40}}+ (?: := | => | =(?!=) | :(?!:) | \uff1a )
        (?: \*\* )? (?: \n(?=[\ \t]) )? [\ \t]{{0,40}}+
  | (?<![\w-]) -- [\w-]{{0,30}}? (?: secret | token | password | api-key ) \ (?!-)
"""
_CREDENTIALS = r"""
    (?P<lead> authorization [\\"']{0,2} :\ ? [\\"']{0,2} (?: (?:bearer|basic|token)\ )?+
            | bearer\ (?=[\w.~+/-]{16})
    ) [\w.~+/=-]++
"""
_RULES = [
    # First, since a colour code in pasted output would hide the start of a secret.
    (re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]"), ""),
    (re.compile(_BLOCKS, re.VERBOSE | re.DOTALL | re.IGNORECASE), MASK),
    (re.compile(_SHAPES, re.VERBOSE | re.ASCII), MASK),
    (re.compile(r"(://[^\s/:@]{0,200}+:)[^\s/]{1,200}(?=@)"), rf"\1{MASK}"),
    (re.compile(_CREDENTIALS, re.VERBOSE | re.IGNORECASE | re.ASCII), rf"\g<lead>{MASK}"),
    (re.compile(f"(?P<lead>{_LEADS}){_VALUE}", re.VERBOSE | re.IGNORECASE), rf"\g<lead>{MASK}"),
]


def mask(text: str) -> str:
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return text


def secret_lines(text: str) -> list[int]:
    """The lines, counted from 1, on which a secret starts."""
    starts = {found.start() for pattern, _ in _RULES[1:] for found in pattern.finditer(text)}
    return sorted({text.count("\n", 0, start) + 1 for start in starts})


def sanitized(text: str) -> str:
    """Fit to store or to pass on. Call it before cutting a text: half of a secret may no longer look like one."""
    return printable(mask(tidy(text))).strip()
