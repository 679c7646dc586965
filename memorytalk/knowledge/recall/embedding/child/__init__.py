"""These modules run in child processes. The server never imports them: their libraries would double its memory."""
