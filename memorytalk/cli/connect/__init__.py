"""Connect the agents in the user's own terminal, by installing our hooks and MCP server in their settings."""
