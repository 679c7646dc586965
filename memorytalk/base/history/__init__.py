"""Answer questions about code from its repository's git history. The server, the CLI and laptops all run this."""
