"""Separate a person's own words in a prompt from what they pasted or quoted, and from what we add."""

import re
from collections.abc import Iterator

from memorytalk.base.actor import Actor
from memorytalk.base.text_comparison import FULL_STOP, LIST_MARK

AUTOMATIC_PREFIX = "[memory.talk]"
HOW_TO_END = "When this is done, or cannot be, call the memory_talk `finish` tool with the outcome and a summary."
_NOT_FROM_A_PERSON = (AUTOMATIC_PREFIX, "<task-notification>")
_PASTE = re.compile(r"<pasted_content\b[^<>]*>(.*?)(?:</pasted_content\b[^<>]*>|\Z)", re.DOTALL)
_WRAPPER = r"(?:system|task|hook|tool|user|local|bash|command|teammate|ide)[-_][\w-]+"
# An unmarked paste runs to the end of the prompt. A paste in a code fence or a block quote has its own pattern.
_UNMARKED_PASTE = r"""\ *\n(?!\s*(?:```|~~~|\"\"\"|>)).*"""
# This matches the parts of a prompt that are not the person's own words. The first three alternatives are a fenced
# block, a block quote and an indented block.
_NOT_THEIR_WORDS = re.compile(
    rf"""^\ {{0,3}}(?P<fence>```|~~~|\"\"\").*?(?:(?P=fence)|\Z)
    | ^\ {{0,3}}>[^\n]*
    | (?<=\n\n)(?:(?:\ {{4}}|\t)[^\n]*\n?)+
    # What an agent's program wraps around its own text, and any element that stands on lines of its own.
    | <(?P<wrapper>{_WRAPPER})[\s>](?:[^<]*<){{1,100}}?/(?P=wrapper)>
    | ^<(?P<long_wrapper>{_WRAPPER}).*?(?:</(?P=long_wrapper)>|\Z)
    | ^<(?P<element>[a-z][\w-]*)[^<>\n]*>(?=\n|[^\n]{{0,2000}}</(?P=element)>).*?(?:</(?P=element)>|\Z)
    # Most agents do not mark a paste, so the words that introduce one are all that shows it.
    | \b(?:here(?:\ is|\ are|['’]s)|this\ is|below|following|from(?!\ now)|read|look\ at|summari[sz]e)\b[^\n]{{0,60}}?
      \b(?:readme|docs?|documentation|document|logs?|output|e-?mail|message|ticket|page|article|comment)\b
      [^\n]{{0,60}}:{_UNMARKED_PASTE}
    | (?:下面|以下|这是|看看|总结)[^\n]{{0,30}}(?:文档|readme|日志|输出|邮件|原文|评论|文章)[^\n]{{0,30}}
      [:：]{_UNMARKED_PASTE}
    # Someone else's reported words.
    | (?:(?<!\bI\ )(?<!\bwe\ )(?<!\bI['’]ve\ )(?<!\bI\ have\ )(?<!\bI\ just\ )(?<!\bI\ already\ )
        \b(?:says|said|wrote|reads)|写道|写着|[他她它里上]说)
      \ ?[:：](?:{_UNMARKED_PASTE}|[^\n]*)
    | {re.escape(HOW_TO_END)}""",
    re.VERBOSE | re.MULTILINE | re.DOTALL | re.IGNORECASE,
)
# This matches text in any kind of quotes. An inch mark (`5"`) or an apostrophe inside a word is not a quote.
_QUOTATION = re.compile(
    r"""(?<![0-9])"[^"]{1,2000}" | “[^“”]{1,2000}” | 「[^「」]{1,2000}」 | `[^`\n]{1,2000}`
    | (?<!\w)['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,2000}['’](?!\w)""",
    re.VERBOSE,
)
_LIST_AFTER_A_COLON = rf"(?<=[:：])\s*(?:\n{LIST_MARK}.*)+"
# This matches a request such as "Remember: ..." or "Remember that ...". The group `quote` is the whole request, and
# `line` or `sentence` is the thing to remember.
_REQUEST = re.compile(
    rf"""(?:^[ \t*-]{{0,8}} | (?<=[.!?]\ )\ ? | (?<=[。！？，])\ ? | (?<=,)\ ?(?=请?记住))
    (?P<quote>(?:please\ |(?:also|and|but|no|ok|okay),?\ |请)?
      (?: (?:remember(?:\ that)?|记住)\ ?[:：]
          (?P<line>{_LIST_AFTER_A_COLON} | \s*\S.*(?:{_LIST_AFTER_A_COLON})?)
        # In "Remember that for next time", "that" only points at something else.
        | (?:remember\ that\ (?!(?:for\ )?(?:next\ time|later)\W*$|time\ (?:we|you|I|when)\b) | 记住\ ?[，,])\s*
          (?P<sentence>\S.*?(?:{FULL_STOP}(?=\s|$) | [。！？] | {_LIST_AFTER_A_COLON} | $)) ))""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)


def is_from_a_person(prompt: str) -> bool:
    """Tell a typed prompt from one that we or the agent's program sent.

    An automatic prompt has a prefix. It need not be at the very start, because the agent's program may wrap the prompt
    in a paste tag.
    """
    return not any(mark in prompt[:100] for mark in _NOT_FROM_A_PERSON)


def with_pastes_quoted(prompt: str) -> str:
    """Turn what Claude Code marks as pasted into a block quote.

    If nothing was typed beside the paste, it is not quoted, because it is then the person's own prompt. That happens
    with `work send` and with dictation.
    """
    if not _PASTE.sub("", prompt).strip():
        return _PASTE.sub(r"\1", prompt)
    return _PASTE.sub(lambda paste: "".join(f"\n> {line}" for line in paste[1].strip().splitlines()) + "\n", prompt)


def own_stretches(prompt: str) -> Iterator[str]:
    """Yield the parts of a prompt that lie between its code, block quotes and pasted documents."""
    start = 0
    for block in _NOT_THEIR_WORDS.finditer(prompt):
        yield prompt[start : block.start()]
        start = block.end()
    yield prompt[start:]


def without_quotations(text: str) -> str:
    """Replace text in quotation marks with spaces, so that all other text stays at the same offset."""
    return _QUOTATION.sub(lambda quotation: " " * len(quotation[0]), text)


def requests_in(prompt: str) -> list[tuple[str, str]]:
    """Return each thing that the person asks to have remembered, with the words that asked for it."""
    if "remember" not in prompt.lower() and "记住" not in prompt:
        return []
    return [
        ((found["line"] or found["sentence"]).strip(), found["quote"].strip())
        for stretch in own_stretches(prompt)
        # This one-item loop only names the value, so that it is computed once for each stretch.
        for unquoted in [without_quotations(stretch)]
        for found in _REQUEST.finditer(stretch)
        # Skip a request inside quotation marks, and a question such as "Remember that bug in the cart?".
        if not (unquoted[found.start("quote")].isspace() or (found["sentence"] or "").endswith(("?", "？")))
    ]


def as_relayed(prompt: str, by: Actor) -> str:
    """Label an agent's prompt that asks to remember something, so that it is not taken for a person's request."""
    return (
        f"{AUTOMATIC_PREFIX} From {by.credit}:\n{prompt}"
        if by.is_agent and not prompt.startswith(AUTOMATIC_PREFIX) and requests_in(prompt)
        else prompt
    )
