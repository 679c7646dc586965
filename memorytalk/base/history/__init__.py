"""What a repository's git history says about its code. The server, the CLI and a laptop all run this."""
