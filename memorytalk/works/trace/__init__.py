"""Record what happened in works and conversations, as rounds and as OpenTelemetry-style spans and points.

A work is one of the team's tasks. A round is one message of a conversation: a prompt, a piece of an answer, a tool call
or a tool's result.
"""
