"""Split a long document into chunks that fit the embedding model's input window."""

import re

from memorytalk.base.text import tokens_in

_MOST_CHUNKS = 64
# This matches up to 120 characters, ending at the end of a sentence, or else at a space, or else anywhere.
_SENTENCE = re.compile(r".{1,120}?(?:[。！？；\n]|[.!?;]\s|\Z)|.{1,120}\s|.{1,120}", re.DOTALL)


def chunks_of(title: str, text: str, window: int) -> list[str]:
    """Split a text into chunks of about `window` tokens, between sentences where possible.

    Each chunk starts with the title, so that it still says what it is about. The end of a very long text is dropped.
    """
    heading = f"{title[:100]}\n" if title and text else ""
    tokens_per_chunk = max(window - tokens_in(heading), window // 2)
    text = text or title
    pieces, chunk_tokens = [""], 0
    for sentence in _SENTENCE.finditer(text):
        if chunk_tokens and chunk_tokens + tokens_in(sentence[0]) > tokens_per_chunk:
            if len(pieces) == _MOST_CHUNKS:
                break
            pieces, chunk_tokens = [*pieces, ""], 0
        pieces[-1] += sentence[0]
        chunk_tokens += tokens_in(sentence[0])
    return [heading + piece.strip() for piece in pieces if piece.strip()]
