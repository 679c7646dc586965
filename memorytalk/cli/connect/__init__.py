"""Agents in the user's own terminal: installing our hooks and MCP server in their settings."""
