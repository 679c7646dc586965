"""A script to run as `claude`. It waits for a person until a line is typed, and says so as Claude Code does."""

ASKING_AGENT = """
mkdir -p ~/.claude/sessions
status() { printf '{"pid": %s, "status": "%s"}' $$ "$1" > ~/.claude/sessions/$$.json; }
status waiting
read -r answer
status idle
exec cat
"""
