"""Write a brief for continuing a chat elsewhere, by quoting its first and last messages.

No language model is needed.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from memorytalk.base.text import one_line

_QUOTE_CHARACTERS = 600
# The chat's language is guessed from this much of each of the user's messages.
_SAMPLE_CHARACTERS = 500


@dataclass(frozen=True)
class _Labels:
    opening: str
    topic: str
    began: str
    asked: str
    answered: str
    unanswered: str
    closing: str


_ENGLISH = _Labels(
    opening="I'm continuing a conversation that I had with {}.",
    topic="The topic: {}",
    began="I began with: “{}”",
    asked="Most recently I said: “{}”",
    answered="The last answer I got was: “{}”",
    unanswered="My last message, still unanswered, was: “{}”",
    closing="Please pick up from there.",
)
_CHINESE = _Labels(
    opening="我想接着之前和 {} 的对话继续聊。",
    topic="主题：{}",
    began="我一开始说：“{}”",
    asked="我最近说的是：“{}”",
    answered="我得到的最后一个回答是：“{}”",
    unanswered="我的最后一条消息还没有得到回答：“{}”",
    closing="请从这里继续。",
)


def quoted_brief(messages: Sequence[Mapping[str, str]], *, topic: str, source_model: str) -> str:
    texts = [message["content"] for message in messages]
    user_indexes = [n for n, message in enumerate(messages) if message["role"] == "user"]
    last_answer_index = max(set(range(len(texts))) - set(user_indexes), default=-1)
    labels = (
        _CHINESE if _is_chinese(" ".join(texts[n][:_SAMPLE_CHARACTERS] for n in user_indexes) or topic) else _ENGLISH
    )
    # The labels are keyed by the message's index, so that the quotes can be sorted and no message is quoted twice.
    quotes: dict[int, str] = {}
    if answered_indexes := [n for n in user_indexes if n < last_answer_index]:
        quotes[answered_indexes[-1]] = labels.asked
    if user_indexes:
        quotes[user_indexes[0]] = labels.began
    if last_answer_index >= 0:
        quotes[last_answer_index] = labels.answered
    if user_indexes and user_indexes[-1] > last_answer_index:
        quotes[user_indexes[-1]] = labels.unanswered
    lines = [labels.opening.format(source_model)]
    if topic:
        lines.append(labels.topic.format(topic))
    lines += [quotes[n].format(both_ends(one_line(texts[n]), _QUOTE_CHARACTERS)) for n in sorted(quotes)]
    return "\n".join([*lines, labels.closing])


def both_ends(text: str, length: int) -> str:
    """Shorten a text by cutting out its middle, because the context tends to come first and the conclusion last."""
    return text if len(text) <= length else f"{text[: length // 3]} … {text[-(length * 2 // 3) :]}"


def _is_chinese(text: str) -> bool:
    """Guess whether a text is Chinese.

    A Chinese text may have many English words, as talk about code does, but few Japanese kana.
    """
    han, kana, english = (len(re.findall(p, text)) for p in ("[\u4e00-\u9fff]", "[\u3040-\u30ff]", "[A-Za-z]+"))
    return han > english / 2 and han > kana * 5
