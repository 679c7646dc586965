"""What runs in child processes. The server never imports this: the libraries here would double its memory."""
