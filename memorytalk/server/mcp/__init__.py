"""The MCP server: tools for agents, on the same functions that HTTP calls."""
